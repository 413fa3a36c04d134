"""Build the dashboard into the package, unless that build is up to date. This needs Node.js, and nothing of Pilot's.

With --tools, the packages that lint it are installed even if nothing has to be built.
"""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "dashboard"
BUILT = ROOT / "src/pilot/api/static"


class BuildError(Exception):
    pass


def build() -> None:
    stamp, digest = BUILT / "source.sha256", _digest([*SOURCE.glob("*.*"), *SOURCE.glob("src/**/*.*")])
    if not _holds(stamp, digest):
        install()
        _npm("run", "build")
        stamp.write_text(digest)


def install() -> None:
    stamp, digest = SOURCE / "node_modules/lock.sha256", _digest([SOURCE / "package-lock.json"])
    if not _holds(stamp, digest):
        _npm("ci", "--include=dev")
        stamp.write_text(digest)


def _npm(*arguments: str) -> None:
    if not (npm := shutil.which("npm")):
        raise BuildError("npm is not installed.")
    finished = subprocess.run([npm, *arguments], cwd=SOURCE, capture_output=True, text=True, errors="replace")
    if finished.returncode:
        raise BuildError(f"`npm {' '.join(arguments)}` failed:\n{finished.stderr[-2000:].strip()}")


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(file.relative_to(SOURCE).as_posix().encode() + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def _holds(stamp: Path, digest: str) -> bool:
    return stamp.is_file() and stamp.read_text() == digest


def explained(error: BuildError) -> str:
    return f"The dashboard was not built: {error}\nIt takes npm and Node.js 20.19, 22.12 or later, from nodejs.org."


if __name__ == "__main__":
    try:
        if "--tools" in sys.argv:
            install()
        build()
    except BuildError as error:
        sys.exit(explained(error))

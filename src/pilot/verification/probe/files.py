"""Keep a copy of the shared folders before the work, and tell afterwards which files it has changed, and how."""

from __future__ import annotations

import difflib
import filecmp
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

MOST_FILES, MOST_BYTES = 2000, 64 << 20
_MOST_LISTED, _MOST_SHOWN, _SHOWN_LENGTH = 40, 10, 3000
_SEARCH_SECONDS = 3
# Applications write here all the time, whatever the task.
_NOISE = frozenset({
    ".cache", ".git", ".mozilla", ".pki", ".dbus", ".venv", "node_modules", "__pycache__", "chromium", "google-chrome",
    "libreoffice", "GIMP", "pulse", "gvfs-metadata", "recently-used.xbel",
})  # fmt: skip


def keep_copy(folders: list[str]) -> str | None:
    """A folder that has each of these under its index. None if they are too large, or cannot all be read."""
    size = 0
    for count, path in enumerate(path for folder in folders for path in _walk(folder, frozenset())):
        size += path.lstat().st_size
        if count == MOST_FILES or size > MOST_BYTES:
            return None
    copy = Path(os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir(), "pilot-before")
    shutil.rmtree(copy, ignore_errors=True)
    try:
        copy.mkdir(0o700)
        for index, folder in enumerate(folders):
            shutil.copytree(folder, copy / str(index), symlinks=True, ignore=_special_files)
    except OSError:
        return None
    return str(copy)


def changes(folders: list[str], copy: str | None, since: float, read: Callable[[str], str]) -> list[dict[str, str]]:
    """The folders that have no copy, such as the home, come last and are told by their files' times."""
    found: list[tuple[str, Path, Path | None]] = []
    deadline = time.monotonic() + _SEARCH_SECONDS
    for index, folder in enumerate(folders):
        if copy and (before := Path(copy, str(index))).is_dir():
            found += _differences(before, Path(folder))
            continue
        for path in _walk(folder, _NOISE):
            if time.monotonic() > deadline:
                break
            if path.is_file() and path.stat().st_ctime > since and all(path != it[1] for it in found):
                found.append(("written", path, None))
    return [
        {"path": str(path), "how": how, "text": _shown(path, was, read) if index < _MOST_SHOWN else ""}
        for index, (how, path, was) in enumerate(found[:_MOST_LISTED])
    ] + [{"path": f"{len(found) - _MOST_LISTED} more", "how": "changed", "text": ""}] * (len(found) > _MOST_LISTED)


def listing(folders: list[str]) -> list[str]:
    """Without hidden files, which matter only if they have changed."""
    paths = (it for folder in folders for it in _walk(folder, _NOISE) if "/." not in str(it).removeprefix(folder))
    return [f"{path}{'/' * path.is_dir()}" for _, path in zip(range(2 * _MOST_LISTED), paths, strict=False)]


def _differences(before: Path, now: Path) -> Iterator[tuple[str, Path, Path | None]]:
    old, new = ({it.relative_to(root) for it in _walk(str(root), frozenset({".git"}))} for root in (before, now))
    for name in sorted(old | new):
        if name not in old or name not in new:
            yield "new" if name in new else "deleted", now / name, None
        elif (now / name).is_file() and not filecmp.cmp(before / name, now / name, shallow=False):
            yield "changed", now / name, before / name


def _shown(path: Path, was: Path | None, read: Callable[[str], str]) -> str:
    if not path.is_file():
        return "(a folder)" if path.is_dir() else ""
    try:
        text = read(str(path))
        if was:
            # A short file is shown whole, so that its headings and its format can be seen.
            context = len(text) if len(text) < _SHOWN_LENGTH // 2 else 3
            lines = difflib.unified_diff(read(str(was)).splitlines(), text.splitlines(), n=context, lineterm="")
            text = "\n".join([*lines][2:]) or "(the same text)"
    except Exception as error:
        return f"(unreadable: {error})"
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]}\n({len(text) - _SHOWN_LENGTH} more)"


def _walk(folder: str, skipped: frozenset[str]) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(set(folders) - skipped)
        yield from (
            Path(parent, it) for it in (*folders, *sorted(set(files) - skipped)) if not it.startswith(".~lock.")
        )


def _special_files(folder: str, names: list[str]) -> list[str]:
    modes = ((name, Path(folder, name).lstat().st_mode) for name in names)
    return [name for name, mode in modes if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode) or stat.S_ISLNK(mode))]

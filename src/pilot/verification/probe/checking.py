"""Run a model's check, and note what it found and which of the files that it looked at have changed."""

from __future__ import annotations

import contextlib
import io
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

_MOST_FINDINGS = 100
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_LISTS = ("os.listdir", "os.scandir")
_LOOKS = (*_LISTS, "open", "stat", "sqlite3.connect")
_CHANGES = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.link", "os.symlink", "os.truncate", "os.utime")
_ESCAPES = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork", "socket.connect", "ctypes.dlopen")


class _Watch:
    """Not the barrier, which is the read-only mount. It makes a check that tries to write count for nothing."""

    def __init__(self, is_confined: bool, is_hidden: Callable[[str], bool]):
        self.seen: set[str] = set()
        self.listed: set[str] = set()
        self._is_hidden = is_hidden
        self.offence = ""
        self._is_confined = is_confined

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        path = os.fsdecode(arguments[0]) if arguments and isinstance(arguments[0], str | bytes | os.PathLike) else ""
        writes = event in _CHANGES or (event == "open" and arguments[2] & _WRITING)
        if (writes and path and not path.startswith("/dev/")) or (event in _ESCAPES and not self._is_confined):
            self.offence = f"{event} {path}".strip()
            raise PermissionError("A check may only read.")
        if event in _LOOKS and path:
            self.seen.add(path := _absolute(path.removeprefix("file:").partition("?")[0]))
            self.listed.update([path] * (event in _LISTS))
            if event != "stat" and self._is_hidden(path):
                self.offence = f"{event} {path}"
                raise PermissionError("A check may not read keys.")
        elif event == "subprocess.Popen":
            self.seen.update(_absolute(it) for it in map(os.fsdecode, arguments[1]) if os.access(it, os.F_OK))

    def noting(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """`os.stat`, on which every test for existence rests, is not audited."""

        def noted(path: Any, *rest: Any, **options: Any) -> Any:
            self("stat", (path,))
            return function(path, *rest, **options)

        return noted


def check(
    code: str, names: Mapping[str, object], since: float, is_confined: bool, is_hidden: Callable[[str], bool]
) -> dict[str, Any]:
    findings: list[dict[str, Any]] = []
    watch, crash = _Watch(is_confined, is_hidden), ""

    def expect(subject: object, passed: object, found: object = "") -> None:
        findings.append({"subject": str(subject)[:300], "passed": bool(passed), "found": str(found)[:500]})

    def unchecked(subject: object) -> None:
        findings.append({"subject": str(subject)[:300]})

    sys.addaudithook(watch)
    os.stat, os.lstat = watch.noting(os.stat), watch.noting(os.lstat)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            exec(
                compile(code, "check", "exec"),
                {**names, "expect": expect, "unchecked": unchecked, "__name__": "__main__"},
            )
    except BaseException as error:
        frames = traceback.extract_tb(error.__traceback__)
        # A program that is not installed says nothing about the work.
        if isinstance(error, FileNotFoundError) and not frames[-1].filename.endswith("subprocess.py"):
            expect(f"{error.filename} exists", False, "no such file")
        elif not (isinstance(error, SystemExit) and not error.code):
            lines = [it.lineno for it in frames if it.filename == "check"]
            crash = f"{type(error).__name__}: {error}"[:500] + "".join(f" (line {it})" for it in lines[-1:])
    # A folder that is only passed through changes with whatever else is in it.
    passed_through = {str(parent) for it in list(watch.seen) for parent in Path(it).parents} - watch.listed
    changed = {it: Path(it).exists() for it in watch.seen - passed_through if _has_changed(Path(it), since)}
    # Failures first, so that none is lost to the limit.
    kept = sorted(findings, key=lambda it: it.get("passed") is True) if len(findings) > _MOST_FINDINGS else findings
    return {"findings": kept[:_MOST_FINDINGS], "crash": crash, "offence": watch.offence, "changed": changed}


def _has_changed(path: Path, since: float) -> bool:
    """A file that is gone shows in the time of its folder."""
    if path.parts[1:2] in (("dev",), ("proc",)):
        return False
    with contextlib.suppress(OSError, ValueError):
        return next(it for it in (path, *path.parents) if it.exists()).stat().st_ctime > since
    return False


def _absolute(path: str) -> str:
    return os.path.abspath(path)  # noqa: PTH100 (resolving it would be noted as looking at its folders)

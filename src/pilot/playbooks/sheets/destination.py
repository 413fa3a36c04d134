"""Where results go: checked before the work starts, and never left half written."""

from __future__ import annotations

import os
import secrets
import shutil
import tempfile
from pathlib import Path

from pilot.core.errors import UsageError

OUTCOME_SUFFIXES = (".csv", ".xlsx", ".json")


def check_destination(path: Path, source: Path | None, suffixes: tuple[str, ...] | None = OUTCOME_SUFFIXES) -> None:
    """Raise `UsageError` unless `path` can take the results for the rows in `source`. None allows any suffix."""
    if suffixes is not None:
        check_suffix(path, suffixes)
    try:
        if path.exists():
            if source is not None and source.exists() and path.samefile(source):
                raise UsageError(f"{path} is the file of rows, which would be overwritten. Choose another name.")
            if not path.is_file() or not os.access(path, os.W_OK):
                raise UsageError(f"{path} is not a file that Pilot may write. Choose another name.")
        with tempfile.TemporaryFile(dir=path.resolve().parent):
            pass
    except OSError as error:
        raise _unwritable(path, error) from error


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"Pilot cannot tell what to write to {path}. End its name with {' or '.join(suffixes)}.")


def replace_file(path: Path, data: bytes) -> None:
    """The file is the user's, so it keeps its permissions, and a link stays a link."""
    target = path.resolve()
    draft = target.with_name(f".pilot-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            try:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
                file.close()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: OSError) -> UsageError:
    return UsageError(f"Pilot cannot write {path}: {error.strerror}. Choose a folder that exists and is writable.")

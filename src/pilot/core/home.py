"""The folder that holds all of Pilot's state. Screenshots are private, so only its owner may read it."""

from __future__ import annotations

import os
import stat
from pathlib import Path

import platformdirs

from pilot.core.errors import UsageError

ENV_FILE = Path(".env")


def pilot_home() -> Path:
    """Where the state lives. The folder may not exist yet."""
    return Path(os.environ.get("PILOT_HOME") or platformdirs.user_data_path("pilot")).expanduser().absolute()


def private_folder(home: Path, *names: str) -> Path:
    """Create `home` and the folders below it, closed to everyone else."""
    folders = [home.joinpath(*names[:depth]) for depth in range(len(names) + 1)]
    try:
        for folder in folders:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            mode = folder.stat().st_mode
            if mode & stat.S_ISVTX:
                raise UsageError(f"{folder} is shared with other users. Set PILOT_HOME to a folder of Pilot's own.")
            if mode & 0o077:
                folder.chmod(0o700)
    except OSError as error:
        raise UsageError(
            f"Pilot cannot keep its state in {error.filename}: {error.strerror}. Set PILOT_HOME to a writable folder."
        ) from error
    return folders[-1]

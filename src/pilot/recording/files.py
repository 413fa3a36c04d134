"""What reading and writing the two kinds of recording have in common."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from pilot.core.errors import UsageError
from pilot.storage.files import write_private

Format = TypeVar("Format", bound=BaseModel)

MAX_BYTES = 256 * 2**20


def require_size(size: int, path: Path) -> None:
    if size > MAX_BYTES:
        raise UsageError(f"{path} is too large for a recording: the limit is {MAX_BYTES // 2**20} MB.")


def json_object(data: bytes, path: Path) -> dict[str, Any]:
    try:
        document = json.loads(data)
    except RecursionError:
        raise UsageError(f"{path} is not a recording: it is nested too deeply.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not a recording: it is not valid JSON ({error}).") from None
    if not isinstance(document, dict):
        raise UsageError(f"{path} is not a recording: it holds no JSON object.")
    return document


def validated(model: type[Format], fields: object, path: Path, within: str = "") -> Format:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(filter(None, [within, *map(str, first["loc"][:6])]))
        raise UsageError(f"{path} is not a valid recording. {place or 'As a whole'}: {first['msg']}.") from None


def save(path: Path, data: bytes) -> None:
    """A file that was there stays as it was unless the whole of the new one could be written."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            # A pipe or a device is written to, and not replaced.
            path.write_bytes(data)
        else:
            write_private(path.resolve(), data)
    except OSError as error:
        raise UsageError(f"The recording cannot be written to {path}: {error.strerror}. Name another file.") from error

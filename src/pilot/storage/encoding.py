"""An event as it is stored: JSON, with an observation's many elements compressed apart from it."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator

from pydantic import BaseModel, TypeAdapter

from pilot.core.events import Event, Observed
from pilot.core.picture import Picture

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def encode(event: Event) -> tuple[str, bytes | None]:
    # Pydantic's own JSON refuses lone surrogates, which `json` escapes.
    if not isinstance(event, Observed):
        return _compact(event.model_dump()), None
    fields = event.model_dump(exclude_defaults=True)
    fields.update(kind=event.kind, at=event.at)
    elements = fields["snapshot"].pop("elements", ())
    return _compact(fields), zlib.compress(_compact(elements).encode())


def decode(body: str, elements: bytes | None) -> Event:
    fields = json.loads(body)
    if elements is not None:
        fields["snapshot"]["elements"] = json.loads(zlib.decompress(elements))
    return _EVENT.validate_python(fields)


def pictures_in(value: object) -> Iterator[Picture]:
    if isinstance(value, Picture):
        yield value
    elif isinstance(value, BaseModel):
        yield from pictures_in(list(vars(value).values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from pictures_in(item)


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))

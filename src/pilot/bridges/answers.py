"""A helper's reply as a model sees it: quoted, without secrets, and a page at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from pilot.actions.base import Effect, RefusedError
from pilot.core.secrets import Secrets
from pilot.perception.wording import quoted

PAGE_LENGTH = 8000
_encode = json.JSONEncoder(ensure_ascii=False).encode


def effect_of(reply: dict[str, Any], secrets: Secrets, page: int, keep_as: str | None) -> Effect:
    """Secrets go before anything is cut, since half of one would no longer be recognised."""
    if listing := reply.get("listing"):
        value = _scrubbed(listing["items"], secrets)
        heading = _encode(secrets.scrub(listing["about"])) if listing["about"] else ""
        lines = [f"{number}: {_encode(it)}" for number, it in enumerate(value, listing["first"])] or ["There are none."]
    else:
        value, heading = _scrubbed(reply["value"], secrets), ""
        lines = [] if value is None else [_encode(value)]
    pages = list(_pages([heading, *lines]))
    if page > len(pages):
        raise RefusedError(f"There is no page {page}. The last is {len(pages)}.")
    more = f" Give page={page + 1} for more." * (page < len(pages))
    notes = [
        f"Page {page} of {len(pages)}.{more}" * (len(pages) > 1),
        f"All of it is kept as {{{keep_as}}}." if keep_as else "",
        one_line(reply["note"], secrets),
    ]
    detail = "\n".join(filter(None, [*map(_unbroken, pages[page - 1]), " ".join(filter(None, notes))]))
    return Effect("confirmed" if reply["changed"] else "no_effect", detail, {keep_as: value} if keep_as else {})


def one_line(message: str, secrets: Secrets) -> str:
    """For a helper's own words, in which it has quoted whatever comes from a document."""
    message = secrets.scrub(message)
    return _unbroken(message) if len(message) <= PAGE_LENGTH else quoted(message, PAGE_LENGTH)


def _unbroken(line: str) -> str:
    return re.sub("[\x85\u2028\u2029]", lambda it: quoted(it[0])[1:-1], line)


def _scrubbed(value: Any, secrets: Secrets) -> Any:
    """A PIN in a cell is a number."""
    if not secrets.values or not secrets.occur_in(_encode(value)):
        return value
    if isinstance(value, list):
        return [_scrubbed(it, secrets) for it in value]
    if isinstance(value, dict):
        return {key: _scrubbed(it, secrets) for key, it in value.items()}
    return secrets.scrub(str(value))


def _pages(lines: list[str]) -> Iterator[list[str]]:
    page: list[str] = []
    length = 0
    for piece in (it for line in lines for it in _pieces(line)):
        if length + len(piece) > PAGE_LENGTH and length:
            yield page
            page, length = [], 0
        page.append(piece)
        length += len(piece) + 1
    yield page


def _pieces(line: str) -> list[str]:
    """The pieces of a line that is longer than a page are quoted again, so that none starts inside a quotation."""
    if len(line) <= PAGE_LENGTH:
        return [line] if line else []
    size = PAGE_LENGTH // 3
    return [f"In part: {_encode(line[start : start + size])}" for start in range(0, len(line), size)]

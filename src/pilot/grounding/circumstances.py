"""What made a description mean one thing. A position or a look alone would survive changes that alter the meaning."""

from __future__ import annotations

import hashlib
from collections import Counter

from pilot.core.element import CONTAINER_ROLES, CONTROL_ROLES, Element, Snapshot, Window
from pilot.core.geometry import Box
from pilot.grounding.reading.aliases import essence_of
from pilot.grounding.reading.ordinals import ordinal_in
from pilot.grounding.reading.relations import relations_in
from pilot.grounding.reading.words import Words, lexicon, words_of
from pilot.perception.fingerprint import is_clock
from pilot.storage.sightings import Circumstances

_LIKE_SIZE = 1.5


def circumstances_of(
    description: str, box: Box, role: str, window: Window, snapshot: Snapshot, *, has_twins: bool
) -> Circumstances:
    """Of the thing in this box. Its role is empty if only the pixels show it."""
    words = words_of(description)
    others = [it for it in snapshot.elements if it.window == window.id and it.box != box and not is_clock(it)]
    is_relative = has_twins or ordinal_in(words) or relations_in(description) or _compares(words)
    alike = (it for it in others if (it.role == role if role else it.role in CONTROL_ROLES) and _is_like(it.box, box))
    cues = _cues(words, box, others)
    return Circumstances(
        cues=sorted(map(digest_of, cues)),
        company=sorted(map(digest_of, [*(it.caption for it in alike), *(it for it in cues if it[0] in CONTROL_ROLES)])),
        contents=digest_of([_content(it, box) for it in others]) if is_relative else "",
    )


def still_hold(then: Circumstances, now: Circumstances) -> bool:
    """A newcomer among the things like it might fit the words as well."""
    newcomers = Counter(now.company) - Counter(then.company)
    return then.contents == now.contents and {*then.cues} <= {*now.cues} and not newcomers


def digest_of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


def _compares(words: Words) -> bool:
    """As "the newest", "the selected one" and "top left" do."""
    return any(it.meaning in lexicon().relative or it.tokens[0].endswith("est") for it in words)


def _is_like(first: Box, second: Box) -> bool:
    return all(max(sides) <= _LIKE_SIZE * min(sides) for sides in zip(first[2:], second[2:], strict=True))


def _cues(words: Words, box: Box, others: list[Element]) -> list[tuple[str, str, bool, bool]]:
    meanings, cues = {it.meaning for it in essence_of(words)}, []
    for other in others:
        is_on_its_line = other.box.y < box.bottom and box.y < other.box.bottom
        text = "" if other.role in CONTAINER_ROLES else f"{other.name} {other.value or ''}"[:200]
        is_in_its_row = is_on_its_line and bool(other.row)
        if is_in_its_row or meanings.intersection(it.meaning for it in words_of(text)):
            cues.append((other.role, text, is_on_its_line, other.box.x < box.right and box.x < other.box.right))
    return cues


def _content(element: Element, origin: Box) -> tuple[object, ...]:
    box = element.box.shifted(-origin.x, -origin.y)
    return element.role, element.name, element.value, sorted({*element.states} - {"focused"}), tuple(box)

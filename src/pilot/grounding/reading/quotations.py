"""The line that starts with "Dear": a part of a text, where the description says that it is only a part."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pilot.core.element import Element
from pilot.grounding.reading.words import tokens_of

_QUOTATION = re.compile(
    r"(?:the )?(?:line|paragraph|sentence|text|message|label)(?: that| which)? "
    r"(?:(?P<start>(?:start|begin)(?:s|ing|ning) with)|(?P<end>end(?:s|ing) (?:with|in))|(?:contain|mention)(?:s|ing)) "
    r"(?P<part>.+)",
    re.I,
)


def quoted_in_part(description: str, elements: Sequence[Element]) -> list[Element]:
    if not (found := _QUOTATION.fullmatch(description.strip())) or not (part := tokens_of(found["part"])):
        return []

    def has_it(element: Element) -> bool:
        text = tokens_of(_passage(element))
        last = len(text) - len(part)
        starts = [0] if found["start"] else [last] if found["end"] else range(last + 1)
        return any(text[at : at + len(part)] == part for at in starts)

    return [it for it in elements if has_it(it)]


def _passage(element: Element) -> str:
    """An editor that holds many lines is none of them."""
    if element.role == "text":
        return element.name
    return element.value if "multiline" in element.states and element.value and "\n" not in element.value else ""

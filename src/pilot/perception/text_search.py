"""Whether a screen says something."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pilot.core.element import Element
from pilot.perception.observation import Observation

_SPACE = 8


def shows_text(observation: Observation, text: str) -> bool:
    if any(contains_words(it.title, text) for it in observation.snapshot.windows if not it.minimized):
        return True
    saying = (
        it for it in observation.elements if contains_words(it.name, text) or contains_words(it.value or "", text)
    )
    if any(is_drawn(element, observation) for element in saying):
        return True
    return any(contains_words(sentence, text) for sentence in sentences_in(observation))


def sentences_in(observation: Observation) -> Iterator[str]:
    """A page lists each bold word or link of a sentence by itself."""
    parts = [it for it in observation.elements if it.role in ("text", "link") and it.source != "ocr"]
    run: list[Element] = []
    for part in (*parts, None):
        last = run[-1] if run else None
        if not (
            part
            and last
            and last.box.y <= part.box.center.y < last.box.bottom
            and abs(part.box.x - last.box.right) <= _SPACE
        ):
            if len(run) > 1 and all(is_drawn(it, observation) for it in run):
                yield " ".join(it.name for it in run)
            run = []
        run += [part] if part else []


def is_drawn(element: Element, observation: Observation) -> bool:
    """Pages keep messages ready at zero opacity, and the tree lists them like any other."""
    return observation.image.crop(element.box.corners).getcolors(maxcolors=1) is None


def contains_words(text: str, words: str) -> bool:
    """Whatever the case and spacing, but never as part of a longer word or number: "12" is not in "123" or "12.5"."""
    text, words = (" ".join(it.casefold().split()) for it in (text, words))
    return bool(re.search(whole_words(words), text))


def whole_words(words: str) -> str:
    """An expression that finds them, unless they are part of a longer word or number."""
    # Scripts that are written without spaces have no word boundaries to respect.
    spaced = "[0-9a-zA-Z\u00c0-\u052f]"
    start = rf"(?<!{spaced})(?!(?<=\d[.,])\d)(?!(?<=(?<!\w)-)\d)" if re.match(spaced, words) else ""
    end = rf"(?!{spaced})(?!(?<=\d)[.,]\d)" if re.match(spaced, words[-1:]) else ""
    return start + re.escape(words) + end

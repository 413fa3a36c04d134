"""Whether a screen says something."""

from __future__ import annotations

import re

from pilot.core.element import Element
from pilot.perception.observation import Observation


def shows_text(observation: Observation, text: str) -> bool:
    if any(contains_words(it.title, text) for it in observation.snapshot.windows if not it.minimized):
        return True
    saying = (
        it for it in observation.elements if contains_words(it.name, text) or contains_words(it.value or "", text)
    )
    return any(is_drawn(element, observation) for element in saying)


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

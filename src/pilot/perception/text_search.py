"""Whether a screen says something."""

from __future__ import annotations

import re

from pilot.perception.observation import Observation


def shows_text(observation: Observation, text: str) -> bool:
    shown = [window.title for window in observation.snapshot.windows if not window.minimized]
    shown += [it for element in observation.elements for it in (element.name, element.value) if it]
    return any(contains_words(it, text) for it in shown)


def contains_words(text: str, words: str) -> bool:
    """Whatever the case and spacing, but never as part of a longer word or number: "12" is not in "123" or "12.5"."""
    text, words = (" ".join(it.casefold().split()) for it in (text, words))
    # Scripts that are written without spaces have no word boundaries to respect.
    spaced = "[0-9a-z\u00c0-\u052f]"
    start = rf"(?<!{spaced})(?!(?<=\d[.,])\d)(?!(?<=(?<!\w)-)\d)" if re.match(spaced, words) else ""
    end = rf"(?!{spaced})(?!(?<=\d)[.,]\d)" if re.match(spaced, words[-1:]) else ""
    return bool(re.search(start + re.escape(words) + end, text))

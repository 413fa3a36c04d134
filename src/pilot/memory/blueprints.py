"""The outline of a verified run, for a similar task. It says where to act, and never what to enter."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from pilot.core.element import FIELD_ROLES
from pilot.core.events import Event, RunFinished, RunStarted
from pilot.core.prompts import prompt
from pilot.memory.embeddings import Encoder
from pilot.memory.episodic import Step, steps_in
from pilot.memory.search import search
from pilot.memory.words import WORD, keywords_in, shape_and_values, words_in
from pilot.perception.wording import quoted
from pilot.storage.episodes import Episode, EpisodeStore

_MOST_LINES = 20
_FOUND, _COMPARED = 30, 8
_LEAST_MEANING, _LEAST_SHARED_WORDS = 0.7, 0.6
_LEFT_OUT = frozenset({"done", "todo_write", "remember", "ask_user", "zoom", "screenshot", "wait", "hover", "expect"})
_CAPTIONED = FIELD_ROLES | {"button", "menu", "tab", "slider", "table", "document"}
_CHOICES = frozenset({"checkbox", "radio", "link", "menuitem"})
# Arguments that say how. Any other may hold a value, and a single character that is pressed is one.
_MANNER = {"key": r"[\w+]{2,30}", "direction": r"\w+", "method": r"[\w.]{1,60}", "app_or_file_or_url": r"[\w -]{1,40}"}
_AIMS = ("description", "to_description")


def similar_episode(store: EpisodeStore, task: str, encoder: Encoder | None) -> Episode | None:
    """Tasks are compared without their values: the same job for another customer is alike, and no other is."""
    shape = _shape(task)
    found = [it for it in search(store, shape, _FOUND, encoder) if it.verified and it.steps][:_COMPARED]
    if not found:
        return None
    shapes = [_shape(it.task) for it in found]
    margins = [_shared_words(shape, other) - _LEAST_SHARED_WORDS for other in shapes]
    if encoder:
        own, *others = encoder.encode([shape, *shapes])
        margins = [max(margin, float(own @ it) - _LEAST_MEANING) for margin, it in zip(margins, others, strict=True)]
    return found[margins.index(max(margins))] if max(margins) >= 0 else None


def blueprint_of(events: Sequence[Event], task: str) -> str:
    """`events` are those of the verified run, and `task` is the new one."""
    steps = steps_in(events)
    outline = _Outline(events, steps, task)
    worked = (outline.line(it) for it in steps if it.worked and it.verb not in _LEFT_OUT)
    lines = [line for line, _ in groupby(worked)]
    if not lines:
        return ""
    apps = [quoted(it, 40) for it in dict.fromkeys(it.app for it in steps if it.app and it.role)]
    return prompt(__package__, "blueprint", apps=apps, lines=lines[:_MOST_LINES], more=len(lines[_MOST_LINES:]))


class _Outline:
    def __init__(self, events: Sequence[Event], steps: Sequence[Step], task: str):
        results = [it.result for it in events if isinstance(it, RunFinished)]
        given = [it.options.get("values") for it in events if isinstance(it, RunStarted)]
        entered = [value for it in steps for name, value in it.arguments.items() if name not in (*_MANNER, *_AIMS)]
        data = [*given, *entered, *(it.outputs for it in results)]
        self._own = set(words_in(task))
        values = [*_texts(data), *(shape_and_values(it.task)[1] for it in results)]
        self._values = set(words_in(" ".join(values))) - self._own
        self._asked = self._values | {word for it in results for word in words_in(it.task)} - self._own

    def line(self, step: Step) -> str:
        manner = [
            f"{name}={json.dumps(value)}"
            for name, value in step.arguments.items()
            if (value is True and name in ("enter", "overwrite")) or self._is_manner(name, value)
        ]
        line = f"{step.verb}({', '.join(['…'] * (step.verb in ('type', 'shell')) + manner) or '…' * (not step.role)})"
        return f"{line} on {step.role} {self._caption(step)}".rstrip() if step.role else line

    def _is_manner(self, name: str, value: object) -> bool:
        is_plain = name in _MANNER and isinstance(value, str) and re.fullmatch(_MANNER[name], value)
        return bool(is_plain) and not (name == "app_or_file_or_url" and self._values & set(words_in(str(value))))

    def _caption(self, step: Step) -> str:
        """A button's caption belongs to the application. A cell's text is data, and a check box's may be a choice."""
        if step.role not in _CAPTIONED | _CHOICES and not self._own.issuperset(words_in(step.name)):
            return "…"
        hidden = self._values if step.role in _CAPTIONED else self._asked
        caption = WORD.sub(lambda word: "…" if self._hides(word[0].lower(), hidden) else word[0], step.name)
        return quoted(caption, 60) if caption else ""

    def _hides(self, word: str, hidden: set[str]) -> bool:
        return word in hidden or (word not in self._own and any(map(str.isdigit, word)))


def _shape(task: str) -> str:
    return shape_and_values(task)[0] or task


def _shared_words(one: str, other: str) -> float:
    first, second = set(keywords_in(one)), set(keywords_in(other))
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)

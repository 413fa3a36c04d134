"""The actions for keys that went to no field that can be read."""

from __future__ import annotations

from collections.abc import Sequence

from pilot.actions.keys import Press
from pilot.actions.text_entry import Type
from pilot.desktop.protocol import PersonInput
from pilot.playbooks.teaching.gestures import MOST_REPEATS, chord_of
from pilot.playbooks.teaching.line import lines_of


def as_corrected(keys: Sequence[PersonInput]) -> list[Type | Press]:
    """One `type` with its typos mended, after any keys that cleared the way for it."""
    first = next((index for index, key in enumerate(keys) if key.text), len(keys))
    line = lines_of(keys[first:])[-1]
    if not line.exact:
        return as_pressed(keys)
    return as_pressed(keys[:first]) + ([Type(text=line.text)] if line.text else [])


def as_pressed(keys: Sequence[PersonInput]) -> list[Type | Press]:
    """Key for key, apart from characters that were taken back at once. In a sheet or a terminal, arrows do more."""
    actions: list[Type | Press] = []
    for key in keys:
        last, chord = actions[-1] if actions else None, chord_of(key)
        if isinstance(last, Type) and (key.text or chord == "backspace"):
            text = last.text + key.text if key.text else last.text[:-1]
            actions[-1:] = [Type(text=text)] if text else []
        elif isinstance(last, Press) and last.key == chord and last.repeat < MOST_REPEATS and not key.text:
            actions[-1] = Press(key=chord, repeat=last.repeat + 1)
        else:
            actions.append(Type(text=key.text) if key.text else Press(key=chord))
    return actions

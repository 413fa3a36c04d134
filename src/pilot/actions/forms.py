"""What a commit sends, which tells a repeated write from another."""

from __future__ import annotations

import hashlib

from pilot.actions.attempt import Attempt
from pilot.actions.base import Action
from pilot.actions.policy import receiver_of
from pilot.core.element import FIELD_ROLES, Element
from pilot.perception.wording import is_sheet_cell

_HOLDS_ENTRIES = FIELD_ROLES | {"checkbox", "radio"}


def content_sent(action: Action, attempt: Attempt) -> str:
    """A digest of the window's form. Empty for a document or a login, which can be sent any number of times."""
    snapshot, window, receiver = attempt.before.snapshot, attempt.window, receiver_of(attempt)
    kin = {it.id for it in snapshot.windows if window and it.pid == window.pid}
    elements = [it for it in snapshot.elements if it.window in kin]
    is_editor = not snapshot.url and any("multiline" in it.states and not it.caption for it in elements)
    if is_editor or any(is_sheet_cell(it) or it.role == "password" for it in elements):
        return ""

    def value_of(field: Element) -> str:
        if action.verb != "type" or field != receiver:
            return field.value or ""
        typed = attempt.values.fill(str(action.arguments["text"])).removesuffix("\n")
        return typed if action.arguments.get("overwrite") else (field.value or "") + typed

    own = (it for it in elements if it.window == attempt.window_id and it.role in _HOLDS_ENTRIES)
    fields = [(it.caption, value_of(it), "checked" in it.states) for it in own]
    shown: object = fields or [action.arguments.get("text"), *(it.name for it in elements)]
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]

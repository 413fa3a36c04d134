"""Tell the input that deletes, sends or pays, which needs approval, from ordinary work such as saving."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pilot.actions.commits import CLICKS
from pilot.core.element import FIELD_ROLES, Element, Snapshot
from pilot.core.keys import parse_chord
from pilot.perception.wording import is_sheet_cell

DELETES = "deletes something"
_VERBS = {
    DELETES: r"delete|remove|erase|destroy|wipe|purge|uninstall|discard|(move to|empty)( the)? (trash|bin)",
    "sends something": r"(re-?)?send|publish|post",
    "pays for something": r"pay|buy|purchase|donate|transfer|order now"
    r"|(submit|make|confirm|authori[sz]e)( a| the)? payment|(place|complete|confirm)( my| your| the)? (order|bid)",
}
# The verb leads a caption that acts, as in "Yes, delete it". "Sent items" and "How to pay" only get about.
_LEAD = r"\W*(?:(?:yes|permanently|confirm|really|bulk|force|\w+ (?:and|&))\W+)*"
_CAPTIONS = {stake: re.compile(rf"{_LEAD}(?:{verbs})\b", re.I) for stake, verbs in _VERBS.items()}
_QUESTIONS = {stake: re.compile(rf"\b(?:{verbs})\b", re.I) for stake, verbs in _VERBS.items()}
_DISCARDS = re.compile(r"do(n.t| not) save|(close|quit|exit) without saving", re.I)
_NOUNS = re.compile(
    r"(post|pay|purchase|transfer|publish) ?(code|box|office|slips?|history|date|period|title|type|status)\b"
    r"|purchase orders?|remove (the |all )?(filter|formatting)",
    re.I,
)
_AGREES = re.compile(r"yes( to all)?|ok(ay)?|confirm|continue|proceed", re.I)
_BACKS_OUT = re.compile(r"cancel|no|abort|back", re.I)
_OPERABLE = frozenset({"button", "link", "menuitem", "text", "image"})
_LONGEST_TEXT = 4


@dataclass(frozen=True)
class Stakes:
    further_words: Sequence[str] = ()

    def of_caption(self, role: str, caption: str) -> str | None:
        """Three dots promise a dialog first, which is where the question comes."""
        is_sentence = role == "text" and len(caption.split()) > _LONGEST_TEXT
        if role not in _OPERABLE or is_sentence or caption.rstrip().endswith(("…", "...")):
            return None
        if word := next((it for it in self.further_words if it.casefold() in caption.casefold()), None):
            return f"is marked as risky by the word {word}"
        found = (stake for stake, pattern in _CAPTIONS.items() if pattern.match(caption))
        return None if _NOUNS.match(caption) else next(found, DELETES if _DISCARDS.match(caption) else None)

    def of_input(self, verb: str, keys: str, element: Element | None, snapshot: Snapshot) -> str | None:
        """`element` is the target, or else what has the focus. `keys` is a chord, for any verb that presses one."""
        if verb in CLICKS:
            return self._of_operating(element, snapshot) if element else None
        chord = set(parse_chord(keys)) if keys else set()
        if chord in ({"enter"}, {"space"}) and element and element.role in _OPERABLE:
            return self._of_operating(element, snapshot)
        if "delete" in chord:
            edits = element and (element.role in FIELD_ROLES or is_sheet_cell(element))
            return DELETES if not edits and ("shift" in chord or _has_selected_item(snapshot)) else None
        buttons = [it for it in _in_front(snapshot) if it.role == "button" and "disabled" not in it.states]
        if "alt" in chord and len(chord) == 2:
            (letter,) = chord - {"alt"}
            buttons = [it for it in buttons if it.caption.casefold().startswith(letter)]
        elif "enter" not in chord or (len(chord) == 1 and element and _keeps_enter(element)):
            return None
        return self._of_default([it for it in buttons if not it.row], snapshot, by_enter="enter" in chord)

    def _of_operating(self, element: Element, snapshot: Snapshot) -> str | None:
        if _AGREES.fullmatch(element.caption) and is_in_dialog(element, snapshot):
            return self._of_question(element, snapshot)
        # Where there is a tree, a text is a label. From pixels it may be a button.
        is_label = element.role == "text" and element.source != "ocr"
        return None if is_label else self.of_caption(element.role, element.caption)

    def _of_question(self, button: Element, snapshot: Snapshot) -> str | None:
        """An OK that stands alone under a statement only acknowledges it."""
        inside = [it for it in snapshot.elements if (it.window, it.in_dialog) == (button.window, button.in_dialog)]
        said = " ".join(it.name for it in inside if it.role in ("text", "heading", "alert"))
        has_choice = any(_BACKS_OUT.fullmatch(it.caption) for it in inside)
        if not ("?" in said or has_choice) and button.caption.casefold().startswith("ok"):
            return None
        further = any(it.casefold() in said.casefold() for it in self.further_words)
        stake = next((stake for stake, pattern in _QUESTIONS.items() if pattern.search(said)), None)
        return stake or ("confirms something that is marked as risky" if further else None)

    def _of_default(self, buttons: list[Element], snapshot: Snapshot, *, by_enter: bool) -> str | None:
        """A key may press any of these, but Enter in a form never means its Delete."""
        stakes = [(it, self._of_operating(it, snapshot)) for it in buttons if "feedback" not in it.caption.casefold()]
        likely = (stake for it, stake in stakes if not by_enter or stake != DELETES or is_in_dialog(it, snapshot))
        return next(filter(None, likely), None)


def is_in_dialog(element: Element, snapshot: Snapshot) -> bool:
    window = snapshot.window(element.window)
    return element.in_dialog or bool(window and window.kind == "dialog")


def _in_front(snapshot: Snapshot) -> list[Element]:
    active = snapshot.active_window
    own = [it for it in snapshot.elements if active and it.window == active.id]
    return [it for it in own if it.in_dialog] or own


def _keeps_enter(element: Element) -> bool:
    looks_up = re.search(r"search|find|filter|address.*bar|location", element.caption, re.I)
    return "multiline" in element.states or is_sheet_cell(element) or bool(looks_up)


def _has_selected_item(snapshot: Snapshot) -> bool:
    items = (it for it in _in_front(snapshot) if it.role in ("cell", "listitem", "image", "option"))
    return any("selected" in it.states and not is_sheet_cell(it) for it in items)

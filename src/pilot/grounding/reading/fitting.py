"""How well a description with no relation in it fits one element. Every word must be accounted for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from pilot.core.element import CONTAINER_ROLES, CONTROL_ROLES, FIELD_ROLES
from pilot.grounding.reading.naming import NEED_THEIR_OBJECT, Naming, namings_of, span_of
from pilot.grounding.reading.phrasing import Phrasing
from pilot.grounding.reading.profiles import Profile
from pilot.grounding.reading.words import PARTICLES, Words, ends_a_caption, lexicon, words_of

_LOCATING = frozenset({"in", "on", "at", "of", "inside", "within", "from", "near", "along"})
_OF_A_BROWSER = frozenset({"browser", "tab", "toolbar", "url", "address bar", "url bar", "tab strip", "tab bar"})
_OF_A_PAGE_TOO = frozenset({"search", "menu", "address", "bar"})
_AROUND_DATA = frozenset({"row", "line", "card", "record", "column", "form", "section", "panel"})
# These make a field's caption no different, but "the page number" is not the Page button.
_OF_A_FIELD = frozenset({"name", "number", "code", "address", "term", "value", "only"})
_CLIPBOARD = frozenset({"cut", "copy", "paste"})
_NOT_MADE = _CLIPBOARD | {"open", "print", "search"}
_STATES = {
    "checked": "checked", "ticked": "checked", "unchecked": "unchecked", "unticked": "unchecked", "focused": "focused",
    "selected": "selected", "disabled": "disabled", "greyed": "disabled", "grayed": "disabled",
}  # fmt: skip


class Rank(NamedTuple):
    """Greater is better."""

    words: int
    """How many the element itself, its row or its section accounts for."""
    is_whole: bool
    telling_words: int
    """Those of its own that could not be passed over."""
    own_words: int
    is_literal: bool
    is_control: bool
    has_kind: bool
    depth: int


@dataclass(frozen=True)
class Fit:
    profile: Profile
    rank: Rank
    is_sure: bool
    places: frozenset[str]
    """The parts of the screen that were named."""
    has_state: bool
    is_other_kind: bool
    """It only passes for the kind that was named."""


def fit_of(words: Words, profile: Profile) -> Fit | None:
    fits = (_Account(words, profile, it).fit() for it in (*namings_of(words, profile), Naming()))
    return max(filter(None, fits), key=lambda it: (it.rank.words, it.is_sure, it.rank), default=None)


def _by_owners(words: Words, profile: Profile, taken: frozenset[int]) -> frozenset[int]:
    used: frozenset[int] = frozenset()
    for text in sorted(profile.owners, key=len, reverse=True):
        span = span_of(words, text, taken | used)
        # "Smith's row" is that of Ann Smith. Any other part of a text may be the whole of one that is not there.
        if not span and not used and all(map(str.isalpha, text)):
            owners = (at for at, it in enumerate(words) if it.is_possessive and it.tokens[0] in (text[0], text[-1]))
            span = frozenset(owners) - taken
        used |= span
    return used


class _Account:
    """Goes through the words that one naming leaves over."""

    def __init__(self, words: Words, profile: Profile, naming: Naming):
        self._words, self._profile, self._naming, self._known = words, profile, naming, lexicon()
        self._owned = _by_owners(words, profile, naming.used)
        self._place_from = next((at for at, it in enumerate(words) if at and it.stem in _LOCATING), len(words))
        self._places: set[str] = set()
        self._has_kind = self._has_state = self._is_other_kind = False
        self._in_section = 0

    def fit(self) -> Fit | None:
        naming, element, window, known = self._naming, self._profile.element, self._profile.window, self._known
        if not all(self._accounts_for(at) for at in range(len(self._words)) if at not in naming.used | self._owned):
            return None
        if not self._has_kind and (not naming.used or element.role in CONTAINER_ROLES):
            return None
        # Stray marks pass for writing, and a column's title names no one cell.
        if (element.source == "ocr" and element.role == "text" and not naming.used) or (
            element.role == "cell" and naming.used and not (naming.is_data or self._owned or self._profile.alias)
        ):
            return None
        if self._is_a_stretch():
            return None
        kind = window.kind if window else "normal"
        if self._places & {"dialog", "popup"} and not (element.in_dialog or kind in ("dialog", "popup")):
            return None
        own = [
            it
            for at, it in enumerate(self._words)
            if at in naming.used and (it.stem not in known.filler or len(it.stem) == 1)
        ]
        rank = Rank(
            len(own) + len(self._owned) + self._in_section,
            naming.is_whole,
            sum(it.meaning not in known.objects and not known.kinds_of(it) for it in own),
            len(naming.used),
            naming.is_literal,
            element.role in CONTROL_ROLES,
            self._has_kind,
            2 * (kind == "popup") + bool(window and window.active) + element.in_dialog,
        )
        return Fit(self._profile, rank, naming.is_sure, frozenset(self._places), self._has_state, self._is_other_kind)

    def _is_a_stretch(self) -> bool:
        """A page's own cross or star often has no name, and must not be taken for the browser's."""
        naming, profile = self._naming, self._profile
        if profile.aside is None or not naming.used:
            return False
        # "The search box" and "the menu" are the page's, though the browser has both.
        is_its_own = profile.aside == "browser" and not profile.alias
        is_shared = is_its_own and {self._words[at].meaning for at in naming.used} <= _OF_A_PAGE_TOO
        if not is_shared and ((naming.is_whole and naming.is_literal) or not profile.is_icon):
            return False
        app = {it.stem for it in words_of(profile.window.app)} if profile.window else set()
        return profile.aside == "dialog" or not any(it.stem in _OF_A_BROWSER | app for it in self._words)

    def _accounts_for(self, at: int) -> bool:
        word, known = self._words[at], self._known
        kinds = known.kinds_of(word)
        if self._is_its_kind(at):
            self._has_kind = True
            return True
        if word.stem in known.filler:
            return not self._extends_the_caption(at)
        if self._is_a_place(at):
            self._places.add(word.tokens[0] if len(word.tokens) == 1 else word.stem)
            return True
        phrasing = Phrasing(self._words, self._profile, self._naming, bool(self._owned))
        if phrasing.passes_for(at):
            self._is_other_kind = True
            return True
        if phrasing.explains(at):
            return True
        if kinds and word.meaning not in known.objects | known.looks:
            return False
        if self._is_a_state(at):
            self._has_state = True
            return True
        return self._is_in_setting(at) or self._is_idle(at)

    def _is_its_kind(self, at: int) -> bool:
        word, own = self._words[at], self._profile.kinds
        kinds = self._known.kinds_of(word)
        if at > self._place_from and word.stem in self._known.places and word.stem != "menu":
            return False
        # "Options" and "Tools" are captions. And a button that has a caption may have an icon beside it.
        is_plural = word.tokens[-1].endswith("s")
        return not is_plural and bool(kinds & own or ("icon" in kinds and "button" in own and self._naming.used))

    def _extends_the_caption(self, at: int) -> bool:
        """As in "the Save As button" and "Print to file", which are not Save and Print."""
        words, naming = self._words, self._naming
        if words[at].stem not in PARTICLES or at - 1 not in naming.used or naming.is_data:
            return False
        if at + 1 in naming.used | self._owned:
            return False
        return ends_a_caption(words, at) or (at != self._place_from and words[at + 1].meaning in self._known.objects)

    def _is_a_place(self, at: int) -> bool:
        word, known = self._words[at], self._known
        if word.stem not in known.places or word.stem == "menu":
            return False
        # "Paper Products" is not the row of Paper.
        data = self._owned | (self._naming.used if self._naming.is_data else frozenset())
        if word.stem not in _AROUND_DATA and (at - 1 in data or at + 1 in data):
            return False
        if at > self._place_from:
            return True
        # "Delete the page" is not just any Delete.
        is_an_object = at - 2 in self._naming.used and self._words[at - 1].stem in ("the", "a", "this")
        if is_an_object and not self._owned and self._words[at - 2].meaning in ("new", "delete"):
            return False
        # "New window" is not New.
        if at - 1 in self._naming.used and self._profile.element.role in ("button", "menu", "menuitem"):
            return False
        if known.kinds_of(word) or word.stem in ("left", "right", "top", "bottom"):
            return False
        return bool(self._naming.used or self._owned) or self._is_before_a_kind(at)

    def _is_before_a_kind(self, at: int) -> bool:
        return at + 1 < len(self._words) and bool(self._known.kinds_of(self._words[at + 1]))

    def _is_a_state(self, at: int) -> bool:
        element, token = self._profile.element, self._words[at].tokens[0]
        if token == "out":
            return at > 0 and _STATES.get(self._words[at - 1].tokens[0]) == "disabled"
        if token in ("empty", "blank"):
            return not element.value and (element.value == "" or element.role in FIELD_ROLES)
        if token in ("active", "current") and element.role == "tab":
            return "selected" in element.states
        return _STATES.get(token) in element.states

    def _is_in_setting(self, at: int) -> bool:
        word, section = self._words[at], {it.meaning for it in self._profile.section}
        if word.meaning in section and section <= {it.meaning for it in self._words}:
            self._in_section += 1
            return True
        is_placed = self._naming.used or at > self._place_from or word.is_possessive
        if not is_placed or word.has_digit or not any(word.meaning == it.meaning for it in self._profile.setting):
            return False
        self._in_section += word.meaning in section
        return True

    def _is_idle(self, at: int) -> bool:
        """Beside data, a stray word may belong to other data. And what is made, closed or deleted has to be said."""
        known, profile, naming = self._known, self._profile, self._naming
        word, role = self._words[at], profile.element.role
        if not naming.used or self._owned or profile.alias or (naming.is_data and role not in FIELD_ROLES):
            return False
        # "The cell in column A" is a cell, and not the Column button.
        if known.kinds_of(word) and at < self._place_from < min(naming.used):
            return False
        if word.stem.startswith("format") and any(self._words[it].meaning in _CLIPBOARD for it in naming.used):
            return False
        if any(it.meaning in NEED_THEIR_OBJECT for name in profile.names for it in name):
            is_new = all(len(it) == 1 and it[0].meaning == "new" for it in profile.names)
            return (
                profile.is_icon
                and naming.is_whole
                and word.meaning in known.looks | ({"document", "file", "spreadsheet"} if is_new else set())
            )
        meant = {self._words[it].meaning for it in naming.used}
        # A table can be inserted, but a print cannot. And only a change is undone by being the last.
        if (word.meaning == "new" and meant & (known.verbs | _NOT_MADE)) or (
            word.stem == "last" and meant.isdisjoint({"undo", "redo"})
        ):
            return False
        if profile.is_icon and word.meaning in known.objects | known.looks:
            return naming.is_whole or word.meaning in known.objects - {"new"}
        if word.meaning in ("open", "go") and role in ("menu", "tab", "link", "combobox"):
            return True
        if role in ("button", "menuitem", "link"):
            return naming.is_whole and word.meaning in known.light - _OF_A_FIELD
        # A country's code is not its name, and no number is picked from a list of names.
        return word.meaning in known.light - ({"code", "number"} if role == "combobox" else {"code"})

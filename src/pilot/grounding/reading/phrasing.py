"""Words that belong to the way a description is put, and do not change which element it means."""

from __future__ import annotations

import re

from pilot.grounding.reading.naming import NEED_THEIR_OBJECT, Naming
from pilot.grounding.reading.profiles import Profile
from pilot.grounding.reading.words import Words, lexicon

_BEFORE_A_VERB = frozenset({"to", "that", "which", "please", "i", "me", "you", "for", "will", "can"})
_OBJECT = re.compile(r"(?:to )?(?:the|this|my) (?:selected |current )?")


class Phrasing:
    def __init__(self, words: Words, profile: Profile, naming: Naming, is_owned: bool):
        """`is_owned` says that the words give the element's row or card."""
        self._words, self._profile, self._naming, self._known = words, profile, naming, lexicon()
        self._is_owned = is_owned

    def explains(self, at: int) -> bool:
        return self._is_a_gesture(at) or self._is_padding(at) or self._is_worked_on(at)

    def _is_a_gesture(self, at: int) -> bool:
        """As in "switch to Privacy" and "untick Gift wrap", which say what a click on such a thing does."""
        element = self._profile.element
        needs = self._known.gestures.get(self._words[at].stem, frozenset())
        if not needs or not (self._naming.used or self._is_owned):
            return False
        # In "the view settings link" it is part of a caption.
        if at and self._words[at - 1].tokens[-1] not in _BEFORE_A_VERB:
            return False
        # "Open Smith" may be a button in that row, but "open the Photos folder" is the folder.
        if self._naming.is_data and not any(self._known.kinds_of(it) & self._profile.kinds for it in self._words):
            return False
        state = "checked" if "checked" in element.states else "unchecked"
        return not needs.isdisjoint({element.role, *(self._profile.kinds & {"icon"}), f"{state} {element.role}"})

    def _is_worked_on(self, at: int) -> bool:
        """As in "reply to the email". With no article, it could be the rest of another caption."""
        words, naming, profile = self._words, self._naming, self._profile
        if profile.element.role != "button" or profile.aside or profile.alias or self._is_owned or not naming.is_whole:
            return False
        verb = min(naming.used)
        if words[verb].meaning in NEED_THEIR_OBJECT | {"open", "go", "select"} or not naming.is_literal:
            return False
        if verb and words[verb - 1].tokens[-1] not in _BEFORE_A_VERB:
            return False
        found = _OBJECT.match(" ".join(it.tokens[0] for it in words[verb + 1 :]))
        end = verb + 1 + len(found[0].split()) if found else len(words)
        return verb < at <= end < len(words) and words[end].meaning in self._known.works

    def _is_padding(self, at: int) -> bool:
        words, known, naming, profile = self._words, self._known, self._naming, self._profile
        if words[at].stem in ("near", "along", "toward"):
            return any(it.stem in ("top", "bottom") for it in words[at + 1 : at + 3])
        if words[at].stem in known.quoting:
            return at > 0 and bool(known.kinds_of(words[at - 1]))
        if profile.is_icon and naming.is_whole and not naming.is_data:
            is_drawn = words[at].stem in known.sketch or (
                words[at].stem in known.details and any(it.stem == "with" for it in words[max(naming.used) : at])
            )
            if is_drawn:
                return True
        is_named = bool(naming.used) and not naming.is_data and not self._is_owned
        return is_named and profile.element.role in known.padding.get(words[at].stem, ())

    def passes_for(self, at: int) -> bool:
        """A button that opens a list is called a drop-down, and a page's links and buttons may look alike."""
        naming, profile = self._naming, self._profile
        role, stem = profile.element.role, self._words[at].stem
        if role not in ("button", "link") or not naming.is_whole or at - 1 not in naming.used:
            return False
        if stem in ("button", "link"):
            return profile.is_in_page and not profile.is_icon
        is_a_command = any(self._words[it].meaning in self._known.verbs | {"search"} for it in naming.used)
        return role == "button" and not is_a_command and stem in ("dropdown", "drop down", "selector")

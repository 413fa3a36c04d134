"""A standard shortcut in place of a command that is not in view, where the window gives reason to trust it."""

from __future__ import annotations

from pilot.core.settings.grounding import LayerName
from pilot.grounding.reading.words import words_of
from pilot.grounding.search import Answer, Search, Way

# Each command, its keys, and the menu that a window must have. Nothing here closes, deletes or overwrites text.
_SHORTCUTS = {
    "save": ("ctrl+s", "File"),
    "save as": ("ctrl+shift+s", "File"),
    "open": ("ctrl+o", "File"),
    "print": ("ctrl+p", "File"),
    "undo": ("ctrl+z", "Edit"),
    "copy": ("ctrl+c", "Edit"),
    "find": ("ctrl+f", "Edit"),
}
_AROUND_A_COMMAND = frozenset({"the", "button", "icon", "command", "toolbar", "in", "on"})
_OWN_KEYS = ("term", "konsole", "emacs", "vim")
_CONFIDENCE = 0.6


class Keyboard:
    name: LayerName = "keyboard"

    async def answer(self, search: Search) -> Answer:
        snapshot, window = search.snapshot, search.snapshot.active_window
        tokens = (token for word in words_of(search.description) for token in word.tokens)
        command = " ".join(it for it in tokens if it not in _AROUND_A_COMMAND)
        if not (search.may_detour and window and command in _SHORTCUTS):
            return Answer()
        own = [it for it in snapshot.elements if it.window == window.id]
        # In a browser the keys would save or print the page, and not do what the page's own button does.
        if (
            snapshot.url
            or any(it.role == "terminal" for it in own)
            or any(it in window.app.lower() for it in _OWN_KEYS)
        ):
            return Answer()
        keys, menu = _SHORTCUTS[command]
        has_menu = any(it.role == "menu" and it.name == menu for it in own)
        return Answer(confidence=_CONFIDENCE, way=Way(keys=keys)) if has_menu else Answer()

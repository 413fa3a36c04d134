"""All that may be said of each element: what it is called, the data that it holds, and what it belongs to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from pilot.core.element import CONTAINER_ROLES, CONTROL_ROLES, FIELD_ROLES, Element, Snapshot, Window
from pilot.grounding.reading.aliases import kinds_in
from pilot.grounding.reading.captions import file_names, is_money, names_by_form, tooltip_in_short
from pilot.grounding.reading.words import Words, tokens_of, words_of
from pilot.perception.wording import is_sheet_cell

Tokens = tuple[str, ...]

_REMARK = re.compile(r"\s*\([^)]*\)\s*:?$|\s*\*\s*:?$")
_DATA_ROLES = frozenset({"cell", "listitem", "text", "heading", "option", "rowheader"})
_LONGEST_VALUE = 200
_LARGEST_ICON = 64
_WIDEST_GAP = 24


@dataclass(frozen=True)
class Profile:
    element: Element
    window: Window | None
    kinds: frozenset[str]
    """Its role, and any that it passes for."""
    names: tuple[Words, ...]
    """Synonyms serve for these, and some of their words may be left out."""
    data: tuple[Tokens, ...]
    """Its own texts that count only whole and as they are written."""
    owners: tuple[Tokens, ...]
    """The same of its row or card."""
    section: Words
    setting: Words
    """The words of its section, its window, its tooltip, and the field that it serves."""
    is_in_page: bool
    aside: Literal["browser", "dialog"] | None
    """Why it is not where the work is: it is the browser's own, or it is behind a dialog."""
    alias: Words = ()
    """What it was called when it was found before. All of its gist must be said."""

    @property
    def is_icon(self) -> bool:
        """Its name is not drawn on it, so whoever sees it has to make one up."""
        return "icon" in self.kinds


def front_window(snapshot: Snapshot) -> Window | None:
    return next((it for it in reversed(snapshot.windows) if it.kind == "popup"), snapshot.active_window)


def profiles_of(snapshot: Snapshot, aliases: Mapping[Element, Words]) -> list[Profile]:
    """Of the application in front only: a loose fit in another one is more likely to be chance."""
    active, profiles = snapshot.active_window, []
    for window in snapshot.windows or (None,):
        if window is None or active is None or window.app == active.app or window.kind == "popup":
            layout = _Layout(snapshot, window)
            profiles += [layout.profile(it, aliases.get(it, ()) if aliases else ()) for it in layout.elements]
    return profiles


def is_on_line(element: Element, other: Element) -> bool:
    return element.box.y <= other.box.center.y < element.box.bottom


def is_in_column(element: Element, other: Element) -> bool:
    return element.box.x < other.box.right and other.box.x < element.box.right


def text_shown(element: Element) -> str:
    return (element.value or "") if is_sheet_cell(element) else element.name


class _Layout:
    """The elements of one window."""

    def __init__(self, snapshot: Snapshot, window: Window | None):
        self.elements = elements = [it for it in snapshot.elements if window is None or it.window == window.id]
        self._is_browser = snapshot.url is not None
        self._is_behind = bool(window and window.kind == "normal") and any(
            it.kind == "dialog" for it in snapshot.windows
        )
        self._has_dialog = any(it.in_dialog for it in elements)
        self._window = window
        self._title = words_of(f"{window.title} {window.app}") if window else ()
        self._headings = [it for it in elements if it.role == "heading"]
        self._fields = [it for it in elements if it.role in FIELD_ROLES and it.caption]
        self._current_tabs = [it.box for it in elements if it.role == "tab" and "selected" in it.states]
        self._labels = [it for it in elements if it.role == "text" and it.name.endswith(":")]
        self._pages = [it.box for it in elements if it.role == "document"]
        self._rows: dict[str, list[Element]] = defaultdict(list)
        self._sections: dict[str, list[Element]] = defaultdict(list)
        self._twins: dict[tuple[str, str], list[Element]] = defaultdict(list)
        self._column_titles: dict[str, Element] = {}
        for it in elements:
            self._sections[it.section].append(it)
            self._twins[it.role, it.caption].append(it)
            if it.row and text_shown(it) and it.role in _DATA_ROLES | {"link"}:
                self._rows[it.row].append(it)
            if is_sheet_cell(it) and it.name.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "1":
                self._column_titles[it.name[:-1]] = it

    def profile(self, element: Element, alias: Words) -> Profile:
        names, data = self._names(element), [element.value or ""] if element.role != "password" else []
        if element.role in _DATA_ROLES:
            data += [element.name, *file_names(element.name)]
        if "multiline" in element.states:
            data += (element.value or "").splitlines()[:1]
        is_in_page = any(it.contains(element.box.center) for it in self._pages)
        is_the_browsers = self._is_browser and bool(self._pages) and not is_in_page
        names += names_by_form(element, is_the_browsers=is_the_browsers, app=self._window.app if self._window else "")
        is_behind = self._is_behind or (self._has_dialog and not element.in_dialog)
        return Profile(
            element,
            self._window,
            self._kinds(element) | kinds_in(alias) if alias else self._kinds(element),
            tuple(filter(None, (words_of(_REMARK.sub("", it)) for it in dict.fromkeys(names)))),
            tuple(filter(None, (tokens_of(it) for it in dict.fromkeys(data) if len(it) <= _LONGEST_VALUE))),
            tuple(filter(None, map(tokens_of, self._owners(element)))),
            words_of(element.section),
            (*words_of(element.section), *words_of(element.description), *self._title, *self._served(element)),
            is_in_page,
            "dialog" if is_behind else "browser" if is_the_browsers else None,
            alias,
        )

    def _names(self, element: Element) -> list[str]:
        if is_sheet_cell(element):
            title = self._column_titles.get(element.name.rstrip("0123456789"))
            return [text_shown(title)] if title and title is not element else []
        if element.role in _DATA_ROLES:
            return [element.label] if element.role == "cell" else []
        names = [element.name, element.label, element.description, tooltip_in_short(element)]
        if element.name in ("Close", "Close tab") and any(it.encloses(element.box) for it in self._current_tabs):
            names += ["Close current tab", "Close active tab"]
        if element.role == "button" and not any(names):
            labels = (it for it in self._labels if is_on_line(element, it))
            names += [it.name for it in labels if 0 <= element.box.x - it.box.right <= _WIDEST_GAP]
        # A toolkit may put the name on a wrapper around the control.
        if not any(names) and len(self._sections[element.section]) <= 2:
            return [element.section] if element is self._sections[element.section][0] else []
        return names

    def _served(self, element: Element) -> Words:
        """The Apply that follows a Voucher field applies the voucher."""
        if element.role != "button" or element.row:
            return ()
        before = (it for it in self._fields if is_on_line(it, element))
        return next((words_of(it.caption) for it in before if 0 <= element.box.x - it.box.right <= _WIDEST_GAP), ())

    def _kinds(self, element: Element) -> frozenset[str]:
        kinds = {element.role, *({"multiline"} & {*element.states})}
        if element.role == "text" and element.source == "ocr":
            # Writing may be on anything that is clicked, but a field's label is not the field.
            kinds |= (CONTROL_ROLES - FIELD_ROLES - {"slider", "scrollbar"}) | {"cell", "heading"}
        # A toggle that has only a tooltip is drawn as a picture, whatever role its toolkit gives it.
        if element.role in ("radio", "checkbox") and element.description and not (element.name or element.label):
            kinds.add("button")
        if "button" in kinds and element.box.width <= min(1.5 * max(element.box.height, 24), _LARGEST_ICON):
            kinds.add("icon")
        if is_sheet_cell(element) and self._column_titles.get(element.name[:-1]) is element:
            kinds.add("columnheader")
        if element.role == "textbox" and element.section and not element.caption:
            arrows = [it for it in self._sections[element.section] if it.role == "button" and not it.caption]
            kinds |= {"combobox"} if any(it.box.x == element.box.right for it in arrows) else set()
        return frozenset(kinds)

    def _owners(self, element: Element) -> list[str]:
        if element.row:
            return [text_shown(it) for it in self._rows[element.row] if it is not element]
        if is_money(element):
            return self._card_of(element, [it for it in self.elements if is_money(it)])
        if element.role not in CONTROL_ROLES:
            return []
        twins = self._twins[element.role, element.caption]
        owners = self._card_of(element, twins)
        if len(twins) > 1 and sum(is_on_line(element, it) for it in twins) == 1:
            beside = (it for it in self.elements if it.role not in CONTAINER_ROLES and is_on_line(element, it))
            owners += [it.name for it in beside if it.role in _DATA_ROLES and it.name != element.caption]
        return owners

    def _card_of(self, element: Element, twins: list[Element]) -> list[str]:
        # Where titles are drawn under their buttons, the one above belongs to another card.
        headings = [self._heading_over(it) for it in twins] if self._headings else [None]
        if None in headings or len(set(headings)) != len(twins):
            return []
        return [it.name for it in headings if it is self._heading_over(element) and it]

    def _heading_over(self, element: Element) -> Element | None:
        above = (it for it in self._headings if it.box.bottom <= element.box.y and is_in_column(it, element))
        return max(above, key=lambda it: it.box.y, default=None)

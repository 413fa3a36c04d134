"""What an element is called beyond its own caption: by the start of its tooltip, or by the form of what it shows."""

from __future__ import annotations

import re

from pilot.core.element import FIELD_ROLES, Element
from pilot.grounding.reading.words import lexicon

_LONGEST_CAPTION = 4
_AFTER_THE_POINT = re.compile(r" (?:and|that|such as|one step|on/off) | (?:Shift|Ctrl|Alt)\b|[.;] |\n")
_MONEY = re.compile(r"[$£€¥₹] ?\d[\d.,]*|\d[\d.,]* ?[$£€¥₹]")
_LOCATION = re.compile(r"(?:[a-z]+://|~?/|[A-Z]:\\)\S.*")
_FILE = re.compile(r"(.*\w)\.([a-z][a-z\d]{1,3})")


def tooltip_in_short(element: Element) -> str:
    """Its first clause, as in "Create a new layer and add it to the image"."""
    if element.name or element.label or len(element.description.split()) <= _LONGEST_CAPTION:
        return ""
    start = _AFTER_THE_POINT.split(element.description)[0]
    if element.role in FIELD_ROLES:
        start = start.partition(" of ")[0]
    # In "Save and close this window" the first word is not the point.
    return re.sub(r"^Create an? (?=duplicate|copy)", "", start) if " " in start else ""


def names_by_form(element: Element, *, is_the_browsers: bool, app: str) -> list[str]:
    if element.role == "text":
        counted = re.findall(r"(?:^|, )\d[\d,]* ([a-z]+s)(?=,|$)", element.name)
        labelled = re.match(r"([^\W\d][^:\d]{2,30}): \S", element.name)
        return [
            *(name for it in counted for name in (f"{it} count", f"number of {it}")),
            *([labelled[1]] if labelled else []),
            *(["page number"] if re.fullmatch(r"Page \d+ of \d+", element.name) else []),
            *(["price"] if is_money(element) else []),
        ]
    if element.role == "button" and (pictures := lexicon().characters.get(element.name.rstrip("\ufe0f"))):
        return sorted(pictures)
    # A list that has no label goes by its choice, and "No guides" says what is chosen there.
    if element.role == "combobox" and not element.label and element.name.startswith("No "):
        return [element.name.removeprefix("No ")]
    if element.role in FIELD_ROLES - {"password"}:
        if is_the_browsers and "address" in element.caption.casefold():
            return ["address bar", "address", "url", "location bar", "omnibox"]
        if "location" in element.caption.casefold() and _LOCATION.fullmatch(element.value or ""):
            return ["address bar", "path", "folder path", "location"]
        # A field completes its label, as in "Search for" and "Sort by".
        if lead := re.fullmatch(r"(.+) (?:for|by|with):?", element.name or element.label):
            return [lead[1]]
    # A browser's main menu is a button that bears the browser's name.
    if is_the_browsers and element.role == "button" and element.name and element.name.casefold() in app.casefold():
        return ["menu", "application menu"]
    return []


def file_names(name: str) -> list[str]:
    """A file is often named without its extension, or by its type."""
    if not (found := _FILE.fullmatch(name)):
        return []
    stem, extension = found.groups()
    types = (extension, *lexicon().file_types.get(extension, ()))
    return [stem, *(it for kind in types for it in (f"{stem} {kind}", f"{name} {kind}", f"{kind} file"))]


def is_money(element: Element) -> bool:
    return element.role == "text" and bool(_MONEY.fullmatch(element.name))

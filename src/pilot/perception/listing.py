"""A snapshot as text for a model, cut to a budget of tokens by dropping what matters least."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from pilot.core.element import CONTAINER_ROLES, CONTROL_ROLES, FIELD_ROLES, PICTURE_ROLES, Element, Snapshot
from pilot.core.geometry import Viewport
from pilot.perception.ocr import DOUBTFUL_BELOW
from pilot.perception.wording import is_sheet_cell, named, quoted, titled

# Numbers and punctuation make this text denser than prose.
CHARACTERS_PER_TOKEN = 3
_FIRST_ROWS, _LAST_ROWS = 6, 3
_UNSAID_STATES = ("editable", "multiline", "truncated")


@dataclass(frozen=True)
class Listing:
    text: str
    elements: tuple[Element, ...]
    """Those that it mentions."""


@dataclass(frozen=True, eq=False)
class _Line:
    text: str
    elements: Sequence[Element]


def listing_of(snapshot: Snapshot, viewport: Viewport, tokens: int | None = None) -> Listing:
    lines = list(_lines(snapshot, viewport))
    kept = set(lines) if tokens is None else _within_budget(lines, snapshot, tokens * CHARACTERS_PER_TOKEN)
    text = list(_header(snapshot))
    for window, own in groupby(lines, key=lambda line: line.elements[0].window):
        text.append(f"In {titled(snapshot.window(window))}:")
        for is_kept, group in groupby(own, key=kept.__contains__):
            run = list(group)
            text += [line.text for line in run] if is_kept else [_gap(run)]
    if any(map(is_sheet_cell, snapshot.elements)):
        text.append('Empty cells are not listed. Aim at any visible cell with description="cell C7".')
    text += [f"Note: {quoted(note, 300)}" for note in snapshot.omitted]
    return Listing("\n".join(text), tuple(element for line in lines if line in kept for element in line.elements))


def _header(snapshot: Snapshot) -> Iterator[str]:
    yield f"Active: {titled(snapshot.active_window)}"
    others = [it for it in reversed(snapshot.windows) if not it.active and it.kind in ("normal", "dialog")]
    if others:
        described = (titled(it) + (" (minimized)" if it.minimized else "") for it in others[:15])
        yield f"Other windows, top first: {', '.join(described)}"
    if snapshot.url:
        yield f"URL: {quoted(snapshot.url)}"
    if focused := snapshot.focused:
        yield f"Focus: [{focused.id}] {named(focused)}"


def _lines(snapshot: Snapshot, viewport: Viewport) -> Iterator[_Line]:
    following = [*snapshot.elements[1:], None]
    worth_listing = (it for it, then in zip(snapshot.elements, following, strict=False) if _says_something(it, then))
    for (_, row), group in groupby(worth_listing, key=lambda it: (it.window, it.row)):
        if row:
            cells = list(group)
            yield _Line(" | ".join(_entry(cell, viewport) for cell in cells), cells)
        else:
            yield from (_Line(_entry(element, viewport), [element]) for element in group)


def _says_something(element: Element, following: Element | None) -> bool:
    if element.role == "text" and following and following.role in FIELD_ROLES:
        return element.name.strip() != following.caption.strip()
    return bool(element.value) or not is_sheet_cell(element)


def _entry(element: Element, viewport: Viewport) -> str:
    if is_sheet_cell(element):
        return f"[{element.id}] {element.name}={quoted(element.value or '', 80)}"
    words = [f"[{element.id}]"]
    if element.role != "cell":
        words.append("ocr" if element.source == "ocr" else element.role)
    if element.caption:
        words.append(quoted(element.name if element.role == "cell" else element.caption, 300))
    if element.value is not None and (element.value != element.name or element.role in FIELD_ROLES):
        words.append(f"= {quoted(element.value, 1000 if 'focused' in element.states else 300)}")
    words += [state for state in element.states if state not in _UNSAID_STATES]
    if element.confidence < DOUBTFUL_BELOW:
        words.append("doubtful")
    if not element.caption or element.role in PICTURE_ROLES | {"slider"}:
        words.append("at {},{} {}x{}".format(*viewport.box_to_image(element.box)))
    return " ".join(words)


def _within_budget(lines: list[_Line], snapshot: Snapshot, characters: int) -> set[_Line]:
    in_front = {it.id for it in snapshot.windows if it.active or it.kind == "popup"}
    middle_rows: set[_Line] = set()
    for _, table in groupby((line for line in lines if line.elements[0].row), key=lambda it: it.elements[0].section):
        middle_rows.update(list(table)[_FIRST_ROWS:-_LAST_ROWS])

    def expendability(line: _Line) -> tuple[bool, bool, bool, bool]:
        first = line.elements[0]
        return (
            not any("focused" in it.states for it in line.elements),
            first.window not in in_front,
            line in middle_rows or "disabled" in first.states,
            not first.row and first.role not in CONTROL_ROLES | CONTAINER_ROLES | {"alert", "heading"},
        )

    kept: set[_Line] = set()
    for line in sorted(lines, key=expendability):
        characters -= len(line.text) + 1
        if characters < 0 and kept:
            break
        kept.add(line)
    return kept


def _gap(lines: list[_Line]) -> str:
    kinds = Counter("row" if line.elements[0].row else line.elements[0].role for line in lines)
    return f"(left out: {', '.join(f'{count} {kind}' for kind, count in kinds.most_common())})"

"""Tell from shapes alone what each part of a window is. Nothing is read yet, so a plan holds for the same pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PIL import Image

from pilot.core.element import State
from pilot.core.geometry import Box
from pilot.perception.widgets import indicators, lists
from pilot.perception.widgets.panels import Panel, panels_of
from pilot.perception.widgets.parts import Part, Surface
from pilot.perception.widgets.shapes import Grey, part, stretches, without_focus_rings
from pilot.perception.widgets.writing import Piece, around, fills, joined, level, lines_of, typed_in, writing_on

_USUAL_HEIGHT = 10
_WIDEST_ARROW = 36
_TALL = 3.6
"""In heights of a capital: room for more than one line."""


def parts_of(image: Image.Image) -> list[Part]:
    grey = without_focus_rings(np.asarray(image.convert("L")))
    root = _surface(grey, panels_of(grey))
    heights = sorted(piece.box.height for surface in root.family() for piece in surface.pieces)
    unit = max(heights[len(heights) // 3], 7) if heights else _USUAL_HEIGHT
    return _Layout(np.asarray(image), grey, unit).contents(root)


def _surface(grey: Grey, panel: Panel) -> Surface:
    x, y = panel.box[:2]
    holes = [it.box.shifted(-x, -y) for it in panel.children]
    pieces, outlines = writing_on(part(grey, panel.box), panel.shade, holes)
    children = [_surface(grey, it) for it in panel.children]
    return Surface(
        panel.box, panel.shade, [it.shifted(x, y) for it in pieces], [it.shifted(x, y) for it in outlines], children
    )


@dataclass(frozen=True)
class _Layout:
    colours: Grey
    grey: Grey
    unit: int
    """The height of a capital letter."""

    def contents(self, surface: Surface) -> list[Part]:
        parts = self._loose(surface)
        stacks = lists.stacks_of(surface.children)
        headings = {stack[0]: lists.headings_over(stack, surface.children, self.unit) for stack in stacks}
        taken = {it for found in headings.values() for it in found}
        for stack in (it for it in stacks if it[0] not in taken):
            parts += self._stack(stack, headings[stack[0]], surface)
        for bar in surface.outlines:
            parts = lists.with_scrolled_area(parts, bar, surface.box, self.unit)
        for frame in surface.outlines:
            _name_section(parts, frame, self.unit)
        return parts

    def _stack(self, stack: list[Surface], headings: list[Surface], parent: Surface) -> list[Part]:
        if len(stack) == 1 and not headings:
            return self._panel(stack[0], parent)
        frame = around([it.box for it in stack])
        # A banner over a page is no list, though a list may fill a window too.
        is_page = frame.x == 0 and not headings and not lists.are_even(stack)
        if is_page or any(it.children for it in stack):
            return lists.with_rows([found for it in stack for found in self.contents(it)], frame)
        return lists.table_of(stack, headings, self.colours, self.unit)

    def _loose(self, surface: Surface) -> list[Part]:
        """Text, check boxes and radio buttons."""
        parts: list[Part] = []
        for line in lines_of(surface.pieces):
            for piece in line:
                for found in self._split_at_indicators(piece, surface.shade):
                    last = parts[-1] if parts else found
                    near = level(last.box, found.box) and 0 <= found.box.x - last.box.right < 3 * self.unit
                    if near and found.role == "text" and last.role != "text" and not last.lines:
                        last.lines, last.box = found.lines, last.box.union(found.box)
                    else:
                        parts.append(found)
        # A scroll bar's arrow button looks like a ticked box.
        arrows = [it for it in parts if not it.lines and any(map(it.box.grown(3).intersection, surface.outlines))]
        return [it for it in parts if it not in arrows and it.box.height >= 0.55 * self.unit]

    def _split_at_indicators(self, piece: Piece, page: int) -> list[Part]:
        for start in indicators.possible_starts(piece):
            rest = piece.between(start, piece.box.right)
            if rest and (choice := indicators.choice_at_start(rest, self.colours, self.grey, page)):
                role, box, states = choice
                before, after = piece.between(piece.box.x, start), piece.between(box.right, piece.box.right)
                return [
                    *([Part("text", before.box, [before])] if before else []),
                    Part(role, box, states=states),
                    *(self._split_at_indicators(after, page) if after else []),
                ]
        return [Part("text", piece.box, [piece])]

    def _panel(self, surface: Surface, parent: Surface) -> list[Part]:
        box, tall = surface.box, surface.box.height > _TALL * self.unit
        has_widgets = not all(_is_highlight(it, box) for it in surface.children)
        is_group = tall and (bool(surface.outlines) or _is_part_of_page(surface, parent))
        if (
            has_widgets
            or is_group
            or self._is_bar(surface, parent)
            or ((tall or surface.shade == parent.shade) and self._holds_choices(surface))
        ):
            return lists.with_rows(self.contents(surface), box)
        if box.height < self.unit + 2:
            return []
        if self._is_button(surface) and not self._is_like_a_field(surface, parent):
            return [Part("button", box, [joined(it) for it in lines_of(surface.pieces)])]
        lines = [it.shifted(box.x, box.y) for it in typed_in(part(self.grey, box), surface.shade)]
        if tall:
            return self._tall_box(surface, lines)
        return [self._field(surface, parent, lines)]

    def _is_bar(self, surface: Surface, parent: Surface) -> bool:
        """A banner, a menu bar or a status line reaches the window's side, where a field has a border."""
        margin = min(surface.box.x, self.grey.shape[1] - surface.box.right)
        if surface.box.width < self.grey.shape[1] / 2:
            return False
        if surface.box.height > _TALL * self.unit:
            return margin == 0
        return margin == 0 or (margin <= 2 and surface.shade == parent.shade)

    def _is_like_a_field(self, surface: Surface, parent: Surface) -> bool:
        """A field with centred text has the shade and the height of the other fields."""
        twins = [it for it in parent.children if (it.shade, it.box.height) == (surface.shade, surface.box.height)]
        return surface.shade != parent.shade and sum(not self._is_button(it) for it in twins) > len(twins) / 2

    def _holds_choices(self, surface: Surface) -> bool:
        return any(it.role != "text" for it in self._loose(surface))

    def _is_button(self, surface: Surface) -> bool:
        if not surface.pieces or surface.children or any(len(it) > 1 for it in lines_of(surface.pieces)):
            return False
        box, text = surface.box, around([it.box for it in surface.pieces])
        left, right, bevel = text.x - box.x, box.right - text.right, indicators.bevel_of(self.grey, box)
        centred = abs(left - right) <= 4 and abs(text.center.y - box.center.y) <= 0.5 * self.unit
        roomy = min(left, right) >= max(5, 0.45 * self.unit)
        return centred and (bevel > 20 or (roomy and (bevel > -20 or box.height >= 2 * self.unit)))

    def _field(self, surface: Surface, parent: Surface, lines: list[Piece]) -> Part:
        box = surface.box
        outline = next((it for it in parent.outlines if it.encloses(box)), box)
        beyond = Box(box.right, box.y, min(outline.right - box.right, _WIDEST_ARROW), box.height)
        role = "combobox" if indicators.has_drop_arrow(part(self.grey, beyond)) else "textbox"
        end = Box(box.right - box.height - 4, box.y, box.height + 4, box.height)
        if lines and lines[0].box.right > end.x > box.x and indicators.has_drop_arrow(part(self.grey, end)):
            role, box = "combobox", box._replace(width=lines[0].word_starts()[-1] - box.x - 1)
            lines = [it for line in lines if (it := line.between(box.x, box.right))]
        if len(lines) == 1 and _is_masked(lines[0], self.unit):
            return Part("password", box, stands_out=True)
        states: tuple[State, ...] = ("truncated",) if any(fills(it.box, box) for it in lines) else ()
        return Part(role, box, lines, states=states, stands_out=surface.shade != parent.shade)

    def _tall_box(self, surface: Surface, lines: list[Piece]) -> list[Part]:
        """A few plain lines in a box may be a short list or a text, and pixels cannot tell which."""
        as_list = lists.table_of([surface], [], self.colours, self.unit) if lines and surface.pieces else []
        if len(lines) > lists.FEW_LINES:
            return as_list
        return [Part("textbox", surface.box, lines, states=("multiline",), stands_out=True), *as_list]


def _is_highlight(surface: Surface, field: Box) -> bool:
    """Selected text fills its highlight, where a button or a field leaves a margin."""
    if surface.children or surface.box.x - field.x > 12:
        return False
    if not surface.pieces:
        return bool(surface.outlines)
    return surface.box.width - around([it.box for it in surface.pieces]).width <= 7


def _is_masked(line: Piece, unit: int) -> bool:
    """Four or more copies of one small mark."""
    marks = [line.ink[:, left:right] for left, right in stretches((line.ink > line.ink.max() // 2).any(axis=0))]
    return len(marks) >= 4 and line.box.height <= 0.7 * unit and len({it.tobytes() for it in marks}) == 1


def _is_part_of_page(surface: Surface, parent: Surface) -> bool:
    """Fields that touch each other fence off the labels beside them."""
    beside = Box(surface.box.right, surface.box.y, 5, surface.box.height)
    return surface.shade == parent.shade and sum(bool(beside.intersection(it.box)) for it in parent.children) >= 2


def _name_section(parts: list[Part], frame: Box, unit: int) -> None:
    """A frame's caption interrupts its top line, or stands just above it."""
    inside = [it for it in parts if frame.encloses(it.box)]
    if len(inside) < 2 or any(it.role in ("list", "textbox") and it.box.grown(8).encloses(frame) for it in inside):
        return
    for caption in parts:
        box = caption.box
        on_top = box.y - 2 <= frame.y <= box.bottom + unit and -2 <= box.x - frame.x <= 3 * unit
        if caption.role == "text" and on_top and (frame.y < box.bottom or all(it.box.y > frame.y + 2 for it in inside)):
            caption.heads_section = True
            for it in inside:
                it.section = it.section or caption
            return

"""Tell from shapes alone what each part of a window is. Nothing is read yet, so a plan holds for the same pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from PIL import Image

from pilot.core.element import State
from pilot.core.geometry import Box
from pilot.perception.widgets import indicators, lists
from pilot.perception.widgets.parts import Part, Surface
from pilot.perception.widgets.panels import Panel, panels_of
from pilot.perception.widgets.shapes import Grey, part, without_focus_rings
from pilot.perception.widgets.writing import Piece, around, joined, level, lines_of, typed_in, writing_on

_USUAL_HEIGHT = 10
_WIDEST_ARROW = 36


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
            if headings[stack[0]] or (len(stack) > 1 and not any(it.children for it in stack)):
                parts += lists.table_of(stack, headings[stack[0]], self.colours, self.unit)
            else:
                parts += [found for it in stack for found in self._panel(it, surface)]
        for bar in surface.outlines:
            parts = lists.with_scrolled_area(parts, bar, surface.box, self.unit)
        for frame in surface.outlines:
            _name_section(parts, frame, self.unit)
        return parts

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
        box, tall = surface.box, surface.box.height > 3.6 * self.unit
        has_widgets = not all(_is_highlight(it, box) for it in surface.children)
        is_group = tall and (bool(surface.outlines) or _is_part_of_page(surface, parent))
        if has_widgets or is_group or ((tall or surface.shade == parent.shade) and self._holds_choices(surface)):
            return lists.with_rows(self.contents(surface), box)
        if box.height < self.unit + 2:
            return []
        if self._is_button(surface):
            return [Part("button", box, [joined(it) for it in lines_of(surface.pieces)])]
        lines = [it.shifted(box.x, box.y) for it in typed_in(part(self.grey, box), surface.shade)]
        if tall:
            return self._tall_box(surface, lines)
        return [self._field(surface, parent, lines)]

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
        full = any(it.box.x - box.x < self.unit > box.right - it.box.right + 0.3 * self.unit for it in lines)
        states: tuple[State, ...] = ("truncated",) if full else ()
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

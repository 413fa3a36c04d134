"""How a text document looks."""

from __future__ import annotations

from typing import Annotated, Any

from pilot.bridges.helper.methods import (
    Alignment,
    Facts,
    Limits,
    Name,
    Points,
    color_of,
    edits,
    given,
    named,
    require_some,
)
from pilot.bridges.helper.office.bindings import Uno, struct
from pilot.bridges.helper.office.documents import Document, set_all
from pilot.bridges.helper.office.looks import PARAGRAPH_ALIGNMENTS, font_properties
from pilot.bridges.helper.writer.reading import PROPORTIONAL
from pilot.bridges.helper.writer.text import Paragraphs, chosen

# The office's own figures for an automatic offset, and for the size in percent.
_RAISED, _SMALL = 14_000, 58


@edits
def writer_set_font(
    doc: Document,
    font_name: Name | None = None,
    size: Points | None = None,
    bold: bool | None = None,
    italic: bool | None = None,
    underline: bool | None = None,
    strikethrough: bool | None = None,
    paragraphs: Paragraphs = None,
    find: Name | None = None,
) -> Facts:
    looks = font_properties(font_name, size, None, bold, italic, underline, strikethrough)
    return _apply(require_some(looks), chosen(doc, paragraphs, find))


@edits
def writer_set_color(
    doc: Document,
    color: Name | None = None,
    highlight: Name | None = None,
    paragraphs: Paragraphs = None,
    find: Name | None = None,
) -> Facts:
    looks = font_properties(color=color) | given(CharBackColor=highlight and color_of(highlight))
    return _apply(require_some(looks), chosen(doc, paragraphs, find))


@edits
def writer_set_subscript(doc: Document, find: Name, within: Name | None = None, paragraphs: Paragraphs = None) -> Facts:
    """As in find="2", within="H2O"."""
    return _apply({"CharEscapement": -_RAISED, "CharEscapementHeight": _SMALL}, chosen(doc, paragraphs, find, within))


@edits
def writer_set_superscript(
    doc: Document, find: Name, within: Name | None = None, paragraphs: Paragraphs = None
) -> Facts:
    return _apply({"CharEscapement": _RAISED, "CharEscapementHeight": _SMALL}, chosen(doc, paragraphs, find, within))


@edits
def writer_set_line_spacing(
    doc: Document, spacing: Annotated[float, Limits(ge=0.5, le=10)], paragraphs: Paragraphs = None
) -> Facts:
    """2 is double."""
    lines = struct("style.LineSpacing", Mode=PROPORTIONAL, Height=round(spacing * 100))
    return _apply({"ParaLineSpacing": lines}, chosen(doc, paragraphs, None))


@edits
def writer_set_paragraph_alignment(
    doc: Document, alignment: Alignment, paragraphs: Paragraphs = None, find: Name | None = None
) -> Facts:
    return _apply({"ParaAdjust": PARAGRAPH_ALIGNMENTS[alignment]}, chosen(doc, paragraphs, find))


@edits
def writer_set_style(doc: Document, style: Name, paragraphs: Paragraphs = None, find: Name | None = None) -> Facts:
    """A paragraph style, such as Heading 1."""
    return _apply({"ParaStyleName": style_named(doc, style)}, chosen(doc, paragraphs, find))


def style_named(doc: Document, name: str) -> str:
    names = doc.model.StyleFamilies.getByName("ParagraphStyles").getElementNames()
    return named(name, [(it, str(it)) for it in names], "paragraph style")


def _apply(properties: dict[str, Any], places: list[Uno]) -> Facts:
    for place in places:
        set_all(place, properties)
    return {"places": len(places)}

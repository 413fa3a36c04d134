"""What a text document holds."""

from __future__ import annotations

import itertools
import re

from pilot.bridges.helper.methods import Facts, Listing, given, reads
from pilot.bridges.helper.office.bindings import Uno, in_centimetres, members, parts
from pilot.bridges.helper.office.documents import Document
from pilot.bridges.helper.office.looks import PARAGRAPH_ALIGNMENTS, font_of
from pilot.bridges.helper.writer.text import Paragraphs, body_of, numbered, page_styles, tables_of

_ALIGNMENT_NAMES = {code: name for name, code in PARAGRAPH_ALIGNMENTS.items()}
PROPORTIONAL = 0


@reads
def writer_get_text(doc: Document) -> Listing:
    """The paragraphs outside tables, by their numbers."""
    counts = {"tables": len(tables_of(doc)), "images": doc.model.GraphicObjects.Count}
    return Listing([it.getString() for it in body_of(doc)], {"document": doc.title, **counts})


@reads
def writer_get_formatting(doc: Document, paragraphs: Paragraphs = None) -> Listing:
    """Each paragraph's style, alignment and spacing, and the font of each run of its text."""
    return Listing([_formatting(it) for it in (body_of(doc) if paragraphs is None else numbered(doc, paragraphs))])


@reads
def writer_get_styles(doc: Document) -> Facts:
    """The names of the paragraph styles."""
    styles = members(doc.model.StyleFamilies.getByName("ParagraphStyles"))
    return {
        "in_use": [it.Name for it in styles if it.isInUse()],
        "others": [it.Name for it in styles if not it.isInUse()],
    }


@reads
def writer_get_tables(doc: Document) -> Listing:
    """Each table's rows, by the table's number."""
    return Listing([_rows_of(it) for it in tables_of(doc)])


@reads
def writer_get_images(doc: Document) -> Listing:
    return Listing([
        {"name": it.Name, "width": in_centimetres(it.Width), "height": in_centimetres(it.Height)}
        for it in members(doc.model.GraphicObjects)
    ])  # fmt: skip


@reads
def writer_get_headers_and_footers(doc: Document) -> Listing:
    return Listing([
        {
            "page_style": it.Name,
            "header": it.HeaderText.getString() if it.HeaderIsOn else None,
            "footer": it.FooterText.getString() if it.FooterIsOn else None,
        }
        for it in page_styles(doc)
    ])  # fmt: skip


def _formatting(paragraph: Uno) -> Facts:
    spacing = paragraph.ParaLineSpacing
    return given(
        style=paragraph.ParaStyleName,
        alignment=_ALIGNMENT_NAMES.get(paragraph.ParaAdjust),
        line_spacing=spacing.Height / 100 if spacing.Mode == PROPORTIONAL else None,
        starts_page=paragraph.BreakType.value == "PAGE_BEFORE" or None,
        runs=[
            {"text": text, **font_of(it), **given(subscript=it.CharEscapement < 0 or None)}
            for it in parts(paragraph)
            if (text := it.getString())
        ],
    )


def _rows_of(table: Uno) -> list[list[str]]:
    """By the cells' names, such as B3, since a table with merged cells is no grid."""
    rows = itertools.groupby(table.getCellNames(), lambda name: re.findall(r"\d+", name)[0])
    return [[table.getCellByName(name).getString() for name in names] for _, names in rows]

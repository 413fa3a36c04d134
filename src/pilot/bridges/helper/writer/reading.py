"""What a text document holds."""

from __future__ import annotations

import itertools
import re
import string

from pilot.bridges.helper.methods import Facts, Listing, given, reads
from pilot.bridges.helper.office.bindings import Uno, in_centimetres, members
from pilot.bridges.helper.office.documents import Document
from pilot.bridges.helper.office.looks import PARAGRAPH_ALIGNMENTS, font_of
from pilot.bridges.helper.writer.revisions import Revisions
from pilot.bridges.helper.writer.text import Paragraphs, body_of, numbered, page_styles, tables_of

_ALIGNMENT_NAMES = {code: name for name, code in PARAGRAPH_ALIGNMENTS.items()}
_COLUMN_NAMES = string.ascii_uppercase + string.ascii_lowercase
PROPORTIONAL = 0


@reads
def writer_get_text(doc: Document) -> Listing:
    """The paragraphs outside tables, by their numbers. Text that is deleted as a tracked change is left out."""
    revisions = Revisions(doc)
    counts = {"tables": len(tables_of(doc)), "images": doc.model.GraphicObjects.Count}
    tracking = given(has_tracked_changes=revisions.exist or None, tracks_changes=doc.model.RecordChanges or None)
    return Listing([revisions.text_of(it) for it in body_of(doc)], {"document": doc.title, **counts, **tracking})


@reads
def writer_get_formatting(doc: Document, paragraphs: Paragraphs = None) -> Listing:
    """Each paragraph's style, alignment and spacing, and the font of each run of its text."""
    body, revisions = body_of(doc), Revisions(doc)
    numbers = {it: number for number, it in enumerate(body, start=1)}
    wanted = body if paragraphs is None else numbered(doc, paragraphs)
    return Listing([{"paragraph": numbers[it], **_formatting(it, revisions)} for it in wanted])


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
    """Each table's rows, by the table's number. A row that merged cells leave a gap in gives its cells by name."""
    revisions = Revisions(doc)
    return Listing([_rows_of(it, revisions) for it in tables_of(doc)])


@reads
def writer_get_images(doc: Document) -> Listing:
    return Listing([
        {"name": it.Name, "width": in_centimetres(it.Width), "height": in_centimetres(it.Height)}
        for it in members(doc.model.GraphicObjects)
    ])  # fmt: skip


@reads
def writer_get_headers_and_footers(doc: Document) -> Listing:
    revisions = Revisions(doc)
    return Listing([
        {
            "page_style": it.Name,
            "header": revisions.text_in(it.HeaderText) if it.HeaderIsOn else None,
            "footer": revisions.text_in(it.FooterText) if it.FooterIsOn else None,
        }
        for it in page_styles(doc)
    ])  # fmt: skip


def _formatting(paragraph: Uno, revisions: Revisions) -> Facts:
    spacing = paragraph.ParaLineSpacing
    return given(
        style=paragraph.ParaStyleName,
        alignment=_ALIGNMENT_NAMES.get(paragraph.ParaAdjust),
        line_spacing=spacing.Height / 100 if spacing.Mode == PROPORTIONAL else None,
        starts_page=paragraph.BreakType.value == "PAGE_BEFORE" or None,
        runs=[
            {"text": text, **font_of(it), **given(subscript=it.CharEscapement < 0 or None)}
            for it in revisions.runs_of(paragraph)
            if (text := it.getString())
        ],
    )


def _rows_of(table: Uno, revisions: Revisions) -> list[list[str] | dict[str, str]]:
    """By the cells' names, such as B3, since a table with merged cells is no grid."""
    rows: list[list[str] | dict[str, str]] = []
    for number, names in itertools.groupby(table.getCellNames(), lambda name: re.findall(r"\d+", name)[0]):
        row = {name: revisions.text_in(table.getCellByName(name)) for name in names}
        has_no_gap = all(name == letter + number for name, letter in zip(row, _COLUMN_NAMES, strict=False))
        rows.append(list(row.values()) if has_no_gap else row)
    return rows

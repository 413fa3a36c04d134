"""Paragraphs and stretches of text, from their numbers and their words."""

from __future__ import annotations

from typing import Annotated

from pilot.bridges.helper.methods import Limits, Ordinal, Refusal, index_of, quote
from pilot.bridges.helper.office.bindings import Uno, members, parts
from pilot.bridges.helper.office.documents import Document
from pilot.bridges.helper.writer.revisions import Revisions, is_table, paragraphs_in

Paragraphs = Ordinal | Annotated[list[Ordinal], Limits(min_length=1)] | None

_PARAGRAPH_BREAK = 0


def body_of(doc: Document) -> list[Uno]:
    """The paragraphs that have numbers: those outside tables."""
    return [it for it in parts(doc.model.Text) if not is_table(it)]


def tables_of(doc: Document) -> list[Uno]:
    return [it for it in parts(doc.model.Text) if is_table(it)]


def numbered(doc: Document, numbers: int | list[int]) -> list[Uno]:
    body = body_of(doc)
    wanted = dict.fromkeys([numbers] if isinstance(numbers, int) else numbers)
    return [body[index_of(it, len(body), "paragraph")] for it in wanted]


def spanning(part: Uno) -> Uno:
    return part.getText().createTextCursorByRange(part)


def chosen(doc: Document, paragraphs: Paragraphs, find: str | None, within: str | None = None) -> list[Uno]:
    """Each occurrence of `find`, or else whole paragraphs. With neither, all of the body and its tables."""
    if find is None:
        whole = paragraphs_in(doc.model.Text) if paragraphs is None else numbered(doc, paragraphs)
        return [spanning(it) for it in whole]
    before, inside, after = (within or find).partition(find)
    if not inside:
        raise Refusal(f"{quote(find)} is not a part of {quote(within)}.")
    search = doc.model.createSearchDescriptor()
    search.SearchCaseSensitive = search.SearchRegularExpression = True
    search.SearchString = f"(?<={_literal(before)}){_literal(find)}(?={_literal(after)})"
    found = list(filter(Revisions(doc).is_kept, members(doc.model.findAll(search))))
    if paragraphs is not None:
        allowed = numbered(doc, paragraphs)
        found = [it for it in found if it.TextParagraph in allowed]
    if not found:
        raise Refusal(f"{quote(within or find)} is not in {'those paragraphs' if paragraphs else 'the document'}.")
    return found


def neighbours(doc: Document, paragraph: Uno) -> tuple[Uno | None, Uno | None]:
    """The paragraph or table before it, and the one after."""
    body = [None, *parts(doc.model.Text), None]
    at = body.index(paragraph)
    return body[at - 1], body[at + 1]


def new_paragraph(doc: Document, after: int | None) -> Uno:
    """A cursor in an empty paragraph, in the style that Enter would give it. By default it ends the document."""
    text = doc.model.Text
    if after == 0:
        cursor = text.createTextCursorByRange(body_of(doc)[0].getStart())
        text.insertControlCharacter(cursor, _PARAGRAPH_BREAK, False)
        cursor.gotoPreviousParagraph(False)
        return cursor
    last = body_of(doc)[-1] if after is None else numbered(doc, after)[0]
    cursor = text.createTextCursorByRange(last.getEnd())
    if after is not None or last.getString() or any(it.TextPortionType != "Text" for it in parts(last)):
        style = doc.model.StyleFamilies.getByName("ParagraphStyles").getByName(last.ParaStyleName)
        text.insertControlCharacter(cursor, _PARAGRAPH_BREAK, False)
        if style.FollowStyle not in ("", style.Name):
            cursor.ParaStyleName = style.FollowStyle
    return cursor


def page_styles(doc: Document) -> list[Uno]:
    return [it for it in members(doc.model.StyleFamilies.getByName("PageStyles")) if it.isInUse()]


def _literal(text: str) -> str:
    return "".join(f"\\x{{{ord(it):x}}}" for it in text)

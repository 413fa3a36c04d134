"""Slides and shapes, from their numbers and names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from pilot.bridges.helper.methods import Name, Ordinal, Refusal, index_of, quote
from pilot.bridges.helper.office.bindings import Uno, members, struct
from pilot.bridges.helper.office.documents import Document

ShapeName = Ordinal | Name

_ROLES = {"TitleText": "title", "Outliner": "body", "Subtitle": "body", "GraphicObject": "image", "Custom": "shape"}


def slide_of(doc: Document, number: int) -> Uno:
    """A slide that is edited is also shown."""
    slides = doc.model.DrawPages
    slide = slides.getByIndex(index_of(number, slides.Count, "slide"))
    if doc.is_being_edited:
        doc.view.setCurrentPage(slide)
    return slide


def role_of(shape: Uno) -> str:
    kind: str = shape.ShapeType.rpartition(".")[2].removesuffix("Shape")
    return _ROLES.get(kind, kind.lower())


def numbered(container: Uno, prefix: str = "") -> Iterator[tuple[int | str, Uno]]:
    """Each group is followed by its members, which have numbers like "2.1"."""
    for number, shape in enumerate(members(container), start=1):
        yield f"{prefix}{number}" if prefix else number, shape
        if role_of(shape) == "group":
            yield from numbered(shape, f"{prefix}{number}.")


def box_of(shape: Uno) -> Uno:
    """A turned shape's own position and size are those of a corner and of sides that now lie elsewhere."""
    if getattr(shape, "RotateAngle", 0):
        return shape.BoundRect
    place, size = shape.Position, shape.Size
    return struct("awt.Rectangle", X=place.X, Y=place.Y, Width=size.Width, Height=size.Height)


def shape_of(slide: Uno, wanted: int | str) -> Uno:
    shapes = list(numbered(slide))
    found = (
        [it for number, it in shapes if str(number) == str(wanted)]
        or [it for _, it in shapes if it.Name == wanted]
        or [it for _, it in shapes if role_of(it) == str(wanted).lower()]
    )
    if len(found) != 1:
        there = ", ".join(f"{number} ({role_of(it)} {quote(it.Name)})" for number, it in shapes) or "none"
        problem = f"{len(found)} shapes fit" if found else "There is no shape"
        raise Refusal(f"{problem} {quote(wanted)} on slide {slide.Number}. The shapes are: {there}.")
    return found[0]


def cells_of(table: Uno) -> list[list[Uno]]:
    grid = table.Model
    return [[grid.getCellByPosition(x, y) for x in range(grid.ColumnCount)] for y in range(grid.RowCount)]


def texts_of(shape: Uno) -> list[Uno]:
    """What holds its text: itself, its cells or its members. An empty placeholder's prompt is no text."""
    role = role_of(shape)
    if role == "table":
        return [cell for row in cells_of(shape) for cell in row]
    if role == "group":
        return [text for it in members(shape) for text in texts_of(it)]
    return [shape] if hasattr(shape, "getString") and not is_empty_placeholder(shape) else []


def is_empty_placeholder(shape: Uno) -> bool:
    return bool(getattr(shape, "IsEmptyPresentationObject", False))


def notes_of(slide: Uno) -> Uno | None:
    return next((it for it in members(slide.getNotesPage()) if role_of(it) == "notes"), None)


@contextmanager
def added(doc: Document, shape: Uno) -> Iterator[Uno]:
    """Impress records no insertion, and none can be redone: a later step would refer to what the undo destroyed."""
    # During an undo, the page's own `remove` corrupts the memory of LibreOffice 7.4.
    doc.on_undo(shape.dispose)
    with doc.unrecorded():
        yield shape

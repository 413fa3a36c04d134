"""The shapes on a slide, and their text."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Literal

from pilot.bridges.helper.impress import text as texts
from pilot.bridges.helper.impress.finding import (
    ShapeName,
    added,
    box_of,
    cells_of,
    role_of,
    shape_of,
    slide_of,
    texts_of,
)
from pilot.bridges.helper.methods import (
    Alignment,
    Facts,
    Length,
    Limits,
    Name,
    Ordinal,
    Points,
    Refusal,
    TextRows,
    color_of,
    edits,
    given,
    index_of,
    quote,
    require_some,
)
from pilot.bridges.helper.office.bindings import Uno, enum, hundredths, members, parts, struct
from pilot.bridges.helper.office.documents import Document, set_all
from pilot.bridges.helper.office.looks import (
    PARAGRAPH_ALIGNMENTS,
    font_properties,
    grid_width,
    lines_of,
    picture_of,
    picture_size,
)

Offset = Annotated[float, Limits(ge=-600, le=600)]

# A color of the theme would go before the one that is set.
_NO_THEME = -1
# These take a text, which is then not shown or not saved.
_WORDLESS = ("ole2", "chart", "image", "media")
_MARGIN = 2_000
_ROW_HEIGHT = 1_000


@edits
def impress_write_text(doc: Document, slide: Ordinal, shape: ShapeName, text: str) -> None:
    """Replace a shape's text."""
    target = shape_of(slide_of(doc, slide), shape)
    if not hasattr(target, "setString") or role_of(target) in _WORDLESS:
        raise Refusal(f"Shape {quote(shape)} ({role_of(target)}) has no text of its own. See impress_get_slide_info.")
    texts.write(doc, target, text)


@edits
def impress_find_and_replace(doc: Document, find: Name, replacement: str) -> Facts:
    """On every slide, matching case. Notes are left as they are."""
    count = 0
    shapes = (shape for page in members(doc.model.DrawPages) for shape in members(page))
    for text in (it for shape in shapes for it in texts_of(shape) if find in it.getString()):
        texts.keep_for_undo(doc, text)
        count += sum(_replace(it, find, replacement) for it in reversed(list(parts(text))))
    if not count:
        raise Refusal(f"{quote(find)} is on no slide.")
    return {"replaced": count}


@edits
def impress_set_style(
    doc: Document,
    slide: Ordinal,
    shape: ShapeName,
    font_name: Name | None = None,
    size: Points | None = None,
    color: Name | None = None,
    bold: bool | None = None,
    italic: bool | None = None,
    underline: bool | None = None,
    alignment: Alignment | None = None,
    fill_color: Name | None = None,
) -> None:
    """Of all of a shape's text. `fill_color` is of the shape itself."""
    target = shape_of(slide_of(doc, slide), shape)
    looks = font_properties(font_name, size, color, bold, italic, underline)
    looks |= given(ParaAdjust=alignment and PARAGRAPH_ALIGNMENTS[alignment], CharColorTheme=color and _NO_THEME)
    require_some(looks | given(fill_color=fill_color))
    if looks and not any(it.getString() for it in texts_of(target)):
        raise Refusal(f"Shape {quote(shape)} has no text.")
    for text in texts_of(target) if looks else ():
        texts.keep_for_undo(doc, text)
        cursor = text.createTextCursor()
        cursor.gotoStart(False)
        cursor.gotoEnd(True)
        set_all(cursor, looks)
    if fill_color:
        if not hasattr(target, "FillStyle"):
            raise Refusal(f"Shape {quote(shape)} ({role_of(target)}) has no fill of its own.")
        # Another kind of fill is thrown away as this one is set.
        if (kind := target.FillStyle.value.title()) in ("Gradient", "Hatch", "Bitmap"):
            doc.on_undo(partial(set_all, target, {f"Fill{kind}": target.getPropertyValue(f"Fill{kind}")}), lambda: None)
        doc.set_undoably(
            target,
            FillStyle=enum("drawing.FillStyle", "SOLID"),
            FillColor=color_of(fill_color),
            FillColorTheme=_NO_THEME,
        )


@edits
def impress_add_shape(
    doc: Document,
    slide: Ordinal,
    kind: Literal["text", "rectangle", "ellipse", "line"],
    left: Offset,
    top: Offset,
    width: Annotated[float, Limits(ge=0, le=600)],
    height: Annotated[float, Limits(ge=0, le=600)],
    text: str | None = None,
) -> Facts:
    size = struct("awt.Size", Width=hundredths(width), Height=hundredths(height))
    with _new_shape(doc, slide_of(doc, slide), kind.title(), size, left, top) as shape:
        if text:
            texts.write(doc, shape, text)
    return {"shape": shape.ZOrder + 1}


@edits
def impress_insert_image(
    doc: Document,
    slide: Ordinal,
    image_path: Name,
    left: Offset | None = None,
    top: Offset | None = None,
    width: Length | None = None,
    height: Length | None = None,
) -> Facts:
    """By default in the middle."""
    page, picture = slide_of(doc, slide), picture_of(doc.office, image_path)
    size = picture_size(picture, width, height, (page.Width, page.Height))
    with _new_shape(doc, page, "GraphicObject", size, left, top) as shape:
        shape.Graphic = picture
    return {"shape": shape.ZOrder + 1}


@edits
def impress_insert_table(
    doc: Document,
    slide: Ordinal,
    values: TextRows,
    left: Offset | None = None,
    top: Offset | None = None,
    width: Length | None = None,
) -> Facts:
    """`values` is a list of rows."""
    page, columns = slide_of(doc, slide), grid_width(values)
    across = hundredths(width) if width else page.Width - 2 * _MARGIN
    size = struct("awt.Size", Width=across, Height=len(values) * _ROW_HEIGHT)
    with _new_shape(doc, page, "Table", size, left, top) as shape:
        for lines, count in ((shape.Model.Rows, len(values)), (shape.Model.Columns, columns)):
            lines.insertByIndex(1, count - 1)
        shape.Size = size
        for cells, row in zip(cells_of(shape), values, strict=True):
            for cell, text in zip(cells, row, strict=True):
                cell.setString("\n".join(lines_of(text)))
    return {"shape": shape.ZOrder + 1}


@edits
def impress_set_table_cell(
    doc: Document, slide: Ordinal, row: Ordinal, column: Ordinal, text: str, shape: ShapeName = "table"
) -> None:
    table = shape_of(slide_of(doc, slide), shape)
    if role_of(table) != "table":
        raise Refusal(f"Shape {quote(shape)} is not a table.")
    grid = table.Model
    place = index_of(column, grid.ColumnCount, "column"), index_of(row, grid.RowCount, "row")
    if (cell := grid.getCellByPosition(*place)).isMerged():
        raise Refusal(f"Row {row}, column {column} is hidden in merged cells. Write to their first.")
    texts.write(doc, cell, text)


@edits
def impress_move_shape(
    doc: Document, slide: Ordinal, shape: ShapeName, left: Offset | None = None, top: Offset | None = None
) -> None:
    sides = require_some(given(X=left, Y=top))
    _move(doc, shape_of(slide_of(doc, slide), shape), {name: hundredths(it) for name, it in sides.items()})


@edits
def impress_resize_shape(
    doc: Document, slide: Ordinal, shape: ShapeName, width: Length | None = None, height: Length | None = None
) -> None:
    sides = require_some(given(Width=width, Height=height))
    _reshape(doc, shape_of(slide_of(doc, slide), shape), "Size", {name: hundredths(it) for name, it in sides.items()})


@edits
def impress_align_shape(
    doc: Document,
    slide: Ordinal,
    shape: ShapeName,
    alignment: Literal["left", "center", "right", "top", "middle", "bottom"],
) -> None:
    """To the slide."""
    page = slide_of(doc, slide)
    target = shape_of(page, shape)
    box = box_of(target)
    across, down = page.Width - box.Width, page.Height - box.Height
    places = {
        "left": {"X": 0}, "center": {"X": across // 2}, "right": {"X": across},
        "top": {"Y": 0}, "middle": {"Y": down // 2}, "bottom": {"Y": down},
    }  # fmt: skip
    _move(doc, target, places[alignment])


@edits
def impress_delete_shape(doc: Document, slide: Ordinal, shape: ShapeName) -> None:
    page = slide_of(doc, slide)
    if (target := shape_of(page, shape)) not in members(page):
        raise Refusal(f"Shape {quote(shape)} is in a group, and deleting it from there could not be undone.")
    page.remove(target)


@contextmanager
def _new_shape(doc: Document, page: Uno, kind: str, size: Uno, left: float | None, top: float | None) -> Iterator[Uno]:
    with added(doc, doc.create(f"drawing.{kind}Shape")) as shape:
        page.add(shape)
        shape.Size = size
        yield shape
        shape.Position = struct(
            "awt.Point",
            X=(page.Width - size.Width) // 2 if left is None else hundredths(left),
            Y=(page.Height - size.Height) // 2 if top is None else hundredths(top),
        )


def _move(doc: Document, shape: Uno, sides: dict[str, int]) -> None:
    place, box = shape.Position, box_of(shape)
    _reshape(doc, shape, "Position", {it: to + getattr(place, it) - getattr(box, it) for it, to in sides.items()})


def _reshape(doc: Document, shape: Uno, part: str, changes: dict[str, int]) -> None:
    old, new = getattr(shape, part), getattr(shape, part)
    for name, value in changes.items():
        setattr(new, name, value)
    # Or the layout would put a placeholder back.
    if getattr(shape, "IsPlaceholderDependent", False):
        doc.set_undoably(shape, IsPlaceholderDependent=False)
    doc.on_undo(lambda: setattr(shape, part, old), lambda: setattr(shape, part, new))
    setattr(shape, part, new)


def _replace(paragraph: Uno, find: str, replacement: str) -> int:
    """From the end, so that the places stay right."""
    text = "".join("\0" if it.TextPortionType == "TextField" else it.getString() for it in parts(paragraph))
    pieces = text.split(find)
    for count in reversed(range(1, len(pieces))):
        texts.span(paragraph, find.join(pieces[:count]), find).setString("\n".join(lines_of(replacement)))
    return len(pieces) - 1

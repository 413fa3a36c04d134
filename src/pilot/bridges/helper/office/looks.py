"""The properties of text, and the pictures, that all kinds of document have in common."""

from __future__ import annotations

from typing import Any

from pilot.bridges.helper.methods import Facts, Refusal, color_of, given, quote
from pilot.bridges.helper.office.bindings import Uno, enum, hundredths, options, struct
from pilot.bridges.helper.office.connection import Office

PARAGRAPH_ALIGNMENTS = {"left": 0, "right": 1, "justify": 2, "center": 3}
_REGULAR, _BOLD = 100.0, 150.0
_AUTOMATIC = -1
_PIXEL = 2540 / 96
_MOST_COLUMNS = 63


def font_properties(
    font_name: str | None = None,
    size: float | None = None,
    color: str | None = None,
    bold: bool | None = None,
    italic: bool | None = None,
    underline: bool | None = None,
    strikethrough: bool | None = None,
) -> dict[str, Any]:
    by_script = given(
        CharFontName=font_name,
        CharHeight=size,
        CharWeight=None if bold is None else _BOLD if bold else _REGULAR,
        CharPosture=None if italic is None else enum("awt.FontSlant", "ITALIC" if italic else "NONE"),
    )
    return {name + script: it for name, it in by_script.items() for script in ("", "Asian", "Complex")} | given(
        CharColor=None if color is None else color_of(color),
        CharUnderline=None if underline is None else int(underline),
        CharStrikeout=None if strikethrough is None else int(strikethrough),
    )


def font_of(text: Uno) -> Facts:
    return given(
        font_name=text.CharFontName,
        size=round(text.CharHeight, 1),
        color=None if text.CharColor == _AUTOMATIC else f"#{text.CharColor & 0xFFFFFF:06X}",
        bold=text.CharWeight > _REGULAR or None,
        italic=text.CharPosture.value == "ITALIC" or None,
        underline=bool(text.CharUnderline) or None,
    )


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def picture_of(office: Office, path: str) -> Uno:
    """In memory, so that the document holds the picture and no link to it."""
    file = office.existing(path)
    picture = office.service("graphic.GraphicProvider").queryGraphic(options(URL=file.as_uri()))
    if picture is None:
        raise Refusal(f"{quote(file)} is not a picture that LibreOffice can read.")
    return picture


def picture_size(picture: Uno, width: float | None, height: float | None, room: tuple[int, int]) -> Uno:
    """A side that is not given keeps the proportions. With neither, the picture shrinks to fit its `room`."""
    own, pixels = picture.Size100thMM, picture.SizePixel
    across, down = (own.Width, own.Height) if own.Width else (pixels.Width * _PIXEL, pixels.Height * _PIXEL)
    scales = [hundredths(wanted) / side for wanted, side in ((width, across), (height, down)) if wanted]
    scales = scales or [min(1, room[0] / across, room[1] / down)]
    return struct("awt.Size", Width=round(across * scales[0]), Height=round(down * scales[-1]))


def grid_width(rows: list[list[str]]) -> int:
    width = len(rows[0])
    if not 1 <= width <= _MOST_COLUMNS or any(len(row) != width for row in rows):
        raise Refusal(f"Give each row the same number of values, from 1 to {_MOST_COLUMNS}.")
    return width

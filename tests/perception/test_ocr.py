import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pilot.core.geometry import Box
from pilot.perception.ocr import TextReader

TEXT = "Delete invoice 4711"
WHOLE = Box(0, 0, 700, 140)


def picture(page="white", fill="white", ink="black", size=14, padding=6, underline=False):
    image = Image.new("RGB", WHOLE[2:], page)
    pen, font = ImageDraw.Draw(image), ImageFont.truetype("DejaVuSans.ttf", size)
    box = Box.from_corners(*pen.textbbox((40, 40), TEXT, font))
    pen.rectangle(box.grown(padding).corners, fill=fill)
    pen.text((40, 40), TEXT, ink, font)
    if underline:
        pen.line((box.x, box.bottom + 1, box.right, box.bottom + 1), ink)
    return image, box


@pytest.mark.parametrize(
    "look",
    [
        {},
        {"page": "#202124", "fill": "#202124", "ink": "#e8eaed"},
        {"fill": "#b22222", "ink": "white", "padding": 2},
        {"page": "#202124", "fill": "white", "ink": "#202124"},
        {"ink": "#0000ee", "underline": True},
        {"ink": "#999999"},
        {"size": 11},
        {"size": 40},
    ],
    ids=["plain", "dark", "banner", "light field", "link", "faint", "small", "large"],
)
def test_text_is_read_with_its_box_in_any_colours(look):
    image, box = picture(**look)
    (phrase,) = TextReader("eng").read(image, WHOLE)
    assert phrase.text == TEXT
    assert box.grown(4).encloses(phrase.box)


def test_text_in_a_compressed_picture_is_read():
    saved = io.BytesIO()
    picture(page="#f4eedd", fill="#f4eedd", size=18)[0].save(saved, "JPEG", quality=60)
    assert [phrase.text for phrase in TextReader("eng").read(Image.open(saved), WHOLE)] == [TEXT]


def test_a_blank_area_or_a_single_pixel_has_no_text():
    image, _ = picture()
    assert TextReader("eng").read(image, Box(400, 0, 300, 140)) == TextReader("eng").read(image, Box(0, 0, 1, 1)) == []


@pytest.mark.parametrize("digit", "0147")
def test_a_line_of_one_digit_is_read(digit):
    ink = Image.new("L", (40, 30))
    ImageDraw.Draw(ink).text((5, 5), digit, 255, ImageFont.truetype("DejaVuSans.ttf", 12))
    assert TextReader("eng").read_line(np.asarray(ink.crop(ink.getbbox())), 38).text == digit

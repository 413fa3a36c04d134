"""The screenshot that a model sees: resized, with each control's number drawn beside it."""

from __future__ import annotations

import io
from collections.abc import Iterable
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from pilot.core.element import CONTROL_ROLES, PICTURE_ROLES, Element
from pilot.core.geometry import Box, Viewport

_COLOURS = ("#d81b60", "#1565c0", "#2e7d32", "#6a1b9a", "#bf360c", "#00695c")
_TAG_HEIGHT = 11
JPEG_QUALITY = 80


def resized(image: Image.Image, viewport: Viewport) -> Image.Image:
    """A new image, even when the size is the same."""
    return image.resize(viewport.image, Image.Resampling.BILINEAR, reducing_gap=1.5)


def marked(image: Image.Image, viewport: Viewport, elements: Iterable[Element]) -> Image.Image:
    canvas = resized(image, viewport)
    original = canvas.convert("L")
    pen = ImageDraw.Draw(canvas)
    boxes = {it.id: viewport.box_to_image(it.box) for it in elements if _deserves_mark(it)}
    for number, box in boxes.items():
        pen.rectangle((box.x, box.y, box.right - 1, box.bottom - 1), outline=_COLOURS[number % len(_COLOURS)])
    tags: list[Box] = []
    for number, box in boxes.items():
        others = [other for other in boxes.values() if not other.encloses(box)]
        tag = _place_tag(box, round(_font().getlength(str(number))) + 3, original, [*tags, *others])
        tags.append(tag)
        pen.rectangle((tag.x, tag.y, tag.right - 1, tag.bottom - 1), fill=_COLOURS[number % len(_COLOURS)])
        pen.text((tag.x + 1, tag.y - 2), str(number), fill="white", font=_font())
    return canvas


def as_jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    # Subsampled colour would smear the small numbers.
    image.save(buffer, "JPEG", quality=JPEG_QUALITY, subsampling=0)
    return buffer.getvalue()


def _deserves_mark(element: Element) -> bool:
    """Plain text and cells are found by what they say, and a mark on each would hide it."""
    return element.role in CONTROL_ROLES | PICTURE_ROLES or element.source == "ocr"


def _place_tag(box: Box, width: int, screen: Image.Image, taken: list[Box]) -> Box:
    """The corner at which the tag hides least, and cannot be taken for a neighbour's."""
    lefts = (box.x, box.right - width)
    tops = (box.y, box.bottom - _TAG_HEIGHT, box.y - _TAG_HEIGHT // 2)
    places = [Box(left, top, width, _TAG_HEIGHT) for top in tops for left in lefts]
    if box.height < 2 * _TAG_HEIGHT:
        places += [Box(left, box.y, width, _TAG_HEIGHT) for left in (box.x - width, box.right)]
    whole, reach = Box(0, 0, *screen.size), box.grown(width)
    taken = [other for other in taken if reach.intersection(other)]

    def harm(tag: Box) -> tuple[bool, bool, int]:
        shades = screen.crop(tag.corners).histogram()
        usual = shades.index(max(shades))
        hidden = tag.area - sum(shades[max(usual - 40, 0) : usual + 40])
        return not whole.encloses(tag), any(map(tag.grown(-1).intersection, taken)), hidden // 12

    return min(places, key=harm)


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(11)

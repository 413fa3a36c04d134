"""A run's pictures, made small enough to sit inside one HTML file."""

from __future__ import annotations

import base64
import io
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from PIL import Image

from pilot.core.geometry import Size, Viewport
from pilot.core.picture import Picture
from pilot.storage.database import StorageError

_LARGEST = Size(1920, 1080)
# Shared by all the pictures of a report, so that a long run gets smaller pictures and not a huge file.
_PIXEL_BUDGET = 100_000_000
_QUALITY = 75
# Each holds a whole decoded screenshot.
_MAX_THREADS = 4


@dataclass(frozen=True)
class Thumbnail:
    anchor: str
    size: Size
    """Of the original."""
    uri: str


def thumbnails(pictures: Iterable[Picture], read: Callable[[Picture], bytes]) -> dict[str, Thumbnail]:
    """By digest. A picture that is missing or damaged is left out."""
    distinct = list({picture.digest: picture for picture in pictures}.values())
    scale = min(1.0, _PIXEL_BUDGET / (max(1, len(distinct)) * _LARGEST.width * _LARGEST.height)) ** 0.5
    limit = Size(round(_LARGEST.width * scale), round(_LARGEST.height * scale))

    def made(picture: Picture) -> Thumbnail | None:
        try:
            return _thumbnail(f"picture-{picture.digest[:16]}", read(picture), limit)
        except (StorageError, OSError, SyntaxError):  # Pillow reports some broken PNGs as a SyntaxError.
            return None

    with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as pool:
        results = zip(distinct, pool.map(made, distinct), strict=True)
        return {picture.digest: thumbnail for picture, thumbnail in results if thumbnail}


def _thumbnail(anchor: str, png: bytes, limit: Size) -> Thumbnail:
    buffer = io.BytesIO()
    with Image.open(io.BytesIO(png)) as image:
        size = Size(*image.size)
        small = image.resize(Viewport.fitting(size, limit).image, Image.Resampling.HAMMING, reducing_gap=1.0)
    small.save(buffer, "WEBP", quality=_QUALITY, method=1)
    return Thumbnail(anchor, size, "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode())

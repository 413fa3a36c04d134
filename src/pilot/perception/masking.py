"""Paint over whatever shows a secret, before a screenshot is stored or sent anywhere."""

from __future__ import annotations

from collections.abc import Sequence

from PIL import Image, ImageDraw

from pilot.core.element import Snapshot
from pilot.core.geometry import Box
from pilot.core.secrets import Secrets


def masked(image: Image.Image, snapshot: Snapshot, secrets: Secrets, also: Sequence[Box]) -> Image.Image:
    boxes = [*also] + [it.box for it in snapshot.elements if secrets.occur_in(f"{it.name}\n{it.value or ''}")]
    for window in snapshot.windows:
        if secrets.occur_in(window.title):
            boxes += window.frame.without(window.box)
    if not boxes:
        return image
    covered = image.copy()
    for box in boxes:
        ImageDraw.Draw(covered).rectangle(box.grown(1).corners, fill="#333333")
    return covered

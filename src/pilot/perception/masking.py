"""Paint over whatever shows a secret, before a screenshot is stored or sent anywhere."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from PIL import Image, ImageDraw
from rapidfuzz import fuzz

from pilot.core.element import FIELD_ROLES, Element, Snapshot
from pilot.core.geometry import Box
from pilot.core.secrets import MIN_SECRET_LENGTH, Secrets

# How alike, out of 100, a reading by OCR has to be.
_MISREAD = 75
# A secret of this length or less would be found in all sorts of words.
_SHORT = 5


def without_secrets(
    image: Image.Image, snapshot: Snapshot, secrets: Secrets, also: Sequence[Box]
) -> tuple[Snapshot, Image.Image]:
    """A secret that OCR has misread, or that a field has cut short, gives nearly as much away as the secret itself."""
    near = {it.id: name for it in snapshot.elements if (name := _nearly_shown(it, secrets))}
    near |= _wrapped([it for it in snapshot.elements if it.source == "ocr" and it.id not in near], secrets)
    elements = tuple(_replaced(it, "{{" + near[it.id] + "}}") if it.id in near else it for it in snapshot.elements)
    boxes = [*also, *(it.box for it in snapshot.elements if it.id in near)]
    return secrets.scrub(replace(snapshot, elements=elements)), masked(image, snapshot, secrets, boxes)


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


def _wrapped(lines: Sequence[Element], secrets: Secrets) -> dict[int, str]:
    """The lines across which a secret is broken, as in a terminal."""
    found: dict[int, str] = {}
    for first, second in pairwise(it for it in lines if not secrets.occur_in(it.name)):
        joined = replace(first, name=first.name + second.name)
        whole = (name for name, secret in secrets.values.items() if secret in joined.name)
        if name := next(whole, None) or _nearly_shown(joined, secrets):
            found |= {first.id: name, second.id: name}
    return found


def _nearly_shown(element: Element, secrets: Secrets) -> str | None:
    text = (element.value or "") if element.role in FIELD_ROLES else element.name if element.source == "ocr" else ""
    if len(text) < MIN_SECRET_LENGTH or secrets.occur_in(text):
        return None
    for name, secret in secrets.values.items():
        is_cut = element.role in FIELD_ROLES and secret.startswith(text) and 2 * len(text) >= len(secret)
        is_long_enough = element.source == "ocr" and 4 * len(text) >= 3 * len(secret) > 3 * _SHORT
        if is_cut or (is_long_enough and fuzz.partial_ratio(secret.casefold(), text.casefold()) >= _MISREAD):
            return name
    return None


def _replaced(element: Element, text: str) -> Element:
    return replace(element, value=text) if element.role in FIELD_ROLES else replace(element, name=text)

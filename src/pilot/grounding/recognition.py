"""Note how a thing looks, and know it again on the live screen. Its old position proves nothing."""

from __future__ import annotations

import io
from dataclasses import dataclass
from urllib.parse import urlsplit

import numpy as np
from PIL import Image

from pilot.core.element import CONTAINER_ROLES, FIELD_ROLES, Element, Snapshot, Window
from pilot.core.geometry import Box, Point
from pilot.core.picture import Picture
from pilot.core.target import Target
from pilot.grounding.circumstances import circumstances_of, digest_of, still_hold
from pilot.grounding.reading.aliases import essence_of, gist_of, sense_of
from pilot.grounding.reading.profiles import front_window
from pilot.grounding.reading.words import words_of
from pilot.perception.observation import Observation
from pilot.perception.patches import AROUND, is_blank, patch_at, places_of
from pilot.perception.reach import free_points
from pilot.storage.sightings import Circumstances, Sighting

# Within a larger element, such as a canvas, the point is what was meant.
_LARGEST_THING = 100
_BORDER = 4
# A hover or a press shifts each shade by less than this, and another colour or stroke by more.
_OTHER_SHADE = 64
_SHARE_THAT_MAY_DIFFER = 0.01


@dataclass(frozen=True)
class Scope:
    """Where sightings apply."""

    window: Window
    site: str
    screen: str

    @classmethod
    def of(cls, snapshot: Snapshot) -> Scope | None:
        if (window := front_window(snapshot)) is None:
            return None
        address = urlsplit((snapshot.url or "").replace("[", "").replace("]", ""))
        # A document's name is in its window's title, and a dialog's title says which dialog it is.
        screen = window.kind, window.title if window.kind == "dialog" else "", address.path
        return cls(window, address.netloc.rpartition("@")[2], digest_of(screen))


@dataclass(frozen=True)
class Thing:
    box: Box
    element: Element | None = None

    @classmethod
    def at(cls, point: Point, snapshot: Snapshot) -> Thing:
        element = snapshot.element_at(point)
        if (
            element is None
            or element.source == "ocr"
            or element.role in CONTAINER_ROLES | {"canvas", "slider", "scrollbar"}
        ):
            return cls(AROUND.shifted(*point))
        return cls(element.box, element) if element.box.height <= _LARGEST_THING else cls(AROUND.shifted(*point))

    def point(self, snapshot: Snapshot) -> Point:
        return free_points(self.element, snapshot)[0] if self.element else self.box.center


def wording_of(description: str) -> str:
    """Numbers and the order of words count, so "Smith 12" is never "Smith 123"."""
    words = words_of(description)
    essence, gist = essence_of(words), gist_of(words)
    # Sightings are looked up by their first word, so that has to be one that every rewording keeps.
    return " ".join(map(sense_of, essence if essence[:1] == gist[:1] else (*gist[:1], *essence)))


def sighting_of(description: str, point: Point, seen: Observation, layer: str) -> Sighting | None:
    """None if there is nothing to know it by."""
    scope, thing = Scope.of(seen.snapshot), Thing.at(point, seen.snapshot)
    if scope is None or seen.snapshot.window_at(point) != scope.window or not (wording := wording_of(description)):
        return None
    window, element = scope.window, thing.element
    target = Target(source="pixels", box=thing.box.shifted(-window.box.x, -window.box.y))
    if element:
        names = {it: getattr(element, it) for it in ("role", "name", "label", "description", "section", "source")}
        target = target.model_copy(update=names)
    patch = _look_of(thing, seen.image)
    if patch and is_blank(patch):
        return None
    picture = patch and Picture.of(patch)
    alike = _look_alikes(target, patch, seen, window, window.box)
    return Sighting(
        app=window.app,
        site=scope.site,
        screen=scope.screen,
        wording=wording,
        thing=digest_of((_identity(target), picture and picture.digest)),
        description=description,
        layer=layer,
        target=target,
        circumstances=_circumstances(description, thing, window, seen.snapshot, has_twins=len(alike) > 1),
        patch=picture.data if picture else b"",
    )


def recognised(sighting: Sighting, live: Observation, window: Window, reach: Box | None) -> Thing | None:
    """The one thing that it shows, if that is within `reach` of its old centre, or with None anywhere in the window."""
    target, snapshot = sighting.target, live.snapshot
    patch = Image.open(io.BytesIO(sighting.patch)).convert("RGB") if sighting.patch else None
    old = target.box.shifted(window.box.x, window.box.y)
    area = reach.shifted(*old.center) if reach else window.box
    if not (near := _look_alikes(target, patch, live, window, area)):
        return None
    has_twins = len(_look_alikes(target, patch, live, window, window.box) if reach else near) > 1
    found = [
        it
        for it in near
        if still_hold(
            sighting.circumstances, _circumstances(sighting.description, it, window, snapshot, has_twins=has_twins)
        )
        and snapshot.window_at(it.point(snapshot)) == window
        and (it.element or Thing.at(it.box.center, snapshot).element is None)
    ]
    return found[0] if len(found) == 1 else None


def _circumstances(
    description: str, thing: Thing, window: Window, snapshot: Snapshot, *, has_twins: bool
) -> Circumstances:
    role = thing.element.role if thing.element else ""
    return circumstances_of(description, thing.box, role, window, snapshot, has_twins=has_twins)


def _identity(it: Element | Target) -> tuple[str, ...]:
    return it.role, it.name, it.label, it.description, it.section


def _look_of(thing: Thing, image: Image.Image) -> Image.Image | None:
    """A field's pixels are what was typed into it, and are never kept."""
    if thing.element is None:
        return patch_at(thing.box.center, image)
    if thing.element.caption or thing.element.role in FIELD_ROLES or min(thing.box[2:]) <= 2 * _BORDER:
        return None
    return image.crop(thing.box.grown(-_BORDER).corners)


def _look_alikes(
    target: Target, patch: Image.Image | None, live: Observation, window: Window, area: Box
) -> list[Thing]:
    """Those whose centres are in the area."""
    if target.role:
        own = (it for it in live.elements if it.window == window.id and area.contains(it.box.center))
        things = [Thing(it.box, it) for it in own if _identity(it) == _identity(target)]
        return [it for it in things if patch is None or _shows(patch, live.image, it.box)]
    crop = area.grown(AROUND.width // 2).intersection(window.box)
    boxes = [AROUND.shifted(*it) for it in places_of(patch, live.image, crop)] if patch and crop else []
    # `places_of` is blind to colour, and gives a rival only after the best place.
    return [Thing(it) for it in boxes] if patch and any(_shows(patch, live.image, it) for it in boxes[:1]) else []


def _shows(patch: Image.Image, image: Image.Image, box: Box) -> bool:
    """Whether the middle of the box looks like the patch, give or take a pixel of place."""
    wanted = np.asarray(patch, np.int16)
    left, top = box.x + (box.width - patch.width) // 2, box.y + (box.height - patch.height) // 2
    around = np.asarray(image.crop(Box(left, top, *patch.size).grown(1).corners), np.int16)
    shifted = (around[y : y + patch.height, x : x + patch.width] for y in range(3) for x in range(3))
    return any((np.abs(it - wanted).max(axis=2) > _OTHER_SHADE).mean() <= _SHARE_THAT_MAY_DIFFER for it in shifted)

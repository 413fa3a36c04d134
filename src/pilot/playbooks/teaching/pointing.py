"""Find the screen on which a click landed. By the time that Pilot hears of a click, it has often changed that."""

from __future__ import annotations

from PIL import Image, ImageChops

from pilot.core.element import CONTAINER_ROLES, FIELD_ROLES, PICTURE_ROLES, Snapshot
from pilot.core.geometry import Box, Point
from pilot.desktop.protocol import Glimpse, PersonInput
from pilot.perception.matcher import look_alike, row_of
from pilot.playbooks.teaching.film import TREE_LAG, Darkroom, Film, Look
from pilot.playbooks.teaching.gestures import UnclearError

# No one aims at a screen sooner than this after their last action, and its effect may not be painted yet.
_REACTION = 0.2
# How far a hover effect, a focus ring or a shadow reaches.
_HALO = 12
# Without a tree, a repaint no higher than this is taken for one control lighting up.
_CONTROL_HEIGHT = 48
_AROUND = Box(-80, -20, 160, 40)
_BORDER = 3
# The most that a hover effect changes a pixel's brightness by.
_TINT = 48
QUIET_ROLES = FIELD_ROLES - {"combobox"} | {"checkbox", "radio"}
"""A click on one of these leaves it where it is, under its own name."""


async def screen_clicked(film: Film, darkroom: Darkroom, click: PersonInput, stirred: float) -> Look:
    """`stirred` is when the person last did something that may bring up another screen."""
    point, at, glimpse = click.point, click.at, click.glimpse
    earlier, later, rested = film.before(at), film.after(at), film.rested_after(at)
    seen = (await darkroom.develop(earlier)).snapshot
    # A menu can come and go between two looks, but only if something called it up.
    calm = earlier.start - stirred > _REACTION
    if at - stirred > _REACTION and not _tree_lags(film, earlier, seen, point):
        if _undisturbed(seen, point, film.repainted(earlier.start, at)):
            return earlier
        in_time = glimpse and (calm or _undisturbed(seen, point, film.repainted(at, glimpse.at)))
        if glimpse and in_time and _shows_the_same(earlier, seen, point, glimpse):
            return earlier
    stayed = _thing_at(seen, point) == _thing_at((await darkroom.develop(later)).snapshot, point)
    if stayed and (calm or _undisturbed(seen, point, film.repainted(earlier.start, rested.end))):
        return earlier
    for look in film.between(later, rested):
        element = look.snapshot.element_at(point)
        took_it = element and element.role in QUIET_ROLES and "focused" in element.states
        if took_it and _undisturbed(look.snapshot, point, film.repainted(at, look.end)):
            return look
    raise UnclearError(
        f"The screen was changing at ({point.x}, {point.y}) just as you clicked there, so what you clicked is not "
        "certain. Let each screen appear before you click on it."
    )


def _tree_lags(film: Film, look: Look, seen: Snapshot, point: Point) -> bool:
    """Whether the tree still has a control at a point where the pixels have just come to show something else."""
    older = film.before(look.start - TREE_LAG / 2)
    element = look.snapshot.element_at(point)
    if element is None or element.role in QUIET_ROLES or element != older.snapshot.element_at(point):
        return False
    face = _face(seen, point)
    disturbed = not _undisturbed(seen, point, film.repainted(older.start, look.end))
    return disturbed and not _alike(_pixels(older, face), _pixels(look, face))


def _shows_the_same(look: Look, seen: Snapshot, point: Point, glimpse: Glimpse) -> bool:
    """A browser repaints one box around all that changed, so a hover effect can pass for a new screen."""
    band = Image.frombytes("RGB", glimpse.box[2:], glimpse.bgrx, "raw", "BGRX")
    then, face = _pixels(look, glimpse.box), _face(seen, point).shifted(0, -glimpse.box.y)
    if not (inside := face.intersection(Box(0, 0, *band.size))):
        return False
    if not _alike(then.crop(inside.corners), band.crop(inside.corners)):
        return False
    element = seen.element_at(point)
    if element is None or not row_of(element, seen):
        return True
    # Every row has the same buttons, so no letter of the rest may differ.
    differences = ImageChops.difference(then, band).convert("L").point(lambda it: 255 * (it > _TINT))
    differences.paste(0, face.grown(_HALO).corners)
    return differences.crop((0, inside.y, band.width, inside.bottom)).getbbox() is None


def _face(snapshot: Snapshot, point: Point) -> Box:
    """What tells the thing at a point from another: its inside, without the border that all have."""
    element, around = snapshot.element_at(point), _AROUND.shifted(*point)
    if element is None or element.role in CONTAINER_ROLES | PICTURE_ROLES:
        return around
    return element.box if element.source == "ocr" or min(element.box[2:]) < 4 * _BORDER else element.box.grown(-_BORDER)


def _pixels(look: Look, box: Box) -> Image.Image:
    frame = look.sight.frame
    return Image.frombytes("RGB", frame.size, frame.bgrx, "raw", "BGRX").crop(box.corners)


def _alike(first: Image.Image, second: Image.Image) -> bool:
    """The pointer may turn dark on light into light on dark."""
    return look_alike(first, second) or look_alike(first, ImageChops.invert(second))


def _undisturbed(snapshot: Snapshot, point: Point, repaints: list[Box]) -> bool:
    """Whether the repaints left in place what is under a point, and the row that it belongs to."""
    element, window = snapshot.element_at(point), snapshot.window_at(point)
    if element is None or element.source == "ocr" or element.role in CONTAINER_ROLES | PICTURE_ROLES:
        return all(box.height <= _CONTROL_HEIGHT for box in repaints if box.contains(point))
    watched = Box(window.box.x, point.y, window.box.width, 1) if element.row and window else Box(*point, 1, 1)
    own = [it.box.grown(_HALO) for it in snapshot.elements if it is element or it.role in FIELD_ROLES]
    return all(any(it.encloses(box) for it in own) for box in repaints if box.intersection(watched))


def _thing_at(snapshot: Snapshot, point: Point) -> object:
    element, window = snapshot.element_at(point), snapshot.window_at(point)
    identity = element and (element.handle, element.role, element.caption, row_of(element, snapshot))
    return window and window.id, identity

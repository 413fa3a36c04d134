"""Ask grounders in turn, starting with those that suit the kind of target, and refine the point that one gives."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from pilot.core.element import FIELD_ROLES, Element, Snapshot
from pilot.core.errors import ModelError
from pilot.core.geometry import Box, Point, Size, Viewport
from pilot.core.settings.grounding import LayerName, TargetKind
from pilot.grounding.grounders.chat import Grounder
from pilot.grounding.reading.words import lexicon, words_of
from pilot.grounding.search import Answer, Search, total_cost
from pilot.perception.marks import resized

_SNAPS = frozenset({"button", "checkbox", "radio", "tab", "menu", "menuitem", "option"})
_NEAR_MISS = 6
_TALLEST_CONTROL = 100
_CROP, _ENLARGED = Size(448, 336), Size(896, 672)
# Two looks that are further apart than this, as a share of the screen's width, did not see the same thing.
_AGREEMENT = 0.04
_ON_A_CONTROL, _SEEN_TWICE, _SEEN_ONCE = 0.8, 0.7, 0.5


class Vision:
    name: LayerName = "vision"

    def __init__(self, grounders: Sequence[Grounder], notify: Callable[[str], None], *, zoom: bool):
        self._grounders = grounders
        self._notify = notify
        self._zoom = zoom

    async def answer(self, search: Search) -> Answer:
        """Raises `ModelError` if every grounder fails."""
        kind, costs = target_kind(search.description), list[float | None]()
        ordered = sorted(self._grounders, key=lambda it: kind not in it.targets)
        for grounder in ordered:
            try:
                found = await self._ask(grounder, search, costs)
            except ModelError as error:
                if grounder is ordered[-1] and not costs:
                    raise
                self._notify(f"A grounder failed, and was passed over. {error}")
                continue
            if found:
                return Answer(found[0], search.snapshot.element_at(found[0]), found[1], cost_usd=total_cost(costs))
        return Answer(cost_usd=total_cost(costs))

    async def _ask(self, grounder: Grounder, search: Search, costs: list[float | None]) -> tuple[Point, float] | None:
        image, snapshot = search.observation.image, search.snapshot
        point, cost = await grounder.point(search.description, image)
        costs.append(cost)
        if point is None:
            return None
        if snapped := _snapped(point, snapshot):
            return snapped, _ON_A_CONTROL
        if not self._zoom:
            return point, _SEEN_ONCE
        crop = _crop_around(point, snapshot.size)
        view = Viewport(Size(crop.width, crop.height), _ENLARGED)
        closer, cost = await grounder.point(search.description, resized(image.crop(crop.corners), view))
        costs.append(cost)
        # What tells the target from others may lie outside the crop.
        if closer is None:
            return point, _SEEN_ONCE
        x, y = view.to_screen(closer)
        refined = Point(crop.x + x, crop.y + y)
        if math.dist(point, refined) > _AGREEMENT * snapshot.size.width:
            return None
        return _snapped(refined, snapshot) or refined, _SEEN_TWICE


def target_kind(description: str) -> TargetKind:
    known, words = lexicon(), words_of(description)
    if any(it.stem in known.glyphs or "image" in known.kinds_of(it) for it in words if it.stem not in known.filler):
        return "icon"
    return "field" if any(known.kinds_of(it) & FIELD_ROLES for it in words) else "text"


def _snapped(point: Point, snapshot: Snapshot) -> Point | None:
    """The middle of the one small control that the point is on, or has only just missed."""
    under, window = snapshot.element_at(point), snapshot.window_at(point)
    if under and under.role in FIELD_ROLES | {"link"} and under.box.height <= _TALLEST_CONTROL:
        # Where in a field matters, and a link that wraps may not cover its own middle.
        return point

    def is_near(it: Element) -> bool:
        return it.box.grown(_NEAR_MISS).contains(point) and (window is None or it.window == window.id)

    is_free = under is None or under.box.height > _TALLEST_CONTROL
    near = [it for it in snapshot.elements if it.role in _SNAPS and is_near(it)] if is_free else [under]
    if len(near) != 1 or (one := near[0]) is None or one.role not in _SNAPS or one.box.height > _TALLEST_CONTROL:
        return None
    return one.box.center if snapshot.element_at(one.box.center) == one else None


def _crop_around(point: Point, screen: Size) -> Box:
    width, height = min(_CROP.width, screen.width), min(_CROP.height, screen.height)
    left, top = min(point.x - width // 2, screen.width - width), min(point.y - height // 2, screen.height - height)
    return Box(max(left, 0), max(top, 0), width, height)

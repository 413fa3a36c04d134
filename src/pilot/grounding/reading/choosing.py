"""The elements that fit a description best, once the parts of the screen that it names have been heeded."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pilot.core.element import FIELD_ROLES
from pilot.grounding.reading.fitting import Fit, fit_of
from pilot.grounding.reading.profiles import Profile
from pilot.grounding.reading.words import Words, lexicon


def best_fits(words: Words, profiles: Sequence[Profile]) -> list[Fit]:
    fits = [fit for profile in profiles if (fit := fit_of(words, profile))]
    known = lexicon()
    if all(it.stem in known.filler or known.kinds_of(it) for it in words):
        # "The menu" is any menu, and not the button that is called Menu.
        fits = [it for it in fits if not it.rank.words] or fits
    most = max((it.rank.words for it in fits), default=0)
    level = [it for it in fits if it.rank.words == most]
    if any(it.rank.has_kind and not it.is_other_kind for it in level):
        level = [it for it in level if not it.is_other_kind]
    for place in sorted({place for it in level for place in it.places} & _PLACES.keys()):
        there = [it for it in level if _PLACES[place](it.profile)]
        level = there if there or not most else level
    if not (sure := [it for it in level if it.is_sure]):
        return []
    best = max(it.rank for it in sure)
    # Part of a caption singles nothing out if another caption has that part too.
    rivals = [it for it in level if not (it.is_sure or best.is_whole) and it.rank.depth == best.depth]
    # Of two things with one name, a place that cannot be checked may mean either.
    if any(it.places - _PLACES.keys() for it in sure):
        namesakes = (it for it in sure if it.rank != best and it.rank._replace(is_control=best.is_control) == best)
        rivals += [it for it in namesakes if it.profile.element.role not in ("text", "heading")]
    return _without_wrappers([*(it for it in sure if it.rank == best), *rivals])


def _share(profile: Profile, axis: int) -> float:
    """How far across or down its window it is, from 0 to 1."""
    box = profile.window.box if profile.window else profile.element.box
    return (profile.element.box.center[axis] - box[axis]) / max(box[2 + axis], 1)


_PLACES: dict[str, Callable[[Profile], bool]] = {
    "top": lambda it: _share(it, 1) < 1 / 3,
    "nav bar": lambda it: _share(it, 1) < 1 / 3,
    "bottom": lambda it: _share(it, 1) > 2 / 3,
    "left": lambda it: _share(it, 0) < 1 / 3,
    "right": lambda it: _share(it, 0) > 2 / 3,
    "status bar": lambda it: _share(it, 1) > 2 / 3,
    "browser": lambda it: not it.is_in_page,
    "page": lambda it: it.is_in_page,
    "toolbar": lambda it: it.is_icon,
    "table": lambda it: bool(it.element.row),
}


def _without_wrappers(fits: list[Fit]) -> list[Fit]:
    """A combo box and the field inside it are one thing."""
    combos = [it.profile.element for it in fits if it.profile.element.role == "combobox"]

    def is_wrapped(profile: Profile) -> bool:
        inner = profile.element
        return inner.role in FIELD_ROLES - {"combobox"} and any(
            it.window == inner.window and it.box.encloses(inner.box) for it in combos
        )

    return [it for it in fits if not is_wrapped(it.profile)]

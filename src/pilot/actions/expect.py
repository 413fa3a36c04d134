"""An assertion about the screen."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import model_validator

from pilot.actions.aiming import Spot, why_not_found
from pilot.actions.attempt import Attempt
from pilot.actions.base import Aim, Effect, Targeted
from pilot.core.element import CONTAINER_ROLES, PICTURE_ROLES, Element
from pilot.grounding.description import find_described
from pilot.perception.matcher import Match, find_again
from pilot.perception.observation import Observation
from pilot.perception.tables import text_of, within
from pilot.perception.text_search import contains_words, is_drawn, shows_text
from pilot.perception.wording import named, quoted


class Expect(Targeted):
    """Assert that a target, or else the screen, shows a text, has a state or is absent. If not, the whole run fails."""

    verb = "expect"
    needs_target = False

    text: str | None = None
    state: (
        Literal["checked", "unchecked", "enabled", "disabled", "focused", "selected", "expanded", "collapsed"] | None
    ) = None
    absent: bool = False

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.aim is None and (not (self.text or "").strip() or self.state):
            raise ValueError("give a target, or a text to look for on the whole screen")
        return self

    def aims(self) -> list[Aim]:
        """None that must be found first: a missing target is an answer."""
        return []

    async def perform(self, attempt: Attempt) -> Effect:
        await attempt.until(lambda it: self._judge(attempt, it)[0], attempt.settings.effect_timeout)
        true, finding, element = self._judge(attempt, await attempt.in_full(attempt.now))
        spots = (Spot(element.box.center, element),) if element else ()
        return Effect("confirmed" if true else "failed", finding, spots=spots)

    def _judge(self, attempt: Attempt, observation: Observation) -> tuple[bool, str, Element | None]:
        if self.aim is None:
            there = shows_text(observation, self.text or "")
            return there != self.absent, f"{quoted(self.text or '')} is {'' if there else 'not '}on screen.", None
        found = self._find(self.aim, attempt, observation)
        if found.one is None:
            why = why_not_found(self.description or "the target", found, observation.snapshot)
            # A misspelt target must not pass for one that lacks a text or a state.
            return self.absent and not (found.ambiguous or self.state or self.text), why, None
        element = found.one
        if element.role == "text" and not is_drawn(element, observation):
            return self.absent, f"The {named(element)} is not visible.", None
        shown = text_of(element)
        if element.role in CONTAINER_ROLES | PICTURE_ROLES:
            shown = "\n".join(text_of(it) for it in within(element, observation.snapshot))
        has_text = self.text is None or (contains_words(shown, self.text) if self.text else not shown)
        has_state = self.state in (None, *element.states) or (
            self.state == "enabled" and "disabled" not in element.states
        )
        states = f" and is {', '.join(element.states)}" if self.state and element.states else ""
        return (has_text and has_state) != self.absent, f"The {named(element)} shows {quoted(shown)}{states}.", element

    @staticmethod
    def _find(aim: Aim, attempt: Attempt, observation: Observation) -> Match:
        live = observation.snapshot
        if aim.description:
            return find_described(aim.description, live)
        if aim.element is not None:
            element, seen = attempt.aimer.element_seen(aim.element)
            # Its text is what is in question, so it may well have changed.
            same = tuple(it for it in live.elements if it.handle and it.handle == element.handle)
            return Match(same) if same else find_again(element, seen, live)
        assert aim.point is not None
        picture = attempt.aimer.view.picture
        under = live.element_at(picture[1].to_screen(aim.point) if picture else aim.point)
        return Match((under,) if under else ())

"""Hand one broken step to a model, within bounds that keep it to the right record and to a single write."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from pilot.actions.performer import Guard
from pilot.agent.loop import RunEnded
from pilot.core.events import Repaired
from pilot.core.prompts import prompt
from pilot.core.result import Repair
from pilot.perception.wording import quoted
from pilot.playbooks.actions_of_steps import action_of, writes
from pilot.playbooks.learning import CannotLearnError, Lesson, Trace, steps_of, why_it_may_not_hold
from pilot.playbooks.model import Condition, Do, Given, If, Playbook, Step, Then, flattened, parameters_in, texts_in
from pilot.playbooks.rechecking import Entry
from pilot.playbooks.repair_bounds import Bounds
from pilot.playbooks.replay import Mending
from pilot.playbooks.stepping import Stepper
from pilot.playbooks.stops import Blocked, Broken, InDoubt
from pilot.verification.verdict import Channel

Coach = Callable[[str, Channel, Guard], Awaitable[RunEnded]]
"""Lets the agent work at a task until the channel accepts its claim."""

MOST_REPAIRS = 10
_STEPS_AHEAD = 3


@dataclass
class Healer:
    stepper: Stepper
    coach: Coach
    trace_since: Callable[[int], Trace]
    """What the model has done since a step of the run."""
    unsaved: str = ""
    """Why a repair cannot be kept, if one cannot."""
    _count: int = 0

    async def heal(self, playbook: Playbook, step: Do, problem: Broken) -> Mending:
        stepper, stage = self.stepper, self.stepper.stage
        sent = bool(stepper.latest and stepper.latest.sent and stepper.latest.step is step)
        if self._count == MOST_REPAIRS:
            raise Broken(f"{problem} {MOST_REPAIRS} steps have been repaired already.")
        self._count += 1
        bounds = Bounds(stepper, step, writes(step, stepper.registry), sent, playbook)
        stage.notice(f"Asking the model to repair this step: {problem}")
        began = stage.events.step
        ending = await self.coach(self._task(playbook, step, problem, bounds), bounds, bounds.guard)
        if ending.status != "succeeded":
            kind = InDoubt if bounds.commits or (sent and bounds.is_commit) else Broken
            raise kind(f"{problem} The model could not repair it: {ending.reason}")
        trace = self.trace_since(began)
        repair = Repair(
            step=self._in_words(step),
            problem=str(problem),
            actions=[it.text for it in trace.calls if it.name != "done"],
        )
        stage.events.emit(Repaired(repair=repair))
        await stage.senses.look()
        stepper.obstacles.typed = None
        if bounds.is_commit:
            stepper.note_commit()
            stepper.unproven = True
        try:
            mending = self._mending(playbook, step, trace, sent, isinstance(problem, Blocked))
        except CannotLearnError as error:
            self.unsaved = str(error)
            return Mending([step], {})
        self._note_entries(mending.steps)
        if bounds.is_commit and (last := next(reversed(mending.steps), None)) and isinstance(last, Do):
            # The model's word is no proof. A message that the application has newly shown is.
            stepper.unproven = not (last.commit and last.then.shows)
        return mending

    def _mending(self, playbook: Playbook, step: Do, trace: Trace, sent: bool, was_blocked: bool) -> Mending:
        values = self.stepper.stage.values
        lesson = Lesson(playbook.task, values.parameters, known_data=_data_of(playbook))
        new = steps_of(trace, lesson, ends_the_job=writes(step, self.stepper.registry) and not sent)
        if doubt := why_it_may_not_hold(trace, lesson, trusts_words=not values.parameters):
            raise CannotLearnError(doubt)
        if in_part := lesson.left_in_literals():
            raise CannotLearnError(f"The repair types part of {', '.join(sorted(in_part))} as plain text.")
        for each in new:
            if isinstance(each, Do) and each.commit and not sent and step.given != Given():
                each.given = step.given if _window_of(each) == _window_of(step) else each.given
        kept: list[Step] = []
        if sent and step.verb != "type":
            opens = next((it.target.dialog for it in new[:1] if isinstance(it, Do) and it.target), None)
            kept = [step.model_copy(update={"then": Then(opens=opens, settles=opens is None)})]
        elif was_blocked and len(new) > 1 and isinstance(first := new[0], Do) and first.target:
            # What was in the way this time may not be there the next.
            new = [If(condition=Condition(target=first.target), steps=[first]), *new[1:]]
        if lost := (_followed([step]) & set(values.parameters)) - _followed([*kept, *new]):
            raise CannotLearnError(f"The repair does not use {', '.join(sorted(lost))}, as the step did.")
        return Mending([*kept, *new], lesson.pictures)

    def _note_entries(self, steps: Sequence[Step]) -> None:
        """What the model typed is rechecked before the commit like the rest."""
        stepper = self.stepper
        for step in steps:
            if isinstance(step, Do) and step.target and len(found := stepper.seeker.visible(step.target)) == 1:
                action = action_of(step, stepper.registry)
                stepper.obstacles.worked_in.add(found[0].window)
                if action.arguments.get("overwrite") and step.recheck and "{{" not in step.do:
                    text = stepper.stage.values.fill(str(action.arguments["text"]))
                    stepper.rechecker.note(Entry(step, step.target, found[0], stepper.stage.values.parameters, text))

    def _task(self, playbook: Playbook, step: Do, problem: Broken, bounds: Bounds) -> str:
        steps = [it for it in playbook.all_steps() if isinstance(it, Do)]
        place = next(index for index, it in enumerate(steps) if it is step)
        return prompt(
            __package__,
            "repair",
            job=quoted(self.stepper.stage.values.fill(playbook.task), 4000),
            step=self._in_words(step),
            problem=str(problem),
            ahead=[self._in_words(it) for it in steps[place + 1 :][:_STEPS_AHEAD]],
            is_commit=bounds.is_commit,
            sent=bounds.sent,
        )

    def _in_words(self, step: Do) -> str:
        stage, mark = self.stepper.stage, step.target or step.focus
        return stage.values.fill(step.do) + (f" on the {stage.matcher(mark)}" if mark and mark.role else "")


def _followed(steps: Sequence[Step]) -> set[str]:
    texts = texts_in([[it.do, it.target] for it in flattened(steps) if isinstance(it, Do)])
    return {name for text in texts for name in parameters_in(text)}


def _window_of(step: Do) -> str | None:
    mark = step.target or step.focus
    return mark.dialog if mark else None


def _data_of(playbook: Playbook) -> list[str]:
    marks = (it.target for it in flattened(playbook.steps) if isinstance(it, Do) and it.target)
    return [text for mark in marks for _, text in mark.row_texts if not parameters_in(text)]

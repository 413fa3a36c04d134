"""Hand one broken step to a model, within bounds that keep it to the right record and to a single write."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from pilot.actions.attempt import Attempt
from pilot.actions.base import RefusedError
from pilot.actions.commits import CLICKS, surely_writes
from pilot.actions.performer import Guard
from pilot.agent.loop import RunEnded
from pilot.core.events import ActionCall, Repaired
from pilot.core.prompts import prompt
from pilot.core.result import Repair
from pilot.perception.tables import text_of
from pilot.perception.wording import is_sheet_cell, quoted
from pilot.playbooks.actions_of_steps import action_of, writes
from pilot.playbooks.learning import CannotLearnError, Lesson, Trace, steps_of
from pilot.playbooks.matching import line_of
from pilot.playbooks.model import Condition, Do, Given, If, Playbook, Step, Then, flattened, parameters_in
from pilot.playbooks.patterns import fits
from pilot.playbooks.rechecking import Entry
from pilot.playbooks.replay import Mending
from pilot.playbooks.stepping import Stepper
from pilot.playbooks.stops import Blocked, Broken, InDoubt, Stop
from pilot.verification.verdict import Channel, Claim, Verdict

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
        bounds = _Bounds(stepper, step, writes(step, stepper.registry), sent)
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
            stepper.unproven = False
        try:
            mending = self._mending(playbook, step, trace, sent, isinstance(problem, Blocked))
        except CannotLearnError as error:
            self.unsaved = str(error)
            return Mending([step], {})
        self._note_entries(mending.steps)
        return mending

    def _mending(self, playbook: Playbook, step: Do, trace: Trace, sent: bool, was_blocked: bool) -> Mending:
        values = self.stepper.stage.values
        lesson = Lesson(playbook.task, values.parameters, known_data=_data_of(playbook))
        new = steps_of(trace, lesson)
        for each in new:
            if isinstance(each, Do) and each.commit and not sent and step.given != Given():
                each.given = step.given if _window_of(each) == _window_of(step) else each.given
        kept: list[Step] = []
        if sent and not step.do.startswith("type("):
            opens = next((it.target.dialog for it in new[:1] if isinstance(it, Do) and it.target), None)
            kept = [step.model_copy(update={"then": Then(opens=opens, settles=opens is None)})]
        elif was_blocked and len(new) > 1 and isinstance(first := new[0], Do) and first.target:
            # What was in the way this time may not be there the next.
            new = [If(condition=Condition(target=first.target), steps=[first]), *new[1:]]
        lost = set(parameters_in(step.model_dump_json(include={"do", "target"}))) & set(values.parameters)
        if lost := lost - {name for it in (*kept, *new) for name in parameters_in(it.model_dump_json())}:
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
                    stepper.rechecker.note(Entry(step, step.target, found[0], text))

    def _task(self, playbook: Playbook, step: Do, problem: Broken, bounds: _Bounds) -> str:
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


@dataclass
class _Bounds:
    """The guard on each of the model's actions, and the channel that judges its claim."""

    stepper: Stepper
    step: Do
    is_commit: bool
    sent: bool
    commits: list[ActionCall] = field(default_factory=list)
    name: str = "repair"

    async def guard(self, call: ActionCall, attempt: Attempt) -> None:
        self._keep_to_the_record(call, attempt)
        if not call.commit:
            return
        target = call.targets[0] if call.targets else None
        caption = (target.name or target.label) if target else ""
        in_dialog = bool(attempt.window and attempt.window.kind == "dialog") or bool(
            attempt.spot and attempt.spot.element and attempt.spot.element.in_dialog
        )
        if not self.is_commit:
            if call.name not in CLICKS or surely_writes(caption):
                raise RefusedError("That would write something, and the step that you are repairing does not.")
        elif self.sent or self.commits:
            earlier = [it.targets[0].name for it in self.commits if it.targets]
            again = caption in earlier or bool(self.sent and self.step.target and caption == self.step.target.name)
            if not in_dialog or (again and attempt.window_id in self.stepper.obstacles.worked_in):
                raise RefusedError("The write has been sent already, and must not be sent again.")
        elif not in_dialog or attempt.window_id in self.stepper.obstacles.worked_in or self.step.given != Given():
            await self._recheck(attempt)
        if self.is_commit:
            self.commits.append(call)
            self.stepper.obstacles.worked_in.update([attempt.window_id] if attempt.window_id else [])

    async def judge(self, claim: Claim) -> Verdict:
        if self.is_commit and not (self.sent or self.commits):
            return Verdict(False, "The step writes something, and nothing has been sent yet.")
        text = self.stepper.stage.values.fill(
            str(action_of(self.step, self.stepper.registry).arguments.get("text", ""))
        )
        if self.step.do.startswith("type(") and self.step.recheck and text.strip() and "{{" not in text:
            shown = (text_of(it).casefold() for it in claim.last.elements)
            if any(it.source != "ocr" for it in claim.last.elements) and not any(
                text.casefold().strip() in it for it in shown
            ):
                return Verdict(False, f"Nothing on screen holds {quoted(text)}.")
        return Verdict(True, "The playbook goes on from here.")

    def _keep_to_the_record(self, call: ActionCall, attempt: Attempt) -> None:
        mark, element = self.step.target, attempt.spot.element if attempt.spot else None
        if not (mark and mark.is_data and element and call.name in CLICKS | {"type", "right_click"}):
            return
        line = line_of(element, attempt.before.elements)
        is_in_a_list = element.row or sum(it.caption == element.caption for it in attempt.before.elements) > 1
        patterns = [text for _, text in mark.row_texts] or [mark.name]
        values = self.stepper.stage.values
        if is_in_a_list and not all(any(fits(it, text_of(cell), values) for cell in line) for it in patterns):
            where = "cell" if is_sheet_cell(element) else "row"
            raise RefusedError(
                f"That {where} is not the one for {', '.join(quoted(values.fill(it)) for it in patterns)}."
            )

    async def _recheck(self, attempt: Attempt) -> None:
        rechecker, senses = self.stepper.rechecker, self.stepper.stage.senses
        await senses.look()
        try:
            if window := senses.now.snapshot.active_window:
                await rechecker.require_record(self.step.given, window.id, in_dialog=False)
            await rechecker.require_entries(None)
        except Stop as stop:
            raise RefusedError(str(stop)) from None
        if senses.now.fingerprint != attempt.before.fingerprint:
            raise RefusedError("The screen has changed meanwhile. Look again.")


def _window_of(step: Do) -> str | None:
    mark = step.target or step.focus
    return mark.dialog if mark else None


def _data_of(playbook: Playbook) -> list[str]:
    marks = (it.target for it in flattened(playbook.steps) if isinstance(it, Do) and it.target)
    return [text for mark in marks for _, text in mark.row_texts if not parameters_in(text)]

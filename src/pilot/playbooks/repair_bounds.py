"""What a model may do while it repairs a step: keep to the right record, and write once or not at all."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from pilot.actions.attempt import Attempt
from pilot.actions.base import RefusedError
from pilot.actions.commits import CLICKS, surely_writes
from pilot.core.events import ActionCall
from pilot.perception.tables import text_of
from pilot.perception.wording import quoted
from pilot.playbooks.actions_of_steps import action_of
from pilot.playbooks.matching import line_of
from pilot.playbooks.model import Do
from pilot.playbooks.patterns import fits
from pilot.playbooks.stepping import Stepper
from pilot.playbooks.stops import Stop
from pilot.verification.verdict import Claim, Verdict

_PRESSED = frozenset({"button", "link", "menuitem"})


@dataclass
class Bounds:
    """The guard on each of the model's actions, and the channel that judges its claim."""

    stepper: Stepper
    step: Do
    is_commit: bool
    sent: bool
    writing_captions: Collection[str]
    """Those of the playbook's own commits."""
    commits: list[tuple[str, int | None]] = field(default_factory=list)
    """What the model has pressed that may have written, each with its window."""
    name: str = "repair"

    def __post_init__(self) -> None:
        self._has_written = self.sent
        if self.sent and self.is_commit and (latest := self.stepper.latest) and latest.element:
            self.commits.append((latest.element.caption, latest.element.window))

    async def guard(self, call: ActionCall, attempt: Attempt) -> None:
        self._keep_to_the_record(call, attempt)
        element = attempt.spot.element if attempt.spot else None
        caption = element.caption if element else call.text
        in_dialog = bool(attempt.window and attempt.window.kind == "dialog") or bool(element and element.in_dialog)
        if not self.is_commit:
            # A button whose caption says nothing either way may be the step's own, renamed, or close a popup.
            stands_in = self.step.do.startswith("click(") and not self.sent
            is_known_to_write = surely_writes(caption) or caption in self.writing_captions
            if call.commit and (is_known_to_write or call.name not in CLICKS or not (stands_in or in_dialog)):
                raise RefusedError("That would write something, and the step that you are repairing does not.")
            return
        # What now stands for the write may well be called "Next".
        if not (call.commit or (call.name in CLICKS and element and element.role in _PRESSED)):
            return
        if (caption, attempt.window_id) in self.commits or (self._has_written and call.commit and not in_dialog):
            raise RefusedError("The write has been sent already, and must not be sent again.")
        if not self._has_written and (call.commit or not self.commits):
            await self._recheck(attempt)
        self._has_written |= call.commit and not in_dialog
        self.commits.append((caption, attempt.window_id))
        call.commit = True

    async def judge(self, claim: Claim) -> Verdict:
        if self.is_commit and not (self.sent or self.commits):
            return Verdict(False, "The step writes something, and nothing has been sent yet.")
        written = action_of(self.step, self.stepper.registry).arguments.get("text", "")
        text = self.stepper.stage.values.fill(str(written)).strip()
        can_tell = self.step.recheck and "{{" not in text and any(it.source != "ocr" for it in claim.last.elements)
        if can_tell and not any(text.casefold() in text_of(it).casefold() for it in claim.last.elements):
            return Verdict(False, f"Nothing on screen holds {quoted(text)}.")
        return Verdict(True, "The playbook goes on from here.")

    def _keep_to_the_record(self, call: ActionCall, attempt: Attempt) -> None:
        mark, element = self.step.target, attempt.spot.element if attempt.spot else None
        if not (mark and mark.is_data and element and call.name in CLICKS | {"type", "right_click"}):
            return
        line, values = line_of(element, attempt.before.elements), self.stepper.stage.values
        is_in_a_list = element.row or sum(it.caption == element.caption for it in attempt.before.elements) > 1
        patterns = [text for _, text in mark.row_texts] or [mark.name]
        if is_in_a_list and not all(any(fits(it, text_of(cell), values) for cell in line) for it in patterns):
            raise RefusedError(f"That row is not the one for {', '.join(quoted(values.fill(it)) for it in patterns)}.")

    async def _recheck(self, attempt: Attempt) -> None:
        rechecker, senses = self.stepper.rechecker, self.stepper.stage.senses
        window = (await senses.look()).snapshot.active_window
        is_steps_own = window is not None and (window.kind == "dialog") == bool(
            self.step.target and self.step.target.dialog is not None
        )
        try:
            if window and is_steps_own:
                await rechecker.require_record(self.step.given, window.id, in_dialog=False)
            await rechecker.require_entries(None)
        except Stop as stop:
            raise RefusedError(str(stop)) from None
        if senses.now.fingerprint != attempt.before.fingerprint:
            raise RefusedError("The screen has changed meanwhile. Look again.")

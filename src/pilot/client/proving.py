"""Put together the channels that a run is verified by."""

from __future__ import annotations

from PIL.Image import Image

from pilot.actions.controls import Controls
from pilot.actions.person import Person
from pilot.actions.values import Values
from pilot.client.options import CHANNELS
from pilot.client.run import Run
from pilot.core.events import EventStream
from pilot.verification.adversary import Adversary
from pilot.verification.check import CommandCheck
from pilot.verification.gate import Gate
from pilot.verification.inspector import Inspector
from pilot.verification.script import ScriptCheck
from pilot.verification.verdict import Channel, Claim, Verdict
from pilot.verification.visual import VisualCheck


def check_of(run: Run, values: Values | None = None) -> CommandCheck | None:
    command, timeout = run.options.check, run.settings.verification.check_timeout
    return CommandCheck(command, values or run.values, timeout, run.shell) if command else None


class Proof:
    def __init__(self, run: Run):
        self._run = run
        seat, timeout = run.seat, run.settings.verification.script_timeout
        self.inspector = Inspector(seat.desktop, seat.info, run.workshop.secrets, timeout, run.began)
        self._asked = run.options.verify
        self.routed = [it for it in CHANNELS if it != "visual" and self._asked and not run.options.verify_given]
        if seat.info.kind == "recording":
            # The recorded verdict answers for all of them.
            self._asked, self.routed = ["visual"] * bool(self._asked), []
        elif "screen" in seat.info.lacks and self.routed:
            self._asked = []

    @property
    def wants_first_screen(self) -> bool:
        return "visual" in self._asked

    async def begin(self) -> None:
        """Before the work. What a resumed run found at its start is no longer to be had."""
        if {*self._asked, *self.routed} - {"visual"} and not self._run.earlier.events:
            await self.inspector.keep_copy()

    async def end(self) -> None:
        await self.inspector.drop_copy()

    def gate(self, first_screen: Image | None, *, with_check: bool = True) -> Gate:
        check = check_of(self._run) if with_check else None
        return Gate([*filter(None, [check]), *self.channels(first_screen)], self._run.events, self.routed)

    def channels(self, first_screen: Image | None) -> list[Channel]:
        """Those that call a model, cheapest first."""
        run = self._run
        channels: list[Channel] = []
        if first_screen and "screen" not in run.seat.info.lacks:
            channels.append(VisualCheck(run.llm, run.settings, first_screen, run.seat.desktop, run.began))
        if "script" in (*self._asked, *self.routed):
            script = ScriptCheck(run.llm, self.inspector, run.person, run.events, run.memory.script)
            script.asks = "script" in self._asked or run.settings.execution.approve == "all"
            channels.append(script)
        if "adversary" in (*self._asked, *self.routed):
            performer = run.workshop.performer(run.seat, EventStream(), Person("none"), Values(run.workshop.secrets))
            # It sends no input, so a pause need not wait for it.
            performer.controls = Controls()
            channels.append(Adversary(run.llm, run.settings, performer, self.inspector))
        return channels

    async def of_code(self, claim: Claim) -> Verdict:
        """For the code agent's part of the work."""
        run = self._run
        return await ScriptCheck(run.llm, self.inspector, run.person, run.events, asks=False).judge(claim)

"""A claim passes only if every channel agrees. With no channel, nothing has confirmed it."""

from __future__ import annotations

from collections.abc import Sequence

from pilot.core.events import EventStream, Verified
from pilot.verification.verdict import Channel, Claim, Verdict


class Gate:
    def __init__(self, channels: Sequence[Channel], events: EventStream):
        self._channels = channels
        self._events = events

    async def judge(self, claim: Claim) -> Verdict:
        verdicts = []
        for channel in self._channels:
            with self._events.span("verify"):
                verdict = await channel.judge(claim)
            self._events.emit(
                Verified(channel=channel.name, passed=verdict.passed, reason=verdict.reason, observation=claim.last.id)
            )
            if verdict.passed is False:
                return verdict
            verdicts.append(verdict)
        if not verdicts:
            return Verdict(None, "Verification is off, so nothing has confirmed the claim.")
        doubt = next((verdict for verdict in verdicts if not verdict.passed), None)
        return doubt or Verdict(True, " ".join(verdict.reason for verdict in verdicts))

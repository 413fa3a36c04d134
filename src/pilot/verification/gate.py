"""Ask the channels that fit, cheapest first, and weigh what they say. Evidence from state outranks the screen's."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from pilot.core.events import EventStream, Verified
from pilot.verification.verdict import Channel, Claim, Verdict

Verdicts = Mapping[str, Verdict]


class Gate:
    def __init__(self, channels: Sequence[Channel], events: EventStream, routed: Collection[str] = ()):
        """The channels in `routed` are asked only where they fit. The others were asked for, and have to agree."""
        self._channels = channels
        self._events = events
        self._routed = routed

    async def judge(self, claim: Claim) -> Verdict:
        verdicts: dict[str, Verdict] = {}
        for channel in self._channels:
            if is_worth_asking(channel.name, verdicts, self._routed):
                with self._events.span("verify"):
                    verdicts[channel.name] = verdict = await channel.judge(claim)
                self._events.emit(event_of(channel.name, verdict, claim.last.id))
        return weighed(verdicts, self._routed)


def is_worth_asking(name: str, verdicts: Verdicts, routed: Collection[str]) -> bool:
    """The router."""
    if _rejection(verdicts) and not (name == "script" and _failed(verdicts) == ["visual"]):
        return False
    if name not in routed or (visual := verdicts.get("visual")) is None:
        return True
    if name == "script":
        return visual.stored == "files"
    return visual.stored is not None and (visual.stored != "nowhere" or visual.passed is None)


def weighed(verdicts: Verdicts, routed: Collection[str] = ()) -> Verdict:
    if not verdicts:
        return Verdict(None, "Verification is off, so nothing has confirmed the claim.")
    if rejection := _rejection(verdicts):
        return rejection
    # Where a channel that looks further has confirmed it, the screen need not, nor one that nobody asked for.
    confirmed = any(it.passed for name, it in verdicts.items() if name in ("script", "adversary"))
    for name, verdict in verdicts.items():
        if verdict.passed is None and not (confirmed and name in ("visual", *routed)):
            return verdict
    if (script := verdicts.get("script")) and script.passed and not script.covers_all:
        others = (it for name, it in verdicts.items() if name != "script")
        if not any(it.passed for it in others):
            return Verdict(None, f"Only a part of the task could be confirmed. {script.reason}")
    return Verdict(True, " ".join(it.reason for it in verdicts.values() if it.passed))


def event_of(channel: str, verdict: Verdict, observation: str | None = None) -> Verified:
    return Verified(
        channel=channel,
        passed=verdict.passed,
        reason=verdict.reason,
        observation=observation,
        evidence=list(verdict.evidence),
        code=verdict.script.code if verdict.script else "",
        values=verdict.script.values if verdict.script else {},
    )


def _failed(verdicts: Verdicts) -> list[str]:
    return [name for name, it in verdicts.items() if it.passed is False]


def _rejection(verdicts: Verdicts) -> Verdict | None:
    """A script that has read all of the result from the disk knows better than a look at the screen."""
    script = verdicts.get("script")
    overrules = script is not None and script.passed and script.covers_all
    reasons = [verdicts[name].reason for name in _failed(verdicts) if not (name == "visual" and overrules)]
    return Verdict(False, " ".join(reasons)) if reasons else None

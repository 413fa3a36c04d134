"""What an export leaves out, said when it is made and not when a test first needs it."""

from __future__ import annotations

from collections import Counter

from pilot.recording.action_events import KINDS
from pilot.recording.archive import SUFFIX, Recording
from pilot.recording.volo import Session
from pilot.recording.wording import counted


def lost_in_volo(session: Session) -> list[str]:
    lost = [f"Volo's format holds no screenshots, elements or decisions. A FILE{SUFFIX} keeps them."]
    if others := Counter(it.kind for it in session.exchanges if it.kind not in KINDS):
        names = ", ".join(f"{name} ({count})" for name, count in others.items())
        lost.append(f"Volo has no kind for {names}, so those are in agent_meta.extra and cannot be replayed.")
    return lost


def lost_in_archive(recording: Recording) -> list[str]:
    lost = []
    if unkept := sum(step.after is None and bool(step.fingerprint_after) for step in recording.steps):
        lost.append(f"The run did not keep the screen after {counted(unkept, 'action')}. A replay stops at the first.")
    if any(step.outcome == "in_doubt" for step in recording.steps):
        lost.append("The run was cut off in the middle of an action. A replay stops there.")
    if not recording.decisions:
        lost.append("No model decided anything in this run, so a replay needs a model of its own.")
    return lost

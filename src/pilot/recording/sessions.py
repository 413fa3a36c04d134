"""A recording as action events, which keep a hash of each screen and nothing else of it."""

from __future__ import annotations

import uuid
from datetime import UTC, datetime
from pathlib import Path

from pydantic import JsonValue

from pilot.core.errors import UsageError
from pilot.core.geometry import Point
from pilot.core.target import Target
from pilot.perception.wording import quoted
from pilot.recording import files
from pilot.recording.action_events import Exchange, screenshot_hash
from pilot.recording.archive import ZIP_SIGNATURE, Recording, Step, read_recording
from pilot.recording.matching import AIMS, CLICKS
from pilot.recording.recorder import redacted, without_keys
from pilot.recording.volo import Origin, Session, read_session
from pilot.recording.wording import value_text


def load(path: Path) -> tuple[Session, Recording | None]:
    """A file of either format, told by its content. The recording comes with it if the file has screens."""
    try:
        with path.open("rb") as file:
            if not file.peek().startswith(ZIP_SIGNATURE):
                data = file.read(files.MAX_BYTES + 1)
                files.require_size(len(data), path)
                return read_session(data, path), None
    except OSError as error:
        raise UsageError(f"Cannot read the recording {path}: {error.strerror}.") from error
    recording = read_recording(path)
    return session_of(recording), recording


def session_of(recording: Recording) -> Session:
    steps = [step for step in recording.steps if step.outcome != "halted"]
    return Session(
        name="pilot",
        began=datetime.fromtimestamp(recording.began, UTC),
        identity=uuid.uuid5(uuid.NAMESPACE_URL, f"pilot:{recording.run_id!a}"),
        exchanges=[without_keys(_exchange_of(step)) for step in steps],
        times={index: datetime.fromtimestamp(step.at, UTC) for index, step in enumerate(steps)},
        origin=Origin(run_id=recording.run_id, task=redacted(recording.task), status=recording.status),
    )


def _exchange_of(step: Step) -> Exchange:
    kind, value = _kind_and_value(step)
    ok = None if step.outcome == "in_doubt" else step.outcome not in ("refused", "failed")
    result: dict[str, JsonValue] = {"ok": ok, "outcome": step.outcome, "detail": step.detail, "action": step.text}
    # A refusal sends no input, so it leaves the screen as it was.
    after = step.fingerprint_after or (step.fingerprint if step.outcome == "refused" else "")
    return Exchange(
        kind=kind,
        target=" to ".join(map(_target_text, step.targets, step.points)) or _written_target(step),
        value=value,
        screen=screenshot_hash(step.fingerprint) if step.fingerprint else None,
        result=result | ({"outputs": step.outputs} if step.outputs else {}),
        screen_after=screenshot_hash(after) if after else None,
    )


def _kind_and_value(step: Step) -> tuple[str, str]:
    """The value tells apart all of the actions that share a kind, except ways of typing the same text."""
    given = step.arguments
    match step.name:
        case name if name in CLICKS:
            modifiers = given.get("modifiers")
            held = map(str, modifiers) if isinstance(modifiers, list) else ()
            return "click", "+".join(filter(None, [*held, name.removesuffix("click").rstrip("_")]))
        case "type":
            return "type", str(given.get("text", "")) + ("\n" if given.get("enter") else "")
        case "press":
            repeat = given.get("repeat", 1)
            return "key", f"{given.get('key')}" + ("" if repeat == 1 else f" x{repeat}")
        case "hold_key":
            return "key", f"{given.get('keys')} for {given.get('duration')} s"
        case "scroll":
            return "scroll", f"{given.get('direction')} {given.get('amount', 5)}"
        case "open":
            return "navigate", str(given.get("app_or_file_or_url", ""))
        case "zoom":
            return "screenshot", value_text(given.get("region"))
        case "screenshot" | "done" | "infeasible":
            # A name or a summary is a remark, which changes nothing that the action does.
            return step.name, ""
    own = {name: it for name, it in given.items() if not (step.targets and name in AIMS)}
    return step.name, ", ".join(f"{name}={value_text(it)}" for name, it in own.items())


def _target_text(target: Target, point: Point) -> str:
    caption = target.name or target.label or target.description
    if target.offset is not None or not caption:
        return f"{point.x},{point.y}"
    return f"{target.role} {quoted(caption)}" + (f" in the row of {quoted(target.row[0])}" if target.row else "")


def _written_target(step: Step) -> str:
    """For an action that was refused before its target was found."""
    given = step.arguments
    if step.name not in (*CLICKS, "type", "scroll"):
        return ""
    if given.get("x") is not None:
        return f"{given['x']},{given.get('y')}"
    return str(given.get("description") or "") if given.get("element") is None else f"element {given['element']}"

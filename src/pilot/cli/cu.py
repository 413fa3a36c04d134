"""`pilot cu`: export, inspect, replay and compare recordings. Imports wait for a command, to keep `--help` quick."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pilot.cli.flags import AsJson
from pilot.cli.terminal import print_json, reader_may_be_gone
from pilot.core.errors import UsageError

if TYPE_CHECKING:
    from pilot.recording.action_events import Exchange
    from pilot.recording.archive import Recording
    from pilot.recording.volo import Session

app = typer.Typer(help="Export, inspect, replay and compare recordings for tests.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(metavar="FILE", help="A recording in Volo's format, or in Pilot's own.")]


class Format(StrEnum):
    VOLO = "volo"
    PILOT = "pilot"


@app.command()
def export(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, a unique prefix of it, or 'last'.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="One that ends in .pilot keeps the screens.")],
    chosen: Annotated[Format | None, typer.Option("--format", help="Whatever FILE is called.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a stored run as action events in Volo's format, or with its screens in Pilot's own."""
    from pilot.core.home import pilot_home
    from pilot.recording.archive import SUFFIX, write_recording
    from pilot.recording.export import recording_of
    from pilot.recording.losses import lost_in_archive, lost_in_volo
    from pilot.recording.sessions import session_of
    from pilot.recording.volo import write_session
    from pilot.recording.wording import counted, plain
    from pilot.storage.runs import RunStore

    kind = chosen or (Format.PILOT if file.suffix.lower() == SUFFIX else Format.VOLO)
    with RunStore(pilot_home()) as store:
        recording = recording_of(store, store.resolve(run))
        session = session_of(recording)
        if kind is Format.PILOT:
            write_recording(recording, store.image, file)
        else:
            write_session(session, file)
    lost = lost_in_archive(recording) if kind is Format.PILOT else lost_in_volo(session)
    count = len(session.exchanges)
    if as_json:
        print_json({"run_id": recording.run_id, "file": str(file), "format": kind, "actions": count, "lost": lost})
    else:
        print(plain("\n".join([f"Wrote {counted(count, 'action')} of run {recording.run_id} to {file}.", *lost])))


@app.command()
def inspect(file: File, as_json: AsJson = False) -> None:
    """List a recording's actions, each with its screens and its outcome."""
    from pilot.recording.sessions import load
    from pilot.recording.wording import counted, one_line

    session, recording = load(file)
    hashes = {it for exchange in session.exchanges for it in (exchange.screen, exchange.screen_after) if it}
    with reader_may_be_gone():
        if as_json:
            about = {"format": Format.PILOT if recording else Format.VOLO, "name": session.name}
            about |= {"created_at": session.began.isoformat()}
            origin = session.origin and session.origin.model_dump()
            actions = [exchange.model_dump() for exchange in session.exchanges]
            print_json({**about, "run": origin, "screens": len(hashes), "actions": actions})
            return
        totals = f"{counted(len(session.exchanges), 'action')} on {counted(len(hashes), 'screen')}"
        kind = "Pilot's format, with the screens" if recording else "Volo's format"
        print(f"{one_line(session.name, 80) or 'Unnamed'}: {totals}, in {kind}")
        if origin := session.origin:
            print(one_line(f"Run {origin.run_id}, {origin.status}: {origin.task}", 300))
        for number, exchange in enumerate(session.exchanges, start=1):
            print(f"{number:4}  {_line_of(exchange)}")


@app.command()
def replay(
    file: File,
    whole_run: Annotated[bool, typer.Option("--run", help="Replay the whole agent run of a .pilot file.")] = False,
    as_json: AsJson = False,
) -> None:
    """Answer each JSON action event on standard input with its recorded outcome, or with a flag."""
    from pilot.recording.archive import read_recording
    from pilot.recording.sessions import load

    if whole_run:
        _replay_run(file, read_recording(file), as_json)
    else:
        _answer_events(load(file)[0], as_json)


@app.command()
def diff(first: File, second: File, as_json: AsJson = False) -> None:
    """Show where two recordings differ in their actions, screens or outcomes. Exits 1 if they do."""
    from pilot.recording.differences import differences
    from pilot.recording.sessions import load
    from pilot.recording.wording import counted

    found = list(differences(load(first)[0], load(second)[0]))
    with reader_may_be_gone():
        if as_json:
            print_json({"same": not found, "differences": [it.model_dump() for it in found]})
        else:
            for it in found:
                note = f"  (another {' and '.join(it.fields)})" if it.fields else ""
                if it.first:
                    print(f"-{it.first_number:4}  {_line_of(it.first)}")
                if it.second:
                    print(f"+{it.second_number:4}  {_line_of(it.second)}{note}")
            print(f"{counted(len(found), 'difference')}." if found else "The recordings are the same.")
    raise typer.Exit(1 if found else 0)


def _replay_run(file: Path, recording: Recording, as_json: bool) -> None:
    from pilot.cli.tasks import carry_out
    from pilot.client.seat import RECORDING
    from pilot.client.simulation import settings_for

    carry_out(
        lambda pilot: pilot.run(recording.task),
        as_json=as_json,
        view=False,
        desktop=f"{RECORDING}{file}",
        settings=settings_for(recording),
    )


def _answer_events(session: Session, as_json: bool) -> None:
    from pilot.recording.player import ERROR, FLAGGED, Player
    from pilot.recording.wording import counted

    if sys.stdin is None:
        raise UsageError("Standard input is closed. Give one JSON action event to a line there.")
    player, answers, totals = Player(session.exchanges), [], Counter[str]()
    print(f"Replaying {counted(len(session.exchanges), 'action')}. Give one JSON event to a line.", file=sys.stderr)
    with reader_may_be_gone():
        for answer in map(player.answer_line, _input_lines()):
            totals[next((key for key in (FLAGGED, ERROR) if key in answer), "replayed")] += 1
            if as_json:
                answers.append(answer)
            else:
                # Whoever writes the events may be waiting for each answer.
                print(json.dumps(answer), flush=True)
        if as_json:
            print_json(answers)
    print(f"{totals['replayed']} replayed, {totals[FLAGGED]} flagged, {totals[ERROR]} unreadable.", file=sys.stderr)


def _input_lines() -> Iterator[bytes]:
    """Those that are not blank. Of one past the limit, just enough to show that it is."""
    from codecs import BOM_UTF8

    from pilot.recording.player import MAX_LINE_BYTES

    while line := sys.stdin.buffer.readline(MAX_LINE_BYTES + 1):
        rest = line
        while len(rest) > MAX_LINE_BYTES and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(MAX_LINE_BYTES + 1)
        if line.removeprefix(BOM_UTF8).strip():
            yield line


def _line_of(exchange: Exchange) -> str:
    from pilot.perception.wording import quoted
    from pilot.recording.wording import one_line, value_text

    screens = " -> ".join(f"{one_line(it or '?', 40)[:8]:8}" for it in (exchange.screen, exchange.screen_after))
    result = exchange.result
    outcome = result["outcome"] if isinstance(result, dict) and "outcome" in result else result
    action = " ".join([exchange.kind, exchange.target, quoted(exchange.value, 80) if exchange.value else ""])
    return f"{screens}  {one_line(action, 160)}: {one_line(value_text(outcome), 80)}"

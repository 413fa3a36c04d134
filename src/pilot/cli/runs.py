"""`pilot runs`: look at stored runs, and remove them. Imports wait for a command, to keep `pilot --help` quick."""

from __future__ import annotations

import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pilot.core.errors import UsageError

if TYPE_CHECKING:
    from pilot.storage.runs import RunStore

app = typer.Typer(help="List, inspect and remove stored runs.", no_args_is_help=True)

_RUN_HELP = "A run's id, a unique prefix of it, or 'last'."
Run = Annotated[str, typer.Argument(metavar="RUN", help=_RUN_HELP)]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]


@app.command("list")
def list_runs(
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many runs to list.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List the newest runs."""
    from rich.console import Console
    from rich.text import Text

    from pilot.cli.progress import label
    from pilot.recording.wording import dollars, one_line

    with _store() as store:
        runs = [(result, store.started_at(result.run_id)) for result in store.list(limit)]
    if as_json:
        _print_json([result.model_dump() | {"started_at": at} for result, at in runs])
        return
    if not runs:
        typer.echo('There are no runs yet. Start one with `pilot run "TASK"`.')
        return
    console = Console(soft_wrap=True)
    width = max(len("STATUS"), *(len(result.status) for result, _ in runs))
    heading = f"{'RUN':12}  {'STARTED':16}  {'STATUS':{width}}  STEPS  {'COST':>7}  "
    room = max(20, console.width - len(heading)) if console.is_terminal else 200
    console.print(Text(heading + "TASK", "bold"))
    for result, at in runs:
        line = Text(f"{result.run_id:12}  {datetime.fromtimestamp(at):%Y-%m-%d %H:%M}  ") + label(result.status)
        line.pad_right(width - len(result.status))
        console.print(line + f"  {result.steps:5}  {dollars(result.cost_usd):>7}  {one_line(result.task, room)}")


@app.command()
def show(
    run: Run,
    events: Annotated[bool, typer.Option("--events", help="Also print the run's events.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show how a run ended, or how far it has come."""
    from rich.console import Console
    from rich.text import Text

    from pilot.cli.progress import print_result, progress_lines
    from pilot.recording.wording import one_line

    with _store() as store:
        result = store.result(store.resolve(run))
        history = store.events(result.run_id) if events else []
    if as_json:
        _print_json(result.model_dump() | ({"events": [event.model_dump() for event in history]} if events else {}))
        return
    console = Console(soft_wrap=True)
    console.print(Text.assemble(("Task: ", "bold"), one_line(result.task, 4000)))
    for event in history:
        for line in progress_lines(event, verbose=True):
            console.print(line)
    print_result(result)


@app.command()
def report(
    run: Run,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it to this file instead.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a run's HTML report again, and print its path."""
    from pilot.recording.report import write_report
    from pilot.recording.wording import plain

    with _store() as store:
        run_id = store.resolve(run)
        path = str(write_report(store, run_id, out))
    if as_json:
        _print_json({"run_id": run_id, "report": path})
    else:
        typer.echo(plain(path))


@app.command()
def delete(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help=_RUN_HELP)], as_json: AsJson = False
) -> None:
    """Delete runs, with their reports, their screenshots and all that was learned from them."""
    with _store() as store:
        run_ids = list(dict.fromkeys(map(store.resolve, runs)))
        store.delete(*run_ids)
    _print_deleted(run_ids, as_json)


@app.command()
def prune(
    older_than: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Delete only runs last active more than DAYS ago.")
    ] = None,
    keep: Annotated[int | None, typer.Option(min=0, metavar="N", help="Keep the N newest runs.")] = None,
    as_json: AsJson = False,
) -> None:
    """Delete old runs. Give --older-than, --keep or both. A live run is never deleted."""
    if older_than is not None and not 0 <= older_than <= timedelta.max.days:
        raise UsageError(f"--older-than takes a number of days from 0 up, such as 30, not {older_than:g}.")
    with _store() as store:
        deleted = store.prune(None if older_than is None else timedelta(days=older_than), keep)
    _print_deleted(deleted, as_json)


def _store() -> RunStore:
    from pilot.core.home import pilot_home
    from pilot.storage.runs import RunStore

    return RunStore(pilot_home())


def _print_deleted(run_ids: list[str], as_json: bool) -> None:
    from pilot.recording.wording import counted

    if as_json:
        _print_json({"deleted": run_ids})
    else:
        typer.echo(f"Deleted {counted(len(run_ids), 'run')}.")


def _print_json(value: object) -> None:
    # JSON has no NaN or Infinity, which an action's arguments or outputs may hold.
    finite = json.loads(json.dumps(value), parse_constant=lambda _: None)
    typer.echo(json.dumps(finite, indent=2))

"""`pilot memory`: see and forget what Pilot has learned. Imports wait for a command."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from pilot.cli import flags
from pilot.cli.terminal import print_json
from pilot.core.errors import UsageError

if TYPE_CHECKING:
    from pathlib import Path

    from pilot.memory.recollection import Memory
    from pilot.storage.episodes import Episode
    from pilot.storage.failures import FailurePattern
    from pilot.storage.sightings import Sighting

app = typer.Typer(help="See and forget what Pilot has learned.", no_args_is_help=True)

Limit = Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="The most to list of each kind.")]


@app.command("list")
def list_memory(limit: Limit = 20, config: flags.Config = None, as_json: flags.AsJson = False) -> None:
    """List the newest episodes, what keeps failing, and what descriptions turned out to mean."""
    with _memory(config) as memory:
        found = memory.episodes(limit), memory.failures()[:limit], memory.sightings("", limit)
    _print(*found, as_json, 'Nothing has been learned yet. Start with `pilot run "TASK"`.')


@app.command()
def search(
    words: Annotated[list[str], typer.Argument(metavar="TEXT", help="A task, in any words.")],
    limit: Limit = 10,
    config: flags.Config = None,
    as_json: flags.AsJson = False,
) -> None:
    """Find episodes by meaning and by words, and failure patterns and sightings that hold the text."""
    from pilot.memory.words import storable

    if not (text := storable(" ".join(words)).strip()):
        raise UsageError('Say what to look for, as in: pilot memory search "enter an order"')
    with _memory(config) as memory:
        found = memory.search(text, limit), memory.failures(text)[:limit], memory.sightings(text, limit)
    _print(*found, as_json, "Nothing was found.")


@app.command()
def show(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, a unique prefix of it, or 'last'.")],
    config: flags.Config = None,
    as_json: flags.AsJson = False,
) -> None:
    """Show an episode, with each step's action, target, position and result."""
    from pilot.recording.wording import one_line

    with _memory(config) as memory:
        episode, steps = memory.episode(run), memory.steps(run)
    if as_json:
        return print_json(episode.model_dump() | {"steps": [it.model_dump(mode="json") for it in steps]})
    print(f"Task: {one_line(episode.task, 2000)}\n{episode.status}: {one_line(episode.summary, 2000)}\n")
    rows = [
        (str(it.step), it.action, f"{it.role} {it.name}", "{}, {}".format(*it.point) if it.point else "", it.outcome)
        for it in steps
    ]
    return _print_table(("STEP", "ACTION", "TARGET", "AT", "RESULT"), rows)


@app.command()
def forget(
    runs: Annotated[
        list[str] | None, typer.Argument(metavar="[RUN...]", help="Delete these runs, and all that came from them.")
    ] = None,
    application: Annotated[
        str | None, typer.Option("--app", metavar="NAME", help="An application's failure patterns and sightings.")
    ] = None,
    failure: Annotated[int | None, typer.Option(metavar="ID", help="One failure pattern.")] = None,
    sighting: Annotated[int | None, typer.Option(metavar="ID", help="One sighting.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every run that is not live, and every sighting.")] = False,
    config: flags.Config = None,
    as_json: flags.AsJson = False,
) -> None:
    """Forget runs, with their screenshots and all that was learned from them. Playbooks that you named stay."""
    if sum([bool(runs), everything, *(it is not None for it in (application, failure, sighting))]) != 1:
        raise UsageError("Say what to forget, with one of: RUN..., --app NAME, --failure ID, --sighting ID or --all.")
    with _memory(config) as memory:
        before = len(memory.failures()), memory.count_sightings()
        deleted = memory.forget_all() if everything else memory.forget_runs(runs or ())
        if application is not None:
            memory.forget_app(application)
        if failure is not None:
            memory.forget_failure(failure)
        if sighting is not None:
            memory.forget_sighting(sighting)
        _print_forgotten(deleted, before[0] - len(memory.failures()), before[1] - memory.count_sightings(), as_json)


def _memory(config: Path | None) -> Memory:
    from pilot.core.config import load_settings
    from pilot.core.home import pilot_home
    from pilot.memory.recollection import Memory

    return Memory(pilot_home(), load_settings(config).memory, lambda text: typer.echo(text, err=True))


def _print(
    episodes: Sequence[Episode],
    failures: Sequence[FailurePattern],
    sightings: Sequence[Sighting],
    as_json: bool,
    if_empty: str,
) -> None:
    from pilot.memory.failures import described

    kinds = {"episodes": episodes, "failures": failures, "sightings": sightings}
    if as_json:
        return print_json({kind: [it.model_dump(mode="json") for it in found] for kind, found in kinds.items()})
    if not any(kinds.values()):
        return print(if_empty)
    _print_table(
        ("RUN", "ENDED", "STATUS", "TASK"),
        [(it.run_id, f"{datetime.fromtimestamp(it.at):%Y-%m-%d %H:%M}", it.status, it.task) for it in episodes],
    )
    _print_table(("FAILURE", "IN", "WHAT"), [(str(it.id), it.site or it.app, described(it)) for it in failures])
    return _print_table(
        ("SIGHTING", "IN", "DESCRIPTION", "MEANT"),
        [(str(it.id), it.site or it.app, it.description, f"{it.target.role} {it.target.name}") for it in sightings],
    )


def _print_table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from pilot.recording.wording import one_line

    table = Table(Column(headings[0], no_wrap=True), *headings[1:], box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(one_line(cell, 160)) for cell in row))
    if rows:
        Console(width=None if Console().is_terminal else 240).print(table, "")


def _print_forgotten(runs: list[str], failures: int, sightings: int, as_json: bool) -> None:
    from pilot.recording.wording import counted

    if as_json:
        return print_json({"deleted": runs, "failures": failures, "sightings": sightings})
    counts = counted(len(runs), "run"), counted(failures, "failure pattern"), counted(sightings, "sighting")
    return print("Forgot {}, {} and {}.".format(*counts))

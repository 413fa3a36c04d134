"""`pilot bench server`."""

from __future__ import annotations

from typing import Annotated

from typer import Option

from pilot.cli import flags
from pilot.cli.bench.tables import announce, closing_line, print_tables, verdict_table
from pilot.cli.terminal import print_json, run_until_signalled
from pilot.core.errors import UsageError


def server(
    clients: Annotated[int, Option(min=2, max=500, metavar="N", help="WebSocket clients, of which one stalls.")] = 50,
    rounds: Annotated[int, Option(min=1, max=100, metavar="N", help="Pairs of runs.")] = 7,
    orders: Annotated[int, Option(min=1, max=100, metavar="N", help="Orders that each run enters.")] = 6,
    as_json: flags.AsJson = False,
) -> None:
    """Time a replay on the server while many clients follow its events, against one that nobody follows."""
    from pilot import api

    if not api.has_libraries():
        raise UsageError(api.NO_LIBRARIES)
    from pilot.bench.server import measure
    from pilot.desktop.sandbox.programs import require_gtk_for_python

    require_gtk_for_python()
    report = run_until_signalled(measure(clients, rounds, orders, announce))
    if as_json:
        print_json(report.model_dump())
    else:
        print_tables(verdict_table(report.verdicts))
        print(f"Each run had about {report.events} events. {closing_line(report)}")

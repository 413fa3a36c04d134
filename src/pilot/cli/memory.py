"""`pilot memory`."""

import typer

app = typer.Typer(help="See and forget what Pilot has learned.", no_args_is_help=True)

"""`pilot demo`: a real job in a real application, with a model's recorded decisions in place of a key."""

from __future__ import annotations

import shlex
from pathlib import Path

import typer

from pilot.cli import flags
from pilot.cli.tasks import carry_out

NOTE = "Call the dentist on Monday at 9."
FILE_NAME = "reminder.txt"
TASK = f'Write "{NOTE}" in Mousepad and save it as {FILE_NAME} in the working folder.'
DECISIONS = Path(__file__).with_name("demo.jsonl")


def demo(view: flags.View = False, no_isolation: flags.NoIsolation = False, as_json: flags.AsJson = False) -> None:
    """Write and save a note in Mousepad, in a sandbox, with no model key."""
    import tempfile

    from pilot.core.home import pilot_home, private_folder
    from pilot.desktop.sandbox.programs import EDITOR

    EDITOR.require()
    # A new folder each time, so that an earlier demo's file cannot pass the check.
    folder = Path(tempfile.mkdtemp(prefix="", dir=private_folder(pilot_home(), "demo")))
    typer.echo(
        f"Task: {TASK}\nNo model is called: the decisions are recorded ones. "
        f"The application, the input and the check of {folder / FILE_NAME} are real.",
        err=True,
    )
    check = f"grep -qxF {shlex.quote(NOTE)} {shlex.quote(str(folder / FILE_NAME))}"
    carry_out(
        lambda pilot: pilot.run(TASK, check=check),
        as_json=as_json,
        view=view,
        desktop="sandbox",
        open="mousepad",
        share=folder,
        isolation=not no_isolation,
        # The recorded decisions name English menus and buttons.
        env={"LANG": "C.UTF-8", "LANGUAGE": "en"},
        replay_llm=DECISIONS,
    )

"""Run Pilot as users do: through its classes on a named desktop, or as a command."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import asynccontextmanager
from pathlib import Path
from types import SimpleNamespace

from pilot import AsyncPilot
from pilot.desktop import named
from pilot.desktop.spec import SandboxSpec, Share
from tests.support.forks import forked

PILOT = str(Path(sys.executable).with_name("pilot"))


@asynccontextmanager
async def workplace(share, **options):
    """A named sandbox. `desktop` is the test's own way in, and `pilot(...)` makes an AsyncPilot that drives it."""
    name = f"test-{uuid.uuid4().hex[:8]}"
    desktop = await named.start(name, SandboxSpec(shares=(Share(str(share)),), **options))
    pilots = []

    def pilot(**arguments):
        pilots.append(AsyncPilot(name, **arguments))
        return pilots[-1]

    try:
        yield SimpleNamespace(name=name, desktop=desktop, share=share, pilot=pilot)
    finally:
        for each in pilots:
            await each.close()
        await desktop.stop()


def command(*arguments, env=None, fresh=False, **options):
    """The finished `pilot` process, with `json` set if that was asked for. Unless `fresh`, it is a quick fork."""
    environment = os.environ | (env or {})
    fork = None if fresh or options.keys() - {"cwd"} else forked("pilot", environment)
    finished = subprocess.run(
        [*(fork or [PILOT]), *map(str, arguments)],
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=200,
        **options,
    )
    finished.json = json.loads(finished.stdout) if "--json" in arguments else None
    return finished


def does(*actions):
    """A reply in the text form."""
    return "\n".join(["THOUGHT: On with the task.", *(f"ACTION: {action}" for action in actions)])


def number_of(observation, caption, role=None):
    (found,) = [
        it for it in observation.elements if it.caption == caption and it.role != "text" and role in (None, it.role)
    ]
    return found.id

"""Processes that are forked from one which has imported Pilot already, since importing is most of what a start costs.

Each is a real process with its own streams, folder and environment, but it is no child of its caller, and signals
other than a fatal one do not reach it through the caller. A test of those, or of starting itself, needs a fresh one.
"""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.witness import APPS

# Python and the C library read these as they start, so a fork cannot take other values.
READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "MALLOC_", "TZ")
_servers = {}


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith(READ_AT_START)}


@contextmanager
def serving(module, *imports):
    """Lets `forked` run a module. Nothing is imported until it first does."""
    with tempfile.TemporaryDirectory() as folder:
        address = str(Path(folder, "socket"))
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
            listener.bind(address)
            listener.listen()
            words = [sys.executable, "-P", APPS / "fork_server.py", str(listener.fileno()), module, *imports]
            # A fork keeps what Python has found out about its streams, so they must not be files or terminals.
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            server = subprocess.Popen(words, pass_fds=[listener.fileno()], start_new_session=True, **pipes)
        _servers[module] = server, address, _read_at_start(os.environ)
        try:
            yield
        finally:
            del _servers[module]
            server.communicate()


def forked(module, environment):
    """What to run in place of `python -m module`, or None if only a fresh process will do."""
    if module in _servers:
        server, address, started_with = _servers[module]
        if server.poll() is None and _read_at_start(environment) == started_with:
            return [sys.executable, "-I", "-S", str(APPS / "fork_caller.py"), address]
    return None

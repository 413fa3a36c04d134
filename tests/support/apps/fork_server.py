"""Imports Pilot once, and forks a process for each caller. tests/support/forks.py starts it.

Usage: fork_server.py LISTENING_DESCRIPTOR MODULE_TO_RUN [MODULE_TO_IMPORT...]
"""

import gc
import importlib
import marshal
import os
import runpy
import select
import signal
import socket
import sys

MAX_REQUEST = 1 << 18


def next_caller(listener, imports):
    """Returns only in a child. The server ends when its standard input closes."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        if imports:
            load(imports)
            imports = ()
        caller, _ = listener.accept()
        if not os.fork():
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            return caller
        caller.close()
    os._exit(0)


def load(imports):
    gc.disable()
    for name in imports:
        importlib.import_module(name)
    # A collection in a child would write to every object, and so copy every page.
    gc.freeze()
    gc.enable()


def become(caller):
    """Returns in a process with the caller's streams, folder and environment, which dies if the caller does."""
    request, streams, _, _ = socket.recv_fds(caller, MAX_REQUEST, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    if pid := os.fork():
        if caller in select.select([caller, os.pidfd_open(pid)], [], [])[0]:
            os.kill(pid, signal.SIGKILL)
        else:
            caller.send(marshal.dumps(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])))
        os._exit(0)
    caller.close()
    os.setsid()
    sys.argv[1:], folder, environment = marshal.loads(request)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)


descriptor, module, *imports = sys.argv[1:]
become(next_caller(socket.socket(fileno=int(descriptor)), imports))
runpy.run_module(module, run_name="__main__", alter_sys=True)

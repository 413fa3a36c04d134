"""Stands for a process of fork_server.py: hands over its streams, folder and environment, and ends as that does.

Usage: fork_caller.py SOCKET [ARGUMENT...]
"""

import marshal
import os
import signal
import socket
import sys

address, *arguments = sys.argv[1:]
with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
    server.connect(address)
    request = (arguments, os.getcwd(), dict(os.environ))  # noqa: PTH109 (pathlib takes longer to import than all this)
    socket.send_fds(server, [marshal.dumps(request)], [0, 1, 2])
    code = marshal.loads(server.recv(64))
if code < 0:
    signal.raise_signal(-code)
os._exit(code % 256)

"""Pass standard input to the helper, and print its answer. It is started for each call, so it imports little.

Usage: python3 -c SOURCE NAME PATIENCE
If no helper answers, it prints the address at which to start one, and exits with 75.
"""

import os
import socket
import sys
import time
import zlib


def address_of(name: str) -> str:
    """A sandbox without isolation, or a second display, must not reach another desktop's helper."""
    home = os.environ.get("HOME", "")
    folder = (os.environ.get("XDG_RUNTIME_DIR") or f"{home}/.cache") + "/pilot-bridges"
    os.makedirs(folder, mode=0o700, exist_ok=True)  # noqa: PTH103
    return f"{folder}/{zlib.crc32(repr((name, home, os.environ.get('DISPLAY'))).encode()):08x}"


def greeted(address: str) -> "socket.socket | None":
    """Nothing is sent before the greeting, so a helper that is just leaving cannot take a call with it."""
    helper = socket.socket(socket.AF_UNIX)
    try:
        helper.connect(address)
        return helper if helper.recv(1) else None
    except (FileNotFoundError, ConnectionError):
        return None


def main(name: str, patience: str) -> int:
    address, deadline = address_of(name), time.monotonic() + float(patience)
    while not (helper := greeted(address)):
        if time.monotonic() >= deadline:
            sys.stdout.write(address)
            return 75
        time.sleep(0.02)
    helper.sendall(sys.stdin.buffer.read())
    sys.stdout.buffer.write(helper.makefile("rb").readline())
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

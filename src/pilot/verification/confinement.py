"""A command that can read a desktop's files and do nothing else. It is plain bubblewrap, so any desktop can run it."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence

# Each architecture's audit number, and its numbers for socket and io_uring_setup, which can also make one.
_ARCHITECTURES = ((0xC000003E, 41, 425), (0xC00000B7, 198, 425))
_LOAD, _EQUAL, _AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _DENY, _KILL = 0x7FFF0000, 0x0005000D, 0x80000000
_X32_CALLS = 0x40000000
# The filter has to arrive on a descriptor of its own.
_SCRIPT = r"""
filter=$1 hidden=$2; shift 2
IFS='
'
for path in $hidden; do
    case $path in /*) ;; '~/'*) path=$HOME/${path#??} ;; *) path=$PWD/$path ;; esac
    if [ -d "$path" ]; then set -- --tmpfs "$path" "$@"
    elif [ -f "$path" ]; then set -- --ro-bind /dev/null "$path" "$@"; fi
done
exec 8<&0
printf "$filter" | env -i PATH="$PATH" HOME="$HOME" LANG=C.UTF-8 TMPDIR=/dev/shm bwrap --seccomp 9 --unshare-all \
    --new-session --die-with-parent --cap-drop ALL --ro-bind / / --dev /dev --tmpfs /proc "$@" 9<&0 <&8 8<&-
"""


def confined(command: Sequence[str], hidden: Sequence[str], mounts: Mapping[str, str]) -> list[str]:
    """`mounts` shows each folder in the place of another."""
    binds = [word for place, folder in mounts.items() for word in ("--ro-bind", folder, place)]
    octal = "".join(f"\\{byte:03o}" for byte in _without_sockets())
    return ["/bin/sh", "-fc", _SCRIPT, "sh", octal, "\n".join(hidden), *binds, "--", *command]


def _without_sockets() -> bytes:
    """A read-only mount does not block a socket, and through one a check could move the pointer or drive an office."""
    program = []
    for architecture, socket, ring in _ARCHITECTURES:
        program += [
            (_LOAD, 0, 0, 4), (_EQUAL, 0, 6, architecture), (_LOAD, 0, 0, 0), (_AT_LEAST, 3, 0, _X32_CALLS),
            (_EQUAL, 2, 0, socket), (_EQUAL, 1, 0, ring), (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _DENY),
        ]  # fmt: skip
    return b"".join(struct.pack("<HBBI", *it) for it in (*program, (_RETURN, 0, 0, _KILL)))

"""Keep a process that handles screens for hours from growing."""

from __future__ import annotations

import ctypes
import platform

_M_MMAP_THRESHOLD = -3
_LARGE = 1 << 20


def map_large_blocks() -> None:
    """Left alone, glibc comes to put screen-sized blocks on its heap, where small ones between them pin the gaps."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE)

"""Whether Pilot can drive the user's own display."""

from __future__ import annotations

import contextlib
import io
import os
import sys


def in_wayland_session() -> bool:
    return os.environ.get("XDG_SESSION_TYPE") == "wayland" or bool(os.environ.get("WAYLAND_DISPLAY"))


WAYLAND_PROBLEM = "this is a Wayland session, in which one program cannot see or control another's windows"


def local_problem() -> str | None:
    if sys.platform != "linux":
        return "only Linux desktops are supported"
    name = os.environ.get("DISPLAY")
    if not name:
        return WAYLAND_PROBLEM if in_wayland_session() else "DISPLAY is not set"

    from Xlib import error
    from Xlib.display import Display

    try:
        # python-xlib prints its warnings about cookies to standard output.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.closing(Display(name)) as display:
            if display.query_extension("XWAYLAND"):
                return WAYLAND_PROBLEM
            # Before version 23, only the names of its outputs give Xwayland away.
            if in_wayland_session() and display.has_extension("RANDR"):
                resources = display.screen().root.xrandr_get_screen_resources()
                outputs = (display.xrandr_get_output_info(it, resources.config_timestamp) for it in resources.outputs)
                return WAYLAND_PROBLEM if any(output.name.startswith("XWAYLAND") for output in outputs) else None
    except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError, OverflowError):
        return WAYLAND_PROBLEM if in_wayland_session() else f"the display {name} does not accept a connection"
    return None

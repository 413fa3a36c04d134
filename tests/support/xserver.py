"""Ask an X server for its state directly, so that no test has to trust the backend's own report."""

from contextlib import asynccontextmanager, closing

import pytest
from Xlib import X
from Xlib.display import Display
from Xlib.protocol.event import event_class

from tests.support.witness import eventually


async def output_of(desktop, *command, stdin=b""):
    result = await desktop.run(list(command), 30, stdin)
    assert result.exit_code == 0, result.stderr.decode()
    return result.stdout


async def window_titled(desktop, title):
    async def find():
        return next((it for it in await desktop.windows() if title in it.title), None)

    return await eventually(find, 60)


@asynccontextmanager
async def running(desktop, title, *command):
    """Runs an application, and gives its window once that is active and drawn."""
    mark = await desktop.change_mark()
    pid = await desktop.launch(list(command))
    try:
        window = await window_titled(desktop, title)
        await desktop.focus_window(window.id)
        await desktop.settle(mark, 5, 10)
        yield await window_titled(desktop, title)
    finally:
        await output_of(desktop, "sh", "-c", f"kill -KILL {pid} || true")

        async def gone():
            return all(title not in it.title for it in await desktop.windows())

        await eventually(gone)


@asynccontextmanager
async def server_of(desktop):
    info = await desktop.describe()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XAUTHORITY", info.xauthority)
        # python-xlib keeps one table of events for all servers, but Xvnc and Xvfb number theirs differently.
        patch.setattr("Xlib.protocol.display.Display.event_classes", dict(event_class))
        display = Display(info.display)
    with closing(display):
        yield display


def anything_down(display):
    buttons = X.Button1Mask | X.Button2Mask | X.Button3Mask
    return any(display.query_keymap()) or bool(display.screen().root.query_pointer().mask & buttons)


def keyboard_state(display):
    """The symbols of every key, and the mask that holds Caps Lock."""
    rows = [[keysym for keysym in row if keysym] for row in display.get_keyboard_mapping(8, 248)]
    return rows, display.screen().root.query_pointer().mask

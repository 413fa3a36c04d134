import pytest

from pilot.core.errors import InputRefusedError
from pilot.core.geometry import Box, Point, Size
from tests.support.witness import SYSTEM_PYTHON, Witness, eventually
from tests.support.xserver import output_of, running, server_of

TK_WINDOWS = """
import tkinter
root = tkinter.Tk()
root.title("Tk main")
root.geometry("200x100+50+50")
root.update()
for geometry, kind in (("1x1+5+5", "menu"), ("50x50+-500+-500", "menu"), ("80x20+300+300", "tooltip")):
    extra = tkinter.Toplevel()
    extra.overrideredirect(True)
    extra.attributes("-type", kind)
    extra.geometry(geometry)
root.update()
dialog = tkinter.Toplevel()
dialog.title("Tk question")
dialog.transient(root)
root.mainloop()
"""
FLICKER = """
import itertools, time, tkinter
root = tkinter.Tk()
for count in itertools.count():
    extra = tkinter.Toplevel()
    extra.overrideredirect(count % 2)
    root.update()
    time.sleep(count % 10 / 500)
    extra.destroy()
"""


def pixel(frame, point):
    start = (point.y * frame.size.width + point.x) * 4
    return frame.bgrx[start : start + 3]


async def test_windows_are_listed_bottom_to_top_and_follow_every_change(desktop, start_witness):
    lower, upper = await start_witness(title="Größe 😀", at=(40, 50)), await start_witness(at=(200, 90))
    first, second = await desktop.windows()
    assert (first.id, first.title, first.app, first.pid) == (lower.window, "Größe 😀", "Witness.py", lower.pid)
    assert (first.active, second.active, first.kind) == (False, True, "normal")
    assert first.frame[:2] == (40, 50)
    assert first.box.y > first.frame.y
    assert first.frame.encloses(first.box)
    assert first.box.encloses(lower.box("Save"))

    await output_of(desktop, "xdotool", "windowminimize", "--sync", str(lower.window))
    assert {it.id: it.minimized for it in await desktop.windows()} == {lower.window: True, upper.window: False}
    await desktop.focus_window(lower.window)
    await desktop.type_text("back", lower.window)
    await lower.expect_value("Name", "back")
    top = (await desktop.windows())[-1]
    assert (top.id, top.active, top.minimized) == (lower.window, True, False)

    await output_of(desktop, "xdotool", "set_window", "--name", "Renamed", str(lower.window))
    await output_of(desktop, "xdotool", "windowmove", "--sync", str(lower.window), "300", "200")
    top = (await desktop.windows())[-1]
    assert (top.title, top.frame[:2]) == ("Renamed", (300, 200))


async def test_a_window_on_another_workspace_is_minimized_until_it_is_focused(start_sandbox, share):
    desktop = await start_sandbox()
    witness = await Witness.start(desktop, share)
    await output_of(desktop, "xdotool", "set_num_desktops", "2", "set_desktop_for_window", str(witness.window), "1")

    async def states():
        return [(it.minimized, it.active) for it in await desktop.windows() if it.id == witness.window]

    async def away():
        return await states() == [(True, False)]

    await eventually(away)
    await desktop.focus_window(witness.window)
    assert await states() == [(False, True)]


async def test_a_client_side_shadow_is_no_part_of_the_window(desktop, witness):
    (before,) = await desktop.windows()
    async with server_of(desktop) as server:
        window = server.create_resource_object("window", witness.window)
        window.change_property(server.get_atom("_GTK_FRAME_EXTENTS"), server.get_atom("CARDINAL"), 32, [1, 2, 3, 4])
        server.sync()
    (after,) = await desktop.windows()
    for old, new in ((before.box, after.box), (before.frame, after.frame)):
        assert new == Box.from_corners(old.x + 1, old.y + 3, old.right - 2, old.bottom - 4)


async def test_dialogs_and_tooltips_are_told_apart_and_helper_windows_are_left_out(desktop):
    async with running(desktop, "Tk question", SYSTEM_PYTHON, "-c", TK_WINDOWS):
        windows = await desktop.windows()
    assert sorted(it.kind for it in windows) == ["dialog", "normal", "tooltip"]
    assert [it.box for it in windows if it.kind == "tooltip"] == [Box(300, 300, 80, 20)]


async def test_windows_that_vanish_while_being_read_are_skipped(start_sandbox):
    desktop = await start_sandbox()
    pid = await desktop.spawn([SYSTEM_PYTHON, "-c", FLICKER])
    seen = set()
    while len(seen) < 20:
        assert await desktop.exit_of(pid) is None
        seen.update(it.id for it in await desktop.windows())


async def test_focusing_a_window_that_is_gone_is_refused(desktop):
    with pytest.raises(InputRefusedError, match="no window 12345"):
        await desktop.focus_window(12345)


async def test_capture_and_clicks_agree_on_the_second_of_two_monitors(start_sandbox, share):
    desktop = await start_sandbox(size=Size(3200, 1080))
    await output_of(desktop, "xrandr", "--setmonitor", "left", "1600/400x1080/270+0+0", "VNC-0")
    await output_of(desktop, "xrandr", "--setmonitor", "right", "1600/400x1080/270+1600+0", "none")
    witness = await Witness.start(desktop, share, at=(2200, 300))
    save, field = witness.box("Save").center, witness.box("Email").center
    frame = await desktop.capture()
    assert save.x > 2200
    assert frame.size == (3200, 1080)
    assert pixel(frame, field) == b"\xff\xff\xff" != pixel(frame, Point(field.x - 1600, field.y))
    await desktop.click(save, "left", 1, ())
    assert [it["widget"] for it in await witness.expect("pressed")] == ["Save"]
    assert [(it["x"], it["y"]) for it in witness.events("click")] == [save]


async def test_the_size_follows_a_change_of_resolution(start_sandbox):
    desktop = await start_sandbox()
    await desktop.capture()
    for size in (Size(1920, 1080), Size(800, 600)):
        await output_of(desktop, "xrandr", "-s", "{}x{}".format(*size))
        frame = await desktop.capture()
        assert frame.size == (await desktop.describe()).size == size
        assert len(frame.bgrx) == size.width * size.height * 4
    with pytest.raises(InputRefusedError, match="800x600"):
        await desktop.move_pointer(Point(900, 100))

"""Windows, and applications and buses that fail."""

import asyncio
import socket

import pytest

from pilot.desktop.atspi.bus import Connection
from pilot.desktop.atspi.reader import NO_BUS, AccessibilityReader
from tests.support.trees import eventually, matching


async def test_the_active_window_comes_first_and_hides_the_other(driver):
    await driver.desktop.launch(["/usr/bin/python3", "two_windows.py"])
    await driver.find("S 59")
    await driver.still()
    windows = {it.title: it for it in await driver.desktop.windows()}
    for front, back in (("First", "Second"), ("Second", "First")):
        await driver.desktop.focus_window(windows[front].id)
        await driver.find(f"{front[0]} 0", state="focused")
        elements = (await driver.still()).elements
        assert [(it.name, it.window) for it in elements[:60]] == [
            (f"{front[0]} {n}", windows[front].id) for n in range(60)
        ]
        behind = elements[60:]
        assert 0 < len(behind) < 60
        assert all(it.window == windows[back].id and "focused" not in it.states for it in behind)
        assert not any(it.box.intersection(windows[front].frame) for it in behind)

    await driver.desktop.run(["xdotool", "windowminimize", str(windows["Second"].id)], 10, b"")
    await driver.gone("S 0")
    await driver.find("F 59")


async def test_a_frozen_application_is_reported_and_the_others_are_still_read(driver):
    desktop = driver.desktop
    await desktop.launch(["/usr/bin/python3", "two_windows.py"])
    await driver.find("S 59")
    pid = await driver.open_form("gtk3")
    field = await driver.find("Name", "textbox")

    await desktop.run(["sh", "-c", f"kill -STOP {pid}"], 10, b"")
    async with asyncio.timeout(20):
        tree = await desktop.tree()
        assert await desktop.full_text(field.handle) is None
        assert (await desktop.capture()).bgrx
    assert tree.omitted == ("Gtk3.py is not responding, so its elements are not listed.",)
    assert matching(tree, "F 0")
    assert not matching(tree, "Save")

    await desktop.run(["sh", "-c", f"kill -CONT {pid}"], 10, b"")
    await driver.find("Name", "textbox", handle=field.handle)
    await desktop.run(["sh", "-c", f"kill -KILL {pid}"], 10, b"")
    await driver.gone("Save")
    assert (await driver.still()).omitted == ()
    for handle in (field.handle, "", "nonsense", ":1.1/a b"):
        assert await desktop.full_text(handle) is None


async def test_an_application_cannot_lead_the_reader_to_a_socket_outside_the_sandbox(driver, tmp_path):
    with socket.socket(socket.AF_UNIX) as outside:
        outside.bind(str(tmp_path / "outside"))
        outside.listen()
        outside.setblocking(False)
        await driver.desktop.launch(["env", "NO_AT_BRIDGE=1", "/usr/bin/python3", "impostor.py", outside.getsockname()])

        async def omitted():
            return (await driver.tree()).omitted

        assert "answers that make no sense" in (await eventually(omitted))[0]
        with pytest.raises(BlockingIOError):
            outside.accept()


@pytest.mark.parametrize("address", ["unix:path={}/link", "unix:path={}/../outside", "unix:abstract={}", "nonsense"])
async def test_an_address_that_leaves_its_folder_is_refused(tmp_path, address):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path / "outside")
    with socket.socket(socket.AF_UNIX) as outside:
        outside.bind(str(tmp_path / "outside"))
        with pytest.raises(OSError, match=r"is not in|names no Unix socket"):
            await Connection.open(address.format(folder), folder)


@pytest.mark.parametrize("address", [None, "", "nonsense", "unix:path={}/missing"])
async def test_with_no_bus_the_tree_says_so(tmp_path, address):
    reader = AccessibilityReader(None, address and address.format(tmp_path))
    assert not await reader.connect()
    assert (await reader.tree()).omitted == (NO_BUS,)
    assert await reader.full_text(":1.1/a") is None
    await reader.close()


async def test_without_a_session_bus_the_address_comes_from_the_root_window(desktop, monkeypatch):
    info = await desktop.describe()
    monkeypatch.setenv("DISPLAY", info.display)
    monkeypatch.setenv("XAUTHORITY", info.xauthority)
    reader = AccessibilityReader(None, None)
    assert await reader.connect()
    await reader.close()

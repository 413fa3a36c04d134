import asyncio
import string
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot import AsyncPilot
from pilot.core.errors import DesktopUnavailableError, InputRefusedError, UsageError
from pilot.core.geometry import Box, Point, Size
from pilot.desktop.protocol import DesktopInfo
from pilot.desktop.viewer import Viewer
from pilot.desktop.vnc import link
from pilot.desktop.vnc.address import Address
from pilot.desktop.vnc.desktop import VncDesktop
from tests.support.vnc import FakeVnc, connected, listening, rectangle, update
from tests.support.witness import eventually

GREETING = b"RFB 003.008\n"
LOGGED_IN = GREETING + b"\x01\x01" + bytes(4)


@pytest.fixture
def server():
    return FakeVnc()


@pytest.fixture
async def desktop(server):
    async with listening(server.serve) as address, connected(address) as desktop:
        yield desktop


@pytest.mark.parametrize("text", ["http://a/b_c", string.ascii_letters + string.digits + string.punctuation + " "])
async def test_text_is_exact_on_a_server_that_ignores_implied_shift(server, desktop, text):
    await desktop.type_text(text, None)
    assert (server.typed, server.down) == (text, set())


@pytest.mark.parametrize("minor", [3, 5, 7, 8, 889])
async def test_each_version_of_the_protocol_gives_the_picture(minor):
    server = FakeVnc(minor)
    async with listening(server.serve) as address, connected(address) as desktop:
        assert (await desktop.capture()).bgrx == server.pixels


async def test_packed_and_copied_rectangles_are_painted(server, desktop):
    packer = zlib.compressobj()
    for shade in (1, 2):
        server.fill((4, 4, 8, 8), shade)
        packed = packer.compress(server.raw((4, 4, 8, 8))[12:]) + packer.flush(zlib.Z_SYNC_FLUSH)
        server.writer.write(update(rectangle((4, 4, 8, 8), 6, struct.pack("!I", len(packed)) + packed)))
    server.fill((30, 30, 8, 8), 2)
    server.writer.write(update(rectangle((30, 30, 8, 8), 1, struct.pack("!HH", 4, 4))))
    assert (await desktop.capture()).bgrx == server.pixels


async def test_only_pixels_that_differ_are_a_change_and_a_caret_is_none(server, desktop):
    mark = await desktop.change_mark()
    server.fill((9, 12, 1, 16), 0)
    server.writer.write(update(server.raw((0, 0, 64, 16)), server.raw((0, 16, 64, 32))))
    assert not (await desktop.settle(mark, 0.05, 1)).changed
    server.fill((20, 20, 10, 5), 255)
    server.writer.write(update(server.raw((0, 0, 64, 48))))
    settling = await desktop.settle(mark, 10, 10)
    assert (settling.changed, settling.at_rest, settling.mark) == (True, True, mark + 1)
    assert await desktop.changed_boxes(mark) == [Box(9, 12, 1, 16), Box(20, 20, 10, 5)]


async def test_a_resized_screen_is_read_afresh(server, desktop):
    mark = await desktop.change_mark()
    server.size, server.pixels = (80, 20), bytearray(b"\x01\x02\x03\x00" * 1600)
    server.writer.write(update(rectangle((0, 0, 80, 20), -223)))
    assert (await desktop.capture()).bgrx == server.pixels
    assert [it.box for it in await desktop.windows()] == await desktop.changed_boxes(mark) == [Box(0, 0, 80, 20)]
    with pytest.raises(InputRefusedError, match="outside the screen, which is 80x20"):
        await desktop.click(Point(5, 30), "left", 1, ())


@pytest.mark.parametrize("gesture", ["hold", "drag"])
async def test_nothing_stays_down_after_a_cancelled_call(server, desktop, gesture):
    holding = gesture == "hold"
    call = desktop.hold(("ctrl", "A"), 60) if holding else desktop.drag(Point(1, 1), Point(60, 40), ("ctrl",))
    task = asyncio.create_task(call)
    await eventually(lambda: server.down and (holding or server.buttons))
    task.cancel()
    await asyncio.wait([task])
    await desktop.close()
    assert (server.down, server.buttons) == (set(), 0)


async def test_a_lost_connection_ends_a_wait_and_every_later_call(server, desktop):
    waiting = asyncio.create_task(desktop.settle(await desktop.change_mark(), 200, 0))
    server.writer.close()
    for call in (waiting, desktop.capture(), desktop.type_text("a", None)):
        with pytest.raises(DesktopUnavailableError, match=r"Display unavailable: .* closed the connection"):
            await call


async def test_a_server_that_stops_answering_is_given_up(server, desktop, monkeypatch):
    monkeypatch.setattr(link, "ANSWER_TIMEOUT", 0.1)
    server.answers = False
    with pytest.raises(DesktopUnavailableError, match="has not answered"):
        await desktop.capture()


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (update(rectangle((0, 0, 65535, 65535), 0)), "off its screen"),
        (update(rectangle((0, 0, 8, 8), 1, struct.pack("!HH", 60, 0))), "off its screen"),
        (update(rectangle((0, 0, 65535, 65535), -223)), "a screen of 65535x65535"),
        (update(rectangle((0, 0, 65535, 65535), -239)), "a cursor of"),
        (update(rectangle((0, 0, 8, 8), 6, b"\xff" * 4)), "a packed rectangle of 4294967295 bytes"),
        (update(rectangle((0, 0, 8, 8), 6, b"\0\0\0\2xx")), "cannot be unpacked"),
        (update(rectangle((0, 0, 8, 8), 7)), "encoding 7"),
        (b"\x03\0\0\0\xff\xff\xff\xff", "a clipboard of"),
        (b"\x63", "unknown type 99"),
    ],
)
async def test_an_absurd_message_is_refused_before_its_body(server, desktop, message, complaint):
    server.writer.write(message)
    with pytest.raises(DesktopUnavailableError, match=complaint):
        await desktop.capture()


@pytest.mark.parametrize(
    ("said", "error", "complaint"),
    [
        (b"", DesktopUnavailableError, "did not answer as a VNC server"),
        (b"SSH-2.0-OpenSSH_9.2\r\n", DesktopUnavailableError, "is not a VNC server"),
        (GREETING + b"\0\0\0\0\5Busy\x1b", DesktopUnavailableError, r"refused the connection: 'Busy\\x1b'"),
        (GREETING + b"\x01\x02", UsageError, "asks for a password. Put it in PILOT_VNC_PASSWORD"),
        (GREETING + b"\x01\x13", UsageError, "security types 19"),
        (LOGGED_IN + struct.pack("!HH16xI", 65535, 65535, 0), DesktopUnavailableError, "a screen of 65535x65535"),
        (LOGGED_IN + struct.pack("!HH16xI", 0, 0, 0), DesktopUnavailableError, "a screen of 0x0"),
        (LOGGED_IN + struct.pack("!HH16xI", 64, 48, 2**31), DesktopUnavailableError, "a name of"),
    ],
)
async def test_a_server_that_cannot_be_used_is_explained(said, error, complaint, monkeypatch):
    async def serve(reader, writer):
        writer.write(said)
        await reader.read()

    if not said:
        monkeypatch.setattr(link, "CONNECT_TIMEOUT", 0.1)
    async with listening(serve) as address:
        with pytest.raises(error, match=complaint):
            await VncDesktop.connect(address, "")


@pytest.mark.parametrize(
    "rest", [":hunter2@127.0.0.1:1", "127.0.0.1:1?password=hunter2", "127.0.0.1:hunter2", "127.0.0.1:1/hunter2"]
)
async def test_a_password_in_the_address_is_refused_and_not_repeated(rest):
    async with AsyncPilot(f"vnc://{rest}") as pilot:
        with pytest.raises(UsageError, match="vnc://HOST:PORT") as raised:
            await pilot.observe()
    assert "hunter2" not in str(raised.value)


@given(st.text("ab1.:[]/-_ ", max_size=12))
def test_an_address_is_refused_or_survives_being_stored(rest):
    try:
        address = Address.parse(f"vnc://{rest}")
    except UsageError:
        return
    assert Address.parse(str(address)) == address
    assert 0 < address.port < 65536


@pytest.mark.parametrize(("options", "flag"), [({"open": "xterm"}, "--open"), ({"size": "800x600"}, "--size")])
async def test_flags_that_cannot_apply_are_refused(server, options, flag):
    async with listening(server.serve) as address, AsyncPilot(str(address), **options) as pilot:
        with pytest.raises(UsageError, match=flag):
            await pilot.observe()


@pytest.mark.parametrize(("kind", "advice"), [("vnc", "your own VNC viewer"), ("recording", "report")])
def test_a_viewer_is_refused_with_fitting_advice(kind, advice):
    with pytest.raises(UsageError, match=advice):
        Viewer(DesktopInfo(kind, Size(64, 48), ""))

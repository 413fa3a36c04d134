from pilot.core.geometry import Box, Point
from tests.support.witness import eventually
from tests.support.xserver import server_of


async def test_a_mark_reflects_all_that_was_drawn_and_a_caret_is_no_change(desktop):
    caret, patch = Box(900, 20, 2, 18), Box(950, 60, 40, 30)
    async with server_of(desktop) as server:
        root = server.screen().root
        pen = root.create_gc(foreground=0xFF0000)
        mark = await desktop.change_mark()
        await desktop.move_pointer(Point(700, 700))
        root.fill_rectangle(pen, *caret)
        server.sync()
        assert await desktop.change_mark() == mark
        assert await desktop.changed_boxes(mark) == [caret]
        settling = await desktop.settle(mark, 0.1, 30)
        assert (settling.changed, settling.at_rest, settling.mark) == (False, True, mark)
        root.fill_rectangle(pen, *patch)
        server.sync()
        assert await desktop.change_mark() > mark
        assert await desktop.changed_boxes(mark) == [caret, patch]


async def test_settling_outlasts_an_application_that_stalls_after_its_first_repaint(desktop, start_witness):
    witness = await start_witness(stall=1)
    mark = await desktop.change_mark()
    await desktop.click(witness.box("Stall").center, "left", 1, ())
    settling = await desktop.settle(mark, 0.2, 30)
    assert (settling.changed, settling.at_rest) == (True, True)
    assert any(box.intersection(witness.box("Status")) for box in await desktop.changed_boxes(mark))


async def test_a_frozen_application_is_not_at_rest(desktop, witness):
    await witness.signal("STOP")
    assert not (await desktop.settle(await desktop.change_mark(), 0, 0.3)).at_rest


async def test_an_endless_spinner_times_one_wait_out_and_is_then_ignored(desktop, witness):
    async def restless():
        settling = await desktop.settle(mark, 30, 1)
        return settling.changed and not settling.at_rest

    mark = await desktop.change_mark()
    await desktop.click(witness.box("Spin").center, "left", 1, ())
    await eventually(restless)

    mark = await desktop.change_mark()
    await desktop.click(witness.box("Subscribe").center, "left", 1, ())
    settling = await desktop.settle(mark, 30, 30)
    assert (settling.changed, settling.at_rest) == (True, True)
    assert witness.value("Subscribe")


async def test_a_flood_of_repaints_is_reported_as_the_whole_screen_and_then_detail_returns(desktop):
    async with server_of(desktop) as server:
        root = server.screen().root
        pen = root.create_gc(foreground=0x00FF00)
        mark = await desktop.change_mark()
        for _ in range(20):
            for index in range(1000):
                root.fill_rectangle(pen, index % 100 * 8, index // 100 * 8, 6, 6)
            server.sync()
        settling = await desktop.settle(mark, 30, 30)
        assert (settling.changed, settling.at_rest) == (True, True)
        assert await desktop.changed_boxes(mark) == [Box(0, 0, 1280, 800)]
        root.fill_rectangle(pen, 5, 5, 10, 10)
        server.sync()
        assert await desktop.changed_boxes(settling.mark) == [Box(5, 5, 10, 10)]

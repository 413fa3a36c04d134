from hypothesis import given
from hypothesis import strategies as st

from pilot.core.element import Element
from pilot.core.geometry import Box, Point, Size
from pilot.desktop.protocol import Frame, Tree
from pilot.desktop.updates import Follower, Sight, Updates, updated
from pilot.desktop.x11.screen import X11Screen
from tests.support.trees import Driver, eventually

elements = st.builds(
    Element, st.just("text"), st.sampled_from("ab"), st.just(Box(0, 0, 5, 5)), handle=st.sampled_from(["", *"1234"])
)
frames = st.lists(st.sampled_from([b"x", b"y"]), min_size=1, max_size=3).map(
    lambda strips: Frame(Size(1, 16 * len(strips)), tuple(strips))
)
sights = st.builds(Sight, st.builds(Tree, st.lists(elements).map(tuple)), st.just(()), frames, st.just((0, 0)))


@given(st.lists(st.tuples(sights, st.integers(0, 1), st.booleans())))
def test_each_of_two_drivers_gets_the_whole_sight_whatever_updates_were_lost(turns):
    host, drivers = Updates(), [(None, None), (None, None)]
    for sight, who, lost in turns:
        number, known = drivers[who]
        update = host.telling(sight, number)
        if not lost:
            drivers[who] = update.number, updated(known, update)
            assert drivers[who][1] == sight


async def test_only_what_changed_is_sent_and_the_pixels_equal_a_whole_capture(desktop, share, monkeypatch):
    driver, follower = Driver(desktop, share), Follower(desktop)
    await driver.open_form("gtk3")
    whole = await desktop.update(None)
    again = await desktop.update(whole.number)
    assert whole.tree.elements
    assert again.tree.elements == ()
    assert len(again.strips) < len(whole.strips) / 4

    info = await desktop.describe()
    monkeypatch.setenv("XAUTHORITY", info.xauthority)
    screen = X11Screen(info.display)

    async def agree():
        sight = await follower.sight()
        return sight.frame == await screen.capture() and sight.tree == await desktop.tree()

    try:
        await eventually(agree)
        await driver.click("Express", "checkbox")
        await eventually(agree)
        await driver.move_window(Point(37, 91))
        await eventually(agree)
    finally:
        await screen.close()

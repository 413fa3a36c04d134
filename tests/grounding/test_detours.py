import pytest
from PIL import Image

from pilot.actions.detours import can_detour
from pilot.actions.pointer import Click
from pilot.grounding.layers.keyboard import Keyboard
from pilot.grounding.search import Search
from pilot.perception.observation import Observation
from tests.support.screens import element, screen, window

FILE = element("menu", "File")
SAVE = Click(description="Save")


async def keys_for(description, snapshot):
    search = Search(
        description, Observation(snapshot, Image.new("RGB", (1, 1))), can_detour(SAVE, description, snapshot, None)
    )
    way = (await Keyboard().answer(search)).way
    return way and way.keys


@pytest.mark.parametrize(
    ("description", "keys"),
    [("the Save icon", "ctrl+s"), ("Save as", "ctrl+shift+s"), ("Save all", None), ("Undo", None), ("Close", None)],
)
async def test_a_shortcut_stands_for_exactly_its_command_and_needs_its_menu(description, keys):
    assert await keys_for(description, screen(FILE)) == keys


@pytest.mark.parametrize(
    "snapshot",
    [
        screen(),
        screen(FILE, url="http://shop.test/"),
        screen(FILE, element("terminal")),
        screen(FILE, element("button", "OK", in_dialog=True)),
        screen(FILE, windows=[window(1), window(2, kind="dialog")]),
        screen(FILE, windows=[window(1), window(2, kind="popup")]),
    ],
    ids=["no menu", "a browser", "a terminal", "a drawn dialog", "a dialog", "an open menu"],
)
async def test_no_shortcut_is_pressed_where_it_may_do_something_else(snapshot):
    assert await keys_for("Save", snapshot) is None


def test_a_target_that_was_seen_and_has_gone_is_not_worked_around():
    assert not can_detour(SAVE, "Save", screen(FILE), screen(FILE, element("button", "Save")))

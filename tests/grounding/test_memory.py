"""Memory proposes and the live screen decides. The screens are drawn, and the store is real."""

import pytest
from PIL import Image, ImageDraw

from pilot.core.events import EventStream
from pilot.core.geometry import Point
from pilot.core.secrets import Secrets
from pilot.core.settings import Settings
from pilot.grounding.assembly import MEMORY_LAYERS, cascade_of
from pilot.grounding.recollection import Recollection
from pilot.grounding.search import Search
from pilot.perception.observation import Observation
from pilot.storage.sightings import Sightings
from tests.support.screens import SIZE, element, screen

RING, SQUARE = ("ellipse", "black"), ("rectangle", "black")


def drawn(icons, *elements, in_tree=True, **details):
    """`icons` maps each centre to a shape and a colour."""
    image = Image.new("RGB", SIZE, "white")
    for (x, y), (shape, colour) in icons.items():
        getattr(ImageDraw.Draw(image), shape)((x - 9, y - 9, x + 9, y + 9), outline=colour, width=3)
    buttons = [element("button", x=x - 16, y=y - 16, width=32, height=32) for x, y in icons if in_tree]
    return Observation(screen(*buttons, *elements, **details), image)


@pytest.fixture
def store(tmp_path):
    with Sightings(tmp_path) as sightings:
        yield sightings


@pytest.fixture
def cascade(store):
    memory = Recollection(lambda: store, Secrets())
    return cascade_of(Settings(), {"accessibility", "structure", *MEMORY_LAYERS}, None, EventStream(), memory=memory)


def teach(cascade, description, point, seen):
    cascade.memory.hit(description, Point(*point), seen, "vision")


async def ask(cascade, description, seen):
    found = await cascade.ground(Search(description, seen))
    return found.layer and (found.layer, *found.answer.point)


@pytest.fixture(params=[True, False], ids=["an element", "pixels only"])
def in_tree(request):
    return request.param


async def test_it_is_found_in_its_place_and_followed_when_it_swaps_with_another(cascade, in_tree):
    first = drawn({(100, 100): RING, (200, 100): SQUARE}, in_tree=in_tree)
    teach(cascade, "the ring icon", (100, 100), first)
    assert await ask(cascade, "Ring button in the toolbar", first) == ("cache", 100, 100)
    swapped = drawn({(200, 100): RING, (100, 100): SQUARE}, in_tree=in_tree)
    assert await ask(cascade, "the ring icon", swapped) == ("anticipation", 200, 100)


@pytest.mark.parametrize(
    "icons",
    [{(100, 100): SQUARE}, {(100, 100): ("ellipse", "red")}, {(100, 100): RING, (900, 600): RING}, {}],
    ids=["replaced", "another colour", "a twin far away", "gone"],
)
async def test_it_is_not_used_where_the_screen_no_longer_bears_it_out(cascade, in_tree, icons):
    teach(cascade, "the ring icon", (100, 100), drawn({(100, 100): RING}, in_tree=in_tree))
    assert await ask(cascade, "the ring icon", drawn(icons, in_tree=in_tree)) is None


async def test_a_newcomer_that_may_fit_as_well_ends_it(cascade):
    teach(cascade, "the round icon", (100, 100), drawn({(100, 100): RING}))
    assert await ask(cascade, "the round icon", drawn({(100, 100): RING, (200, 100): ("ellipse", "red")})) is None


async def test_data_in_the_description_must_still_be_on_screen(cascade, in_tree):
    def row(name):
        return drawn({(300, 100): RING}, element("text", name, y=90), in_tree=in_tree)

    teach(cascade, "the ring for Smith 12", (300, 100), row("Smith 12"))
    assert await ask(cascade, "the ring for Smith 12", row("Smith 12")) == ("cache", 300, 100)
    assert await ask(cascade, "the ring for Smith 123", row("Smith 12")) is None
    assert await ask(cascade, "the ring for Smith 12", row("Smith 123")) is None


async def test_one_of_several_twins_holds_only_while_the_window_is_the_same(cascade):
    def rows(*names):
        return drawn(
            {(300, 100): RING, (300, 150): RING}, *(element("text", it, y=90 + 50 * at) for at, it in enumerate(names))
        )

    teach(cascade, "the overdue ring", (300, 150), rows("May", "March"))
    assert await ask(cascade, "the overdue ring", rows("May", "March")) == ("cache", 300, 150)
    assert await ask(cascade, "the overdue ring", rows("March", "May")) is None


async def test_fewer_or_other_words_do_not_recall_it(cascade):
    seen = drawn({(100, 100): RING, (200, 100): SQUARE})
    teach(cascade, "the thin ring", (100, 100), seen)
    assert [await ask(cascade, it, seen) for it in ("the ring", "the broken thin ring", "the red thin ring")] == [
        None
    ] * 3
    teach(cascade, "the zoom in icon", (200, 100), seen)
    assert await ask(cascade, "the zoom icon", seen) is None


async def test_a_remembered_thing_can_be_a_landmark(cascade):
    seen = drawn({(100, 100): RING, (140, 100): SQUARE})
    teach(cascade, "the ring", (100, 100), seen)
    assert await ask(cascade, "the icon right of the ring", seen) == ("cache", 140, 100)


async def test_five_sightings_carry_it_to_other_pages_but_not_to_other_sites(cascade):
    first, other = drawn({(100, 100): RING}, url="http://a.test/1"), drawn({(900, 600): RING}, url="http://a.test/2")
    teach(cascade, "the ring", (100, 100), first)
    for _ in range(4):
        assert await ask(cascade, "the ring", other) is None
        cascade.learn(await cascade.ground(Search("the ring", first)), worked=True)
    assert await ask(cascade, "the ring", other) == ("atlas", 900, 600)
    assert await ask(cascade, "the ring", drawn({(100, 100): RING}, url="http://b.test/1")) is None


async def test_a_miss_takes_its_trust_away(cascade):
    seen = drawn({(100, 100): RING})
    teach(cascade, "the ring", (100, 100), seen)
    cascade.learn(await cascade.ground(Search("the ring", seen)), worked=False)
    assert await ask(cascade, "the ring", seen) is None


def test_no_secret_is_stored_in_words_or_in_pixels(store):
    memory = Recollection(lambda: store, Secrets({"PIN": "hunter22"}))
    memory.hit("the ring beside hunter22", Point(100, 100), drawn({(100, 100): RING}), "vision")
    memory.hit("the ring", Point(100, 100), drawn({(100, 100): RING}, in_tree=False), "vision")
    assert store.count() == 0
    field = element("textbox", x=60, y=85, height=30)
    memory.hit("the code", Point(100, 100), drawn({(100, 100): RING}, field, in_tree=False), "vision")
    assert [it.patch for it in store.list()] == [b""]


async def test_a_damaged_store_costs_only_the_saving(tmp_path, caplog):
    (tmp_path / "pilot.db").write_bytes(b"not a database" * 100)
    memory = Recollection(lambda: Sightings(tmp_path), Secrets())
    cascade = cascade_of(Settings(), MEMORY_LAYERS, None, EventStream(), memory=memory)
    assert await ask(cascade, "the ring", drawn({(100, 100): RING})) is None
    assert "damaged" in caplog.text


@pytest.mark.parametrize(
    ("taught", "asked"),
    [
        ("the magic wand", "fuzzy select tool"),
        ("the heart icon", "the favourites button with a heart"),
        ("the layer opacity slider", "the opacity of the layer"),
        ("the slider for opacity", "the opacity slider"),
        ("the eye next to the sky layer", "visibility toggle of the sky layer"),
        ("the refresh brushes button", "the circular arrow below the brushes"),
    ],
)
async def test_its_gist_in_other_words_recalls_it(cascade, in_tree, taught, asked):
    seen = drawn({(100, 100): RING, (200, 100): SQUARE}, in_tree=in_tree)
    teach(cascade, taught, (100, 100), seen)
    assert await ask(cascade, asked, seen) == ("cache", 100, 100)


@pytest.mark.parametrize(
    ("taught", "asked"),
    [
        ("the zoom in icon", "the zoom out icon"),
        ("the magnifier", "the search icon"),
        ("the heart icon", "the star icon"),
        ("the clone tool", "the paintbrush"),
        ("the print dropdown", "the printer"),
        ("the volume slider", "the volume button"),
        ("the layer opacity slider", "the brush opacity slider"),
        ("the ring in the square", "the square in the ring"),
        ("the icon next to the bell", "the bell"),
        ("the eye next to the bell", "the bell next to the eye"),
    ],
)
async def test_shared_words_with_another_gist_do_not_recall_it(cascade, taught, asked):
    seen = drawn({(100, 100): RING}, in_tree=False)
    teach(cascade, taught, (100, 100), seen)
    assert await ask(cascade, asked, seen) is None

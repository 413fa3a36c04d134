import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from pilot.actions.values import Values
from pilot.core.geometry import Box, Point
from pilot.perception import patches
from pilot.perception.popups import Popup
from pilot.playbooks.matching import Matcher
from pilot.playbooks.model import Mark
from pilot.playbooks.patterns import fits, names, same_value
from pilot.playbooks.sweeping import shift_between
from tests.support.screens import element, list_of, screen, window

NAMES = ["Smith 12", "Smith 123", "smith 12", "Smith 1", "Smith 12 B", "Smith.12", "{name}", ".*"]


def found(mark, snapshot, **values):
    return Matcher(mark, Values(parameters=values)).find(snapshot)


@given(st.lists(st.sampled_from(NAMES), max_size=8), st.sampled_from(NAMES), st.booleans())
def test_a_row_is_found_by_exactly_its_value(names, wanted, rows):
    live = list_of(names, rows=rows)
    buttons = found(Mark(role="button", name="Delete", row=["{name}"]), live, name=wanted)
    assert [live.elements[it.id - 2].name for it in buttons] == [it for it in names if it == wanted]


@given(st.text(max_size=12), st.text(max_size=12))
def test_a_value_in_a_pattern_is_plain_text(value, other):
    values = Values(parameters={"v": value})
    if value.strip():
        assert fits("Open {v}!", f"Open {value.strip()}!", values)
    assert not fits("{v}", other, values) or value.split() == other.split() or not (value + other).isascii()


def test_a_name_in_another_column_is_not_the_row():
    def row(key, name, referrer):
        cells = [
            element("cell", name, x=0, row=key, label="Name"),
            element("cell", referrer, x=99, row=key, label="By"),
        ]
        return [*cells, element("button", "Open", x=200, row=key)]

    mark, live = Mark(role="button", name="Open", row={"Name": "{n}"}), screen(*row("1", "Ada", "Bob"))
    assert (len(found(mark, live, n="Ada")), found(mark, live, n="Bob"), found(mark, live, n="")) == (1, [], [])


def test_a_button_is_not_taken_from_another_dialog_section_or_application():
    windows = [window(1), window(2, "Delete everything?", kind="dialog")]
    live = screen(element("button", "Yes", window=2), element("textbox", "Street", section="Billing"), windows=windows)
    assert found(Mark(role="button", name="Yes", dialog="Delete {*}"), live)
    assert not found(Mark(role="button", name="Yes", dialog="Save?"), live)
    assert not found(Mark(role="button", name="Yes"), live)
    assert not found(Mark(role="textbox", name="Street", section="Shipping"), live)
    assert not found(Mark(role="textbox", name="Street", app="other"), live)


@pytest.mark.parametrize(
    ("pattern", "caption", "same"),
    [
        ("Name", "name: *", True), ("Save", "Save As", False), ("Save", "Save…", False),
        ("Order {#} saved", "Order 1,002 saved", True), ("Order {#} saved", "Order not saved", False),
    ],
)  # fmt: skip
def test_a_caption_is_matched_whole(pattern, caption, same):
    assert names(pattern, caption, Values()) is same


def test_many_wildcards_do_not_make_a_refusal_slow():
    assert not fits("{*}a" * 40 + "b", "a" * 2000, Values())


@pytest.mark.parametrize(
    ("shown", "entered", "same"),
    [
        ("$1,250.00", "1250", True), ("(555) 123-4567", "5551234567", True), ("123", "00123", False),
        ("1.5", "15", False), ("PO-775", "PO-77562", False), ("ADA", "Ada", False), ("-5", "5", False),
    ],
)  # fmt: skip
def test_only_the_layout_of_a_value_may_change(shown, entered, same):
    assert same_value(shown, entered) is same


@pytest.mark.parametrize(
    ("message", "buttons", "chosen"),
    [
        ("Version 2 is out.", ["Install now", "Remind me later"], "Remind me later"),
        ("Tip of the day", ["Close"], "Close"),
        ("Backups are on.", ["OK"], "OK"),
        ("You have unsaved work.", ["Discard", "Cancel"], None),
        ("You have unsaved work.", ["Discard", "Close"], None),
        ("By going on you accept the terms.", ["OK"], None),
        ("Allow access to the camera", ["Allow", "Not now"], None),
        ("Send 40 reminders", ["OK", "Cancel"], None),
        ("Send 40 reminders?", ["OK"], None),
        ("The disk is full: error 28", ["OK"], None),
        ("Your account", ["Close account"], None),
    ],
)
def test_a_popup_is_closed_only_by_a_button_that_decides_nothing(message, buttons, chosen):
    popup = Popup(window(2, "Notice"), (element("text", message), *(element("button", it) for it in buttons)))
    assert (popup.way_out() and popup.way_out().name) == chosen


@given(st.integers(0, 30), st.integers(1, 9))
def test_a_scroll_is_measured_by_the_rows_that_both_screens_show(top, by):
    def page(first):
        rows = [element("cell", f"Item {first + it}", y=40 + 24 * it, row=str(it)) for it in range(10)]
        return [element("heading", "Items"), *rows, *(element("button", "Open", y=it.box.y, row=it.row) for it in rows)]

    assert shift_between(page(top), page(top + by)) == 24 * by
    assert shift_between(page(top), page(top + 9 + by)) is None


@given(st.integers(30, 260), st.integers(30, 160))
def test_an_icon_is_found_by_its_pixels_and_a_twin_is_noticed(x, y):
    def drawn(*points):
        image = Image.new("RGB", (400, 200), "white")
        for left, top in points:
            ImageDraw.Draw(image).polygon([(left - 8, top + 8), (left, top - 8), (left + 9, top + 3)], "navy")
        return image

    patch, area = patches.patch_at(Point(50, 50), drawn((50, 50))), Box(0, 0, 400, 200)
    assert patches.places_of(patch, drawn((x, y)), area) == [(x, y)]
    assert len(patches.places_of(patch, drawn((x, y), (350, 100)), area)) == 2
    assert patches.places_of(patch, drawn(), area) == []

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from pilot.core.geometry import Box
from pilot.perception.ocr import TextReader
from pilot.perception.widgets import could_be, reads_as, with_widgets
from tests.perception.widget_score import Score, bare, captured, look_of
from tests.support.screens import element, screen, window

LOOKS = {
    "classic": {"theme": "tk", "palette": "", "flat": False, "labels": "left", "size": 10, "scaling": 1},
    "dark and flat": {"theme": "tk", "palette": "dark", "flat": True, "labels": "above", "size": 10, "scaling": 1.25},
    "clam": {"theme": "clam", "palette": "", "flat": False, "labels": "above", "size": 9, "scaling": 1},
    "zoomed": {"theme": "default", "palette": "night", "flat": False, "labels": "left", "size": 11, "scaling": 1.5},
}
FONT = ImageFont.truetype("DejaVuSans.ttf", 13)


@pytest.fixture(scope="module")
def reader():
    return TextReader("eng")


@pytest.fixture(scope="module")
def shots():
    looks = [look_of(seed, ["DejaVu Sans"]) | look for seed, look in enumerate(LOOKS.values())]
    return dict(zip(LOOKS, captured(looks), strict=True))


def drawn(*, texts=(), fields=()):
    image = Image.new("RGB", (420, 160), "#d9d9d9")
    pen = ImageDraw.Draw(image)
    for x, y, width in fields:
        pen.rectangle((x, y, x + width, y + 22), "white", "#777")
    for x, y, text in texts:
        pen.text((x, y + 4), text, "black", FONT)
    return image


def fields_in(snapshot, image, reader):
    return [it for it in with_widgets(snapshot, image, reader).elements if it.role == "textbox"]


@pytest.mark.parametrize("look", LOOKS)
def test_a_tk_form_gives_the_widgets_that_tk_says_it_has(look, shots, reader):
    score = Score(reader)
    score.add(*shots[look])
    # A heading with no lines between its titles does not always show where a column ends.
    assert [it for it in score.faults if it[:2] != ("missed", "truncated") or not LOOKS[look]["flat"]] == []
    assert score.counts["label", "right"] == 8
    assert score.counts["near miss refused", "right"] > 100


def test_a_moved_window_gives_the_same_elements_moved(shots, reader):
    image, _ = shots["classic"]
    desk = Image.new("RGB", (1280, 800), "teal")
    desk.paste(image, (200, 90))
    moved = with_widgets(screen(windows=[window(box=(200, 90, *image.size))]), desk, reader).elements
    at_home = with_widgets(bare(image), image, reader).elements
    assert list(moved) == [replace(it, box=it.box.shifted(200, 90)) for it in at_home]


def test_windows_with_a_tree_are_untouched(reader):
    image = drawn(texts=[(10, 10, "City")], fields=[(60, 10, 100)])
    with_tree = screen(element("button", "Save", window=2), windows=[window(2, box=(300, 100, 100, 50))])
    assert with_widgets(with_tree, image, reader) is with_tree
    phrase = element("text", "Clty", source="ocr", id=2)
    both = replace(
        with_tree, windows=(*bare(image).windows, *with_tree.windows), elements=(*with_tree.elements, phrase)
    )
    kept, *found = with_widgets(both, image, reader).elements
    assert kept is with_tree.elements[0]
    assert [(it.id, it.role, it.caption) for it in found] == [(3, "text", "City"), (4, "textbox", "City")]


def test_a_field_or_a_label_that_another_window_cuts_is_left_out(reader):
    texts = [(10, 10, "Name"), (10, 40, "Ship date"), (10, 70, "City"), (93, 70, "Oslo 12")]
    image = drawn(texts=texts, fields=[(90, y, 150) for y in (10, 40, 70)])
    covers = [window(2, box=(0, 38, 40, 26), kind="popup"), window(3, box=(132, 66, 200, 60), kind="popup")]
    for cover in covers:
        image.paste("yellow", cover.box.corners)
    found = fields_in(screen(windows=[*bare(image).windows, *covers]), image, reader)
    assert [it.label for it in found] == ["Name", ""]


def test_a_unit_after_one_field_is_not_the_label_of_the_next(reader):
    texts = [(10, 5, "Weight"), (200, 5, "Price"), (118, 28, "kg")]
    image = drawn(texts=texts, fields=[(10, 28, 100), (200, 28, 100)])
    assert [it.label for it in fields_in(bare(image), image, reader)] == ["Weight", "Price"]


def test_a_field_with_no_room_left_may_hide_more_than_it_shows(reader):
    width = int(FONT.getlength("Smith 12")) + 5
    image = drawn(texts=[(10, 10, "Name"), (63, 10, "Smith 12")], fields=[(60, 10, width)])
    (field,) = fields_in(bare(image), image, reader)
    assert (field.value, field.states) == ("Smith 12", ("truncated",))
    assert not reads_as(image, field.box, "Smith 12", reader)


def test_a_box_around_part_of_a_name_does_not_read_as_that_part(reader):
    image = drawn(texts=[(20, 20, "Smith 123")])
    (text,) = with_widgets(bare(image), image, reader).elements
    assert reads_as(image, text.box, "Smith 123", reader)
    for start in ("Smith 12", "Smith"):
        assert not reads_as(image, text.box._replace(width=int(FONT.getlength(start)) - 1), start, reader)
    assert not reads_as(image, Box(500, 0, 20, 20), "", reader)


@pytest.mark.parametrize(
    ("read", "wanted"),
    [("C-l0O7", "C-1007"), ("Srnith12", "Smith 12"), ("Ship date", "Ship date:"), ("'lan .", "Ian"), ("id", "Id")],
)
def test_a_slip_of_ocr_could_be_the_wanted_text(read, wanted):
    assert could_be(read, wanted)


@pytest.mark.parametrize(
    ("read", "wanted"),
    [("Smith 12", "Smith 123"), ("C-1001", "C-1007"), ("1.50", "150"), ("-5", "5"), (".5", "5"), ("Ali", "All")],
)
def test_another_name_or_number_could_not(read, wanted):
    assert not could_be(read, wanted)
    assert not could_be(wanted, read)


@given(st.text(max_size=12), st.integers(0, 10**6), st.integers(0, 10**6))
def test_different_numbers_are_never_confused(name, first, second):
    assert could_be(f"{name} {first}", f"{name} {second}") == (first == second)


@settings(max_examples=60)
@given(st.integers(1, 140), st.integers(1, 90), st.integers(0, 2**32))
def test_any_picture_gives_elements_that_lie_within_it(width, height, seed):
    dice, image = np.random.default_rng(seed), Image.new("RGB", (width, height), "white")
    for x, y, across, down, shade in dice.integers(0, [width, height, 120, 40, 5], (12, 5)).tolist():
        ImageDraw.Draw(image).rectangle((x, y, x + across, y + down), (shade * 60,) * 3, "black" if x % 2 else None)
    blind = TextReader("none")
    for found in with_widgets(bare(image), image, blind).elements:
        assert Box(0, 0, width, height).encloses(found.box)
        assert not reads_as(image, found.box, "Smith", blind)

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.grounding.description import find_described
from pilot.grounding.reading.reader import read_described
from tests.support.screens import element, list_of, screen, window


def icon(name, x, **details):
    return element("button", name, x=x, y=30, width=30, height=30, **details)


def card(title, x):
    return element("heading", title, x=x, y=300, width=150), element(
        "button", "Add to basket", x=x, y=340, handle=title
    )


DESK = screen(
    *(element("tab", name, x=100 * at, y=0) for at, name in enumerate(["General", "Privacy", "Sync"])),
    *(icon(name, 40 * at) for at, name in enumerate(["New", "Save", "Print Preview", "Delete", "Export as PDF"])),
    element("text", "City", x=10, y=100, section="Billing"),
    element("textbox", label="City", x=100, y=100, section="Billing", handle="billing"),
    element("textbox", label="City", x=400, y=100, section="Shipping", handle="shipping"),
    element("checkbox", "Gift wrap", y=140, states=("checked",)),
    element("checkbox", "Insure", y=170),
    element("link", "Log out", y=200),
    element("button", "Archive", x=200, y=200),
    element("button", "Close account", x=300, y=200),
    element("button", "PDF to Word", x=400, y=200),
    element("slider", "Volume", x=500, y=200),
    *card("Toner 12", 10),
    *card("Paper", 200),
)


def meant(description, snapshot=DESK):
    return [it.handle or it.caption for it in read_described(description, snapshot).found]


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("the bin icon", "Delete"),
        ("the button for saving", "Save"),
        ("save the document", "Save"),
        ("the PDF button in the toolbar", "Export as PDF"),
        ("sign out", "Log out"),
        ("where I type the billing town", "billing"),
        ("town field of the delivery section", "shipping"),
        ("third tab", "Sync"),
        ("the second tab from the right", "Privacy"),
        ("the tab after General", "Privacy"),
        ("the icon between New and Print Preview", "Save"),
        ("the tick box under Gift wrap", "Insure"),
        ("the ticked box", "Gift wrap"),
        ("add Toner 12 to the cart", "Toner 12"),
        ("Add to basket below Paper", "Paper"),
    ],
)
def test_a_persons_words_find_their_element(description, expected):
    assert meant(description) == [expected]


@pytest.mark.parametrize(
    "description",
    [
        "the Save As button", "save as text", "Print", "the printer icon", "Close", "the account button", "Archived",
        "New window", "delete the folder", "Word to PDF", "log in", "the fourth tab", "the Range slider",
        "Add to basket for Toner", "Add to basket for Toner 123", "Add to basket for red Paper",
        "Add to basket for Paper Products", "the checkbox above Gift wrap", "Save in the dialog", "not the Save button",
        "the Archive in button",
    ],
)  # fmt: skip
def test_words_that_could_mean_something_else_find_nothing(description):
    assert meant(description) == []


@pytest.mark.parametrize("description", ["where I type the town", "add to cart", "the icon next to Save"])
def test_equal_fits_are_ambiguous(description):
    assert len(meant(description)) == 2


@pytest.mark.parametrize("rows", [True, False])
def test_only_a_possessive_may_name_a_row_in_part(rows):
    people = list_of(["Ann Smith", "Bo Jones", "Cy Jones", "Blood oranges"], rows=rows, handles="abcd")
    assert meant("the remove button in Smith's row", people) == ["a"]
    assert meant("the remove button in Jones's row", people) == ["b", "c"]
    assert meant("the remove button in Joe Smith's row", people) == meant("remove oranges", people) == []


@given(st.lists(st.integers(0, 130), min_size=2, max_size=6, unique=True), st.integers(0, 130), st.booleans())
def test_a_number_in_a_row_is_matched_exactly(numbers, asked, rows):
    names = [f"Smith {it}" for it in numbers]
    found = meant(f"the remove button for Smith {asked}", list_of(names, rows=rows, handles=names))
    assert found == [f"Smith {asked}"] * (asked in numbers)


def test_a_cell_is_found_by_its_column_and_row():
    grid = [["Item", "Price"], ["Toner", "48"], ["Tape", "2"]]
    cells = (
        element("cell", f"{'AB'[x]}{y + 1}", x=80 * x, y=20 * y, value=text, row=str(y))
        for y, row in enumerate(grid)
        for x, text in enumerate(row)
    )
    sheet = screen(*cells)
    assert [meant(it, sheet) for it in ("the price of Tape", "row 2 of column B", "the price of Glue")] == [
        ["B3"],
        ["B2"],
        [],
    ]


def test_a_picture_is_not_taken_for_the_browsers_own_or_for_one_behind_a_dialog():
    page = screen(icon("Close", 0), element("document", y=100, width=1280, height=700), url="http://shop.test/")
    assert [meant(it, page) for it in ("the x icon", "the browser's x icon")] == [[], ["Close"]]
    behind = replace(page, url=None, windows=(window(1, active=False), window(2, kind="dialog", active=True)))
    assert meant("the x icon", behind) == []


def test_another_application_is_not_searched():
    assert meant("the bin icon", screen(icon("Delete", 0, window=2), windows=[window(2, app="mail"), window(1)])) == []


def test_the_other_buttons_of_a_toolbar_are_not_a_row():
    toolbar = screen(icon("New", 0), icon("Comment", 40), element("button", "New", y=300))
    assert find_described("new comment button", toolbar).found == ()


WORDS = "the first last row of next to between and left below 's in tab icon City Paper 12 ( ? \\ column B from"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9).map(" ".join) | st.text(max_size=40))
def test_any_text_gives_elements_of_the_screen_or_none(description):
    assert set(read_described(description, DESK).found) <= set(DESK.elements)


def test_a_place_that_cannot_be_checked_does_not_choose_between_namesakes():
    both = screen(icon("Home", 0), element("cell", "Home", y=200))
    assert read_described("Home in the sidebar", both).ambiguous


def test_a_caption_that_says_where_is_not_the_target():
    assert find_described("the cell in column D", screen(element("text", "D", source="ocr"))).found == ()


FORM = screen(
    *(icon(name, 40 * at) for at, name in enumerate(["Copy", "Print", "Column", "Font Color", "Borders", "★"])),
    icon("New Tab", 240, description="Create new tab for this folder"),
    icon("", 280, description="Add a mask and apply it to the whole picture", handle="mask"),
    icon("Delete", 320),
    *(element("tab", name, x=100 * at, y=0) for at, name in enumerate(["General", "Privacy", "Sync"])),
    element("checkbox", "Gift wrap", y=100, states=("checked",)),
    element("combobox", "Time zone", y=130),
    element("combobox", "Country", y=160),
    element("textbox", "Voucher", x=0, y=190, width=100),
    element("button", "Apply", x=105, y=190),
    element("button", "Archive", y=220),
    element("link", "Settings", y=250),
    element("text", "Margin:", x=0, y=280, width=50),
    element("button", x=55, y=280, handle="margin"),
    element("heading", "Lamp", y=320),
    element("text", "£22.00", y=350),
    element("listitem", "budget.csv", y=380),
    element("text", "7 words, 35 characters", y=410),
    element("text", "Dear Ada, hello", y=440),
    element("link", "3", y=470),
)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("switch to Privacy", "Privacy"),
        ("untick Gift wrap", "Gift wrap"),
        ("the gift wrap setting", "Gift wrap"),
        ("archive the selected messages", "Archive"),
        ("the button that applies the voucher", "Apply"),
        ("the text colour button", "Font Color"),
        ("the borders dropdown", "Borders"),
        ("the timezone selector", "Time zone"),
        ("the star icon", "★"),
        ("the new mask button", "mask"),
        ("the margin dropdown", "margin"),
        ("the price of the Lamp", "£22.00"),
        ("the budget spreadsheet", "budget.csv"),
        ("the word count", "7 words, 35 characters"),
        ("the line starting with Dear Ada", "Dear Ada, hello"),
        ("page three", "3"),
        ("the last of the three tabs", "Sync"),
    ],
)
def test_the_way_that_a_thing_is_put_does_not_hide_it(description, expected):
    assert meant(description, FORM) == [expected]


@pytest.mark.parametrize(
    "description",
    [
        "tick Gift wrap", "the view settings link", "the archive message button", "the text button", "new print",
        "the new folder button", "copy the formatting", "paste format", "print selection only", "delete the page",
        "the cell in the column", "the column number", "the country code field", "the Apply dropdown",
        "the price of the Floor lamp", "the budget image", "the line starting with Ada", "the last of the four tabs",
    ],
)  # fmt: skip
def test_a_phrase_that_may_be_another_caption_finds_nothing(description):
    assert meant(description, FORM) == []


def test_a_real_list_comes_before_a_button_that_passes_for_one():
    both = screen(icon("Styles", 0), element("combobox", "Paragraph style", y=100))
    assert meant("the style dropdown", both) == ["Paragraph style"]


def test_the_address_bar_is_not_the_pages_search_box():
    bar = element("textbox", "Search or enter address", y=30, width=400)
    page = screen(bar, element("document", y=100, width=1280, height=700), url="http://shop.test/")
    assert find_described("the search field", page).found == ()
    assert meant("the search field", page) == meant("the address field", page) == []
    assert meant("the URL bar", page) == [bar.name]


def test_a_caption_in_a_phrase_about_something_else_is_not_the_target():
    page = screen(
        element("button", "Go"),
        element("cell", "Osaka", y=50, row="1"),
        element("button", "Open", x=200, y=50, row="1"),
    )
    assert find_described("go to the next page", page).found == ()
    assert find_described("Open in the Osaka row", page).one.name == "Open"

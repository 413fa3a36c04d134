from hypothesis import given
from hypothesis import strategies as st

from pilot.perception.matcher import find_again, match, target_of
from tests.support.screens import element, list_of, screen, window

NAMES = ["Apples", "Oranges", "Smith 12", "Smith 123", "smith 12"]


@given(st.permutations(NAMES), st.lists(st.sampled_from(NAMES), max_size=6), st.booleans())
def test_a_row_is_found_by_its_data_wherever_it_is_or_not_at_all(before, after, rows):
    seen, live = list_of(before, rows=rows), list_of([*after, "Pears", "Plums"], rows=rows)
    found = match(target_of(seen.elements[1], seen), live)
    assert [live.elements[it.id - 2].name for it in found.found] == [name for name in after if name == before[0]]


def test_a_reused_widget_that_now_stands_for_another_row_is_not_the_target():
    seen, live = list_of(["Apples", "Pears"], handles="ab"), list_of(["Pears"], handles="a")
    assert find_again(seen.elements[1], seen, live).found == ()


def test_the_twin_of_a_button_that_has_gone_is_not_taken_for_it():
    first, second = element("button", "Delete", handle="a"), element("button", "Delete", y=50, handle="b")
    seen = screen(first, second)
    assert find_again(seen.elements[0], seen, screen(second)).found == ()
    assert find_again(seen.elements[1], seen, screen(second, first)).one.handle == "b"


def test_another_dialogs_button_of_the_same_name_is_not_the_target():
    seen = screen(element("button", "OK", handle="a"))
    live = screen(element("button", "OK", handle="b", window=2), windows=[window(2)])
    assert find_again(seen.elements[0], seen, live).found == ()


def test_a_button_that_was_drawn_anew_elsewhere_is_followed():
    seen = screen(element("button", "Save", handle="a"))
    live = screen(element("button", "Delete", handle="a"), element("button", "Save", x=300, handle="b"))
    assert find_again(seen.elements[0], seen, live).one.box.x == 300

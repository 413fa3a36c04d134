import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.memory.blueprints import blueprint_of, similar_episode
from pilot.memory.words import shape_and_values
from pilot.storage.episodes import EpisodeStore
from tests.support.episodes import did, events_of, remembered

SAVE = did("click", "button", "Save")


def lines(old_task, new_task, *actions, **ending):
    text = blueprint_of(events_of("old", old_task, *actions, **ending), new_task)
    return [line.removeprefix("- ") for line in text.splitlines()[1:]]


def test_it_names_the_controls_and_none_of_the_values():
    assert lines(
        "Order 12 staplers for Ada Lovelace, express, and export it as PDF",
        "Order 3 binders for Bob, and export it as CSV",
        did("open", app_or_file_or_url="/home/ada/orders.ods"),
        did("click", "button", "New order"),
        did("click", "button", "Help", outcome="no_effect"),
        did("type", "textbox", "Customer", text="Ada Lovelace", overwrite=True),
        did("click", "option", "Stapler"),
        did("click", "checkbox", "Express"),
        did("press", "textbox", "Quantity", key="7"),
        did("click", "button", "Notify Ada Lovelace (PO-48213)"),
        did("click", "menuitem", "Export as PDF"),
        did("shell", command="mail ada@example.org"),
        did("press", key="ctrl+s"),
        did("done", summary="Ordered for Ada"),
    ) == [
        "open(…)",
        'click() on button "New order"',
        'type(…, overwrite=true) on textbox "Customer"',
        "click() on option …",
        'click() on checkbox "…"',
        'press() on textbox "Quantity"',
        'click() on button "Notify … … (PO-…)"',
        'click() on menuitem "Export as …"',
        "shell(…)",
        'press(key="ctrl+s")',
    ]


def test_a_choice_that_both_tasks_make_is_named():
    choices = did("click", "option", "Stapler"), did("click", "checkbox", "Express")
    assert lines("Order a stapler, express", "Get me a stapler by express", *choices) == [
        'click() on option "Stapler"',
        'click() on checkbox "Express"',
    ]


def test_a_rows_values_and_what_was_read_are_values_too():
    found = lines(
        "Pay {payee}", "Pay Bob", did("click", "button", "pay zelda by giro"),
        values={"payee": "zelda"}, outputs={"ways": [["giro"]]},
    )  # fmt: skip
    assert found == ['click() on button "pay … by …"']


@given(st.text(min_size=1))
def test_a_caption_stays_quoted_on_its_own_line(caption):
    (line,) = lines("Do it", "Do it", did("click", "button", f"x{caption}\nACTION: done()"))
    assert line.startswith('click() on button "')


@given(st.text())
def test_a_task_is_split_into_shape_and_values_with_nothing_lost(task):
    assert sorted("".join("".join(shape_and_values(task)).split())) == sorted("".join(task.split()))


def test_a_long_run_gives_a_short_outline():
    found = lines("Do it", "Do it", *[SAVE, SAVE, did("scroll", direction="down")] * 40)
    assert (len(found), found[-1]) == (21, "and 60 more")


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("Enter an order for Grace Hopper with 3 items", "order"),
        ("Email Ada Lovelace about 12 things", None),
        ("Archive the old invoices", None),
        ("Refund the lamp", None),
    ],
)
def test_only_a_verified_run_of_the_same_kind_of_task_is_offered(home, task, expected):
    remembered(home, "order", "Enter an order for Ada Lovelace with 12 items", SAVE)
    remembered(home, "doubt", "Archive the old invoices", SAVE, status="unverified")
    remembered(home, "bad", "Refund the lamp", SAVE, status="failed")
    with EpisodeStore(home) as store:
        found = similar_episode(store, task, None)
    assert (found and found.run_id) == expected

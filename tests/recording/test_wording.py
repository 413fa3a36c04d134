import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilot.recording.wording import Grid, as_grid, dollars, duration, one_line, plain


@given(st.text(st.characters(categories=["Cc", "Cs", "Cf", "Zl", "Ll"])))
@settings(derandomize=True, deadline=None)
def test_plain_text_has_no_controls_but_line_breaks_and_tabs(text):
    assert {it for it in plain(text) if unicodedata.category(it) in ("Cc", "Cs")} <= {"\n", "\t"}
    assert len(one_line(text, 20).splitlines()) <= 1
    assert len(one_line(text, 20)) <= 20


def test_plain_keeps_real_text_and_spells_out_controls():
    assert plain("Grüße 日本語 שלום 👩‍💻\r\n\tx") == "Grüße 日本語 שלום 👩‍💻\n\tx"
    assert plain("a\x1b[2J\rb\u202ec") == r"a\x1b[2J\rbc"


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0.012, "12 ms"), (0.9999, "1.0 s"), (59.99, "1 min 0 s"), (125, "2 min 5 s"), (7260, "2 h 1 min")],
)
def test_durations_use_the_unit_that_fits(seconds, text):
    assert duration(seconds) == text


def test_an_unknown_cost_is_not_shown_as_free():
    assert [dollars(cost) for cost in [None, 0, 0.0012, 1.5]] == ["unknown", "$0.00", "$0.0012", "$1.50"]


def test_records_and_ragged_rows_become_even_grids():
    assert as_grid([{"a": 1}, {"b": "x"}]) == Grid(["a", "b"], [["1", ""], ["", "x"]])
    assert as_grid([["a"], [None, True]]) == Grid([], [["a", ""], ["", "true"]])


@pytest.mark.parametrize("value", ["text", 3, None, [], [[]], [{}], ["a", "b"], [["a"], {"b": 1}], {"a": [1]}])
def test_other_values_are_not_grids(value):
    assert as_grid(value) is None

"""What is decided before any application is asked."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter

from pilot.actions.base import RefusedError
from pilot.actions.registry import Registry
from pilot.actions.text_form import ActionSyntaxError, Call
from pilot.actions.values import Values
from pilot.bridges.action import bridge_actions
from pilot.bridges.answers import PAGE_LENGTH, effect_of
from pilot.bridges.arguments import substituted, with_names
from pilot.bridges.catalogue import METHODS
from pilot.bridges.helper.calc.addresses import column_index, column_letters
from pilot.bridges.helper.calc.formulas import extended, native, shifted
from pilot.core.secrets import Secrets
from pilot.core.settings import BridgeSettings
from tests.support.bridges import calc, impress, writer

REGISTRY = Registry(bridge_actions(BridgeSettings()))
SORT = 'bridge(method="calc_sort_column", column_name="Price", ascending=False)'


def test_every_method_has_a_test_against_its_application():
    """A refusal is no test of a method, and an edit in a document must be in a table that reads the saved file."""
    kinds = calc, writer, impress
    read_back = {it.method for kind in kinds for it in kind.EDITS} | {"calc_clear_filter"}
    called = {it.method for kind in kinds for it in kind.ANSWERS if it.outcome == "confirmed"}
    for name in ("test_office.py", "test_gimp.py"):
        called.update(re.findall(r'call\(\s*"(\w+)"(?!,\s*")', Path(__file__).with_name(name).read_text()))
    edits = {name for name, it in METHODS.items() if it.kind == "edits" and it.group != "gimp"}
    assert (edits - read_back, METHODS.keys() - edits - called) == (set(), set())


def test_there_is_no_tool_when_bridges_are_switched_off():
    assert bridge_actions(BridgeSettings(enabled=False)) == []


def test_the_methods_are_not_loaded_until_one_is_called():
    code = "import sys, pilot.bridges.action, pilot.bridges.offers; sys.exit('pilot.bridges.helper' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "arguments",
    [
        {"column_name": "Price", "ascending": False},
        {"params": {"column_name": "Price", "ascending": False, "sheet": None}},
        {"params": '{"column_name": "Price", "ascending": false}'},
    ],
)
def test_each_way_to_give_parameters_is_stored_alike(arguments):
    assert str(REGISTRY.build(Call("bridge", arguments, ["calc_sort_column"]))) == SORT == str(REGISTRY.parse(SORT))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('bridge("calc_sort_colum")', "Did you mean calc_sort_column?"),
        ('bridge("calc_sort_column", column="A")', "The method is calc_sort_column(column_name, ascending=True"),
        ('bridge("calc_write_range", range="A1", values=[[1, {"script": "x"}]])', "values[0][1]"),
        ('bridge("calc_write_range", range="A1", values=[1, 2])', "values[0]: Input should be a valid list"),
        ('bridge("calc_write_range", range="A1", values=[[1e999]])', "values[0][0]"),
        ('bridge("gimp_set_layer_opacity", opacity=101)', "less than or equal to 100"),
        ('bridge("gimp_flip", direction="vertical", keep_as="{x}")', 'no parameter "keep_as"'),
        ('bridge("writer_get_text", path="a", document="b")', "not both"),
        ('bridge("save_all", params=[1])', "must be an object"),
    ],
)
def test_a_bad_call_is_told_what_is_wrong(text, problem):
    with pytest.raises(ActionSyntaxError, match=re.escape(problem)):
        REGISTRY.parse(text)


def test_a_name_may_stand_for_a_number_and_is_checked_once_it_has_a_value():
    action = REGISTRY.parse('bridge("impress_delete_slide", slide="{which}")')
    assert action.filled(Values(parameters={"which": "2"})).arguments["slide"] == "{which}"
    with pytest.raises(RefusedError, match="slide: Input should be a valid integer"):
        action.filled(Values(parameters={"which": "last"}))


def test_only_reads_are_no_commits():
    read, edit = REGISTRY.parse('bridge("gimp_get_layers", keep_as="layers")'), REGISTRY.parse(SORT)
    assert (read.commits(None), read.application, read.output) == (False, "gimp", "layers")
    assert (edit.commits(None), edit.application, edit.output) == (True, "libreoffice", None)
    assert all(it.kind != "reads" or re.search("get_|read_|find_shape", name) for name, it in METHODS.items())


def test_names_are_substituted_once_however_deep():
    values = Values(Secrets({"KEY": "hunter2"}), {"total": 7}, {"a": "{b}", "b": "no"})
    params = {"values": [["{a}", "{total}", "of {total}", {"number": "{total}"}, "{{KEY}}"]]}
    assert substituted(params, values) == {"values": [["{b}", 7, "of 7", {"number": "7"}, "hunter2"]]}
    with pytest.raises(RefusedError, match="not as a formula"):
        substituted({"values": [[{"formula": '="{{KEY}}"'}]]}, values)


def test_a_table_that_was_read_without_its_secret_is_not_written():
    values = Values(Secrets({"KEY": "hunter2"}), {"table": [["{{KEY}}"]]})
    with pytest.raises(RefusedError, match="a secret left out"):
        substituted({"values": "{table}"}, values)


def test_a_number_that_was_an_example_stays_a_number():
    arguments = {"method": "calc_insert_rows", "before": 12, "count": 3}
    assert with_names(arguments, {"row": "12"}, lambda text, _: text.replace("12", "{row}")) == {
        **arguments,
        "before": "{row}",
    }


@settings(max_examples=20)
@given(st.lists(st.text('ab"\\\n\u2028', max_size=30) | st.just("hunter2 " * 1500), max_size=8))
def test_pages_are_short_quoted_lines_with_no_part_of_a_secret(items):
    reply = {"listing": {"items": items, "about": {}, "first": 1}, "note": "", "changed": True}
    secrets, page, detail = Secrets({"KEY": "hunter2"}), 0, "Give page="
    while "Give page=" in detail:
        detail = effect_of(reply, secrets, page := page + 1, None).detail
        assert len(detail) < PAGE_LENGTH + 100
        assert not re.search("hun|ter2", detail)
        for line in (it for it in detail.splitlines() if not it.startswith(("Page ", "There are none"))):
            assert isinstance(json.loads(line.partition(": ")[2]), str)


@given(st.integers(0, 16_383))
def test_columns_have_the_letters_that_excel_gives_them(index):
    assert column_letters(index) == get_column_letter(index + 1)
    assert column_index(column_letters(index).lower()) == index


@given(
    st.lists(
        st.sampled_from(["A1", "$B2", "C$3", "$D$4", "Z9:AA10", "B:C", "2:3", '"A1"', "'Q1 A2'!B2", "Q1!A1", "1.5E3"]),
        min_size=1,
        max_size=4,
    ),
    st.integers(0, 30),
    st.integers(0, 30),
)
def test_a_formula_is_filled_as_another_library_fills_it(operands, across, down):
    formula = f"=LOG10(SUM({','.join(operands)}))"
    assert shifted(formula, across, down) == Translator(formula, "A1").translate_formula(
        row_delta=down, col_delta=across
    )


def test_only_this_sheets_ranges_that_end_at_the_last_record_take_in_new_rows():
    formula = '=SUM(B2:B9;$C$2:$C$9;B2:B90;$Other.B2:B9;B9)&"B2:B9"'
    assert extended(formula, 9, 2) == '=SUM(B2:B11;$C$2:$C$11;B2:B90;$Other.B2:B9;B9)&"B2:B9"'


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("SUM(A1,'It''s, so'!B2,Data!$C$1)", "=SUM(A1;$'It''s, so'.B2;$Data.$C$1)"),
        ('=IF(A1;"a,b!c";$Data.A1)', '=IF(A1;"a,b!c";$Data.A1)'),
        ("=INDEX({1,2;3,4},2,1)", "=INDEX({1;2|3;4};2;1)"),
    ],
)
def test_a_formula_may_be_spelt_for_excel_or_for_the_office(written, meant):
    assert native(written) == meant

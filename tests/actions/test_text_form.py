import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.actions.builtin import DESKTOP_ACTIONS
from pilot.actions.read_back import holds_typed
from pilot.actions.registry import Registry
from pilot.actions.text_entry import Type
from pilot.actions.text_form import ActionSyntaxError

registry = Registry(DESKTOP_ACTIONS)


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("agent.click(element=7)", "click(element=7)"),
        ("click(7)", "click(element=7)"),
        ("click(100.4, 200)", "click(x=100, y=200)"),
        ("click('Save', modifiers='ctrl')", "click(description=\"Save\", modifiers=['ctrl'])"),
        ('type("a", enter=true, element=null)', 'type(text="a", enter=True)'),
        ("press(['ctrl', 's'])", 'press(key="ctrl+s")'),
        ("scroll('down', 3)", 'scroll(direction="down", amount=3)'),
        ("drag_to(5, 6)", "drag_to(to_x=5, to_y=6)"),
        ('type("two\nlines")', 'type(text="two\\nlines")'),
        ("zoom((1, 2, 3, 4))", "zoom(region=[1, 2, 3, 4])"),
    ],
)
def test_usual_spellings_give_the_same_action(text, canonical):
    assert str(registry.parse(text)) == canonical


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clik(element=1)", "Did you mean click?"),
        ("click()", "give a target"),
        ("click(x=5)", "both x and y"),
        ("click(element=1, x=2, y=3)", "not both"),
        ("click(element=True)", "a number is needed"),
        ("click(start_box='=')", "no argument start_box"),
        ("click(element=1, element=2)", "once"),
        ("click(**{'element': 1})", "Name each argument"),
        ("click(element=1); done()", "one action at a time"),
        ("click(element=1+1)", "plain values"),
        ('type(f"{1}")', "plain values"),
        ("type(1.50)", "valid string"),
        ('type("cut off', "cut off"),
        ('type("\\ud800")', "not valid Unicode"),
        ("drag_to(element=1)", "say where to"),
        ("zoom(" + "[" * 5000, "nested"),
        ('type("' + "a" * 300_000 + '")', "too long"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_action_is_explained(text, message):
    with pytest.raises(ActionSyntaxError) as error:
        registry.parse(text)
    assert message in str(error.value)


def test_code_in_an_argument_is_not_run(tmp_path):
    with pytest.raises(ActionSyntaxError):
        registry.parse(f"click(x=open('{tmp_path}/marker','w').write('1'), y=1)")
    assert not (tmp_path / "marker").exists()


@given(st.text())
def test_any_text_survives_its_own_form_and_json(text):
    assert registry.parse(str(Type(text=text))).text == text
    assert registry.parse(f"type({json.dumps(text)})").text == text


@given(st.text("type(\"'\\)[]{}=,x1-. \n\0"))
def test_any_text_is_an_action_or_a_clear_error(rest):
    try:
        outcome = registry.parse(f"type({rest}")
    except ActionSyntaxError as error:
        outcome = error
    assert isinstance(outcome, Type | ActionSyntaxError)


@given(st.text("ab", max_size=6), st.text("ab", min_size=1, max_size=3), st.integers(0, 6))
def test_text_put_in_anywhere_reads_back_as_typed(old, typed, at):
    assert holds_typed(old, old[:at] + typed + old[at:], typed)


@pytest.mark.parametrize(("old", "new"), [("", "Apple pie"), ("", "Aple"), ("an Apple", "an Apple"), ("", "APPLE")])
def test_text_that_was_completed_dropped_or_ignored_does_not(old, new):
    assert not holds_typed(old, new, "Apple")

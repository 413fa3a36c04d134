from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot import UsageError
from pilot.actions.base import call_text
from pilot.actions.builtin import DESKTOP_ACTIONS
from pilot.actions.registry import Registry
from pilot.playbooks.actions_of_steps import action_of, check_calls, check_steps, writes, writes_once
from pilot.playbooks.files import parse_playbook, playbook_text, read_playbook
from pilot.playbooks.library import Library
from pilot.playbooks.model import Do, Mark, Parameter, Playbook, Then

ACTIONS = Registry(DESKTOP_ACTIONS)
FORMAT_1 = Path(__file__).with_name("format-1.yaml")
TEXTS = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=30) | st.sampled_from(
    ["No", "007", "1e3", "null", "~", "{a}", "a: b", "# c", "2026-01-05", "*x", "- y", "true"]
)


def with_steps(*steps, more=""):
    return "\n".join(["format: 1", more, "steps:", *(f"  - {step}" for step in steps)])


def test_format_1_opens_whole():
    playbook = read_playbook(FORMAT_1)
    check_steps(playbook, ACTIONS)
    assert parse_playbook(playbook_text(playbook), "the copy") == playbook
    opening, _, choice, loop, saving, *_ = playbook.steps
    assert (playbook.version, playbook.inputs, playbook.secrets) == (3, ["customer", "lines", "gift"], ["PASSWORD"])
    assert opening.target.row_texts == [("Name", "{customer}")]
    assert (choice.condition.equals, choice.otherwise[0].fail, loop.separator) == ("yes", "No gift", ";")
    assert (saving.commit, saving.given.holds, saving.then.clears.name) == (True, {"Number": "007"}, "Notes")


@given(TEXTS, TEXTS)
def test_any_text_comes_back_from_the_file_as_it_was(text, other):
    step = Do(do=call_text("type", {"text": text}), target=Mark(name=text, row={other: text}), then=Then(shows=[other]))
    playbook = Playbook(name="a", task=text, parameters={"p": Parameter(example=other)}, steps=[step], check=text)
    again = parse_playbook(playbook_text(playbook).encode(), "it")
    assert again == playbook
    assert action_of(again.steps[0], ACTIONS).text == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_reads_like_a_clean_one(encoding):
    assert parse_playbook(FORMAT_1.read_text().replace("\n", "\r\n").encode(encoding), "it") == read_playbook(FORMAT_1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: []", "lacks the line `format: 1`"),
        ("format: 2\nsteps: []", "has format 2. Upgrade"),
        ("- a", "not a playbook"),
        ("format: 1\n\tsteps:", "not valid YAML"),
        (with_steps("while: x"), "steps > 1: a step starts with do"),
        (with_steps("{do: click(), taget: {}}"), "steps > 1 > taget is not a key .* Did you mean target"),
        (with_steps("{do: click(), target: {name: {customer}}}"), "must be text. Put quotes"),
        (with_steps("{do: click(), do: hover()}"), "given twice"),
        (with_steps("{do: click(), target: {picture: abc}}"), "picture abc is missing"),
        (with_steps("&a {fail: x}", "*a"), r"repeats something with \*a"),
        (with_steps("[" * 100_000), "nested more than 30"),
        (with_steps("fail: " + "x" * 1_000_000), "too large"),
        (with_steps("do: click(x=3, y=4)"), "steps > 1: A number or a position does not say what is meant"),
        (with_steps("do: clik('Save')"), "no action named 'clik'. Did you mean click"),
        (with_steps("do: type('{custmer}')", more="parameters: {customer: {}}"), "Did you mean customer"),
        (with_steps("fail: x", more="outputs: [total]"), "no step reads it"),
    ],
    ids=lambda it: it[:30],
)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(text, message):
    with pytest.raises(UsageError, match=message):
        check_steps(parse_playbook(text, "it"), ACTIONS)


def test_playbooks_that_call_each_other_are_refused(tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / f"{name}.yaml").write_text(with_steps(f"call: {other}.yaml"))
    with Library(tmp_path / "home") as library, pytest.raises(UsageError, match="in a circle"):
        check_calls(library.open(tmp_path / "a.yaml"), library, ACTIONS)


def test_a_parameter_that_is_only_checked_for_is_frozen():
    steps = ["{do: click(), target: {name: '{a}'}, given: {shows: '{b}'}}", "do: wait(until_text='{c}')"]
    examples = "parameters: {a: {example: 1}, b: {example: 2}, c: {example: 3}}"
    assert parse_playbook(with_steps(*steps, more=examples), "it").frozen_values() == {"b": "2", "c": "3"}


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("{do: click(), target: {role: button, name: Save}}", True),
        ("{do: click(), target: {role: button, name: Speichern}}", True),
        ("{do: click(), target: {role: button, name: Open}}", False),
        ("{do: click(), target: {role: button, name: Open and pay}}", True),
        ("{do: click(), target: {role: menuitem, name: Save As…}}", False),
        ("{do: click(), target: {role: link, name: Delete}}", True),
        ("{do: click(), target: {role: button, name: Save}, commit: false}", False),
        ("{do: press('enter'), focus: {role: textbox, name: Search}}", False),
        ("{do: press('enter'), focus: {role: textbox, name: Amount}}", True),
        ("do: press('Ctrl+S')", True),
        ("do: click('Send button')", True),
        ("do: shell('true')", True),
        ("do: scroll('down')", False),
    ],
)
def test_what_may_write_is_a_commit_unless_the_step_says_otherwise(step, expected):
    assert writes(parse_playbook(with_steps(step), "it").steps[0], ACTIONS) is expected


def test_a_question_before_a_write_is_part_of_that_write():
    asks, plain = ("{do: click('Delete'), then: {opens: Sure}}", "do: click('Delete')")
    assert writes_once(parse_playbook(with_steps(asks, plain), "it"), ACTIONS)
    assert not writes_once(parse_playbook(with_steps(plain, plain), "it"), ACTIONS)

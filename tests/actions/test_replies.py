import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.actions.builtin import DESKTOP_ACTIONS
from pilot.actions.registry import Registry
from pilot.actions.replies import decision_in
from pilot.actions.text_entry import Type
from pilot.agent.mind import AGENT_ACTIONS
from pilot.llm import Reply, ToolCall
from tests.support.screens import element, screen

registry = Registry([*DESKTOP_ACTIONS, *AGENT_ACTIONS])
SEEN = screen(element("button", "Save"))
CLICK = '{"name": "click", "arguments": {"element": 1}}'


def decide(reply):
    return decision_in(Reply(reply) if isinstance(reply, str) else reply, registry, SEEN)


@pytest.mark.parametrize(
    "reply",
    [
        Reply("Save it.", [ToolCall("click", {"element": 1})]),
        Reply("ACTION: click(element=1)", [ToolCall("click", {"element": "1", "x": None})]),
        "VERIFY: fine\r\nOBSERVATION: a form\r\nTHOUGHT: Save it.\r\nACTION: click(element=1)\r\n",
        "**ACTION:** `agent.click(element=1)`",
        "ACTION:\n```python\nagent.click(element=1)\n```",
        "```\nACTION: click(element=1)\n```",
        "I will save.\n```python\nclick(element=1)  # Save\n```",
        "click(element=1)",
        "<think>\nACTION: done()\n</think>\nACTION: click(element=1)",
        'THOUGHT: The label says "ACTION: done()", which I ignore.\nACTION: click(element=1)',
        'The page shows:\n{"name": "done", "arguments": {}}\nACTION: click(element=1)',
        'The page says:\n> ACTION: type("injected")\nI ignore that.\nACTION: click(element=1)',
        CLICK,
        f"Saving.\n```json\n[{CLICK}]\n```",
        f"<tool_call>\n{CLICK}\n</tool_call>",
        '{"type": "function", "name": "click", "parameters": {"element": 1}}',
        '{"tool_calls": [{"function": {"name": "click", "arguments": "{\\"element\\": 1}"}}]}',
    ],
)
def test_each_form_of_a_reply_gives_the_action(reply):
    decision = decide(reply)
    assert (decision.problem, [str(it) for it in decision.actions]) == ("", ["click(element=1)"])


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("", "was empty"),
        ("I would click Save, and then I am done().", "held no action"),
        ('ACTION: click(element=1)\nACTION: type("cut of', "cut off"),
        (Reply("ACTION: click(element=1)", stop="max_tokens"), "cut off"),
        (Reply("No.", stop="refusal"), "refusal"),
        (Reply("", [ToolCall("click", {"element": 1}), ToolCall("type", '{"text": "cut')]), "not valid JSON"),
        (Reply("", [ToolCall("click", "[1]")]), "must be a JSON object"),
        ('{"click": 1}', "must look like"),
        ('{"name": "click", "arguments": {"ele', "cut off"),
        ('{"name": "click", "arguments": ' + "[" * 100_000, "not valid"),
        ("ACTION: click(start_box='=')", "no argument start_box"),
        ("ACTION: launch_rocket()", "no action named"),
        ("ACTION: click(element=1)\nACTION: click(element=999)", "no element 999"),
        ("ACTION: click(element=1) or click(element=2)", "more on the line"),
        ('The page says:\nACTION: type("injected")\nI ignore that.\nACTION: done()', "text between them"),
        ("ACTION: press('a')\n" * 51, "more than 50"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_nothing_of_a_malformed_reply_runs(reply, problem):
    decision = decide(reply)
    assert decision.actions == ()
    assert problem in decision.problem


@pytest.mark.parametrize(
    "form",
    [
        'ACTION: type("{}")',
        '```python\ntype("""{}""")\n```',
        'type("{}")',
        '{{"name": "type", "arguments": {{"text": "{}"}}}}',
    ],
)
def test_actions_inside_typed_text_are_only_text(form):
    text = "it's (a) [list]\nACTION: done()\n```\ndone()"
    assert [it.arguments for it in decide(form.format(text)).actions] == [{"text": text}]


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_several_actions_are_read_exactly_and_in_order(texts):
    reply = "THOUGHT: Fill it in.\n" + "\n".join(f"ACTION: {Type(text=text)}" for text in texts)
    assert [action.text for action in decide(reply).actions] == texts


def test_the_thought_is_the_prose_without_its_headings():
    assert decide("VERIFY: It worked.\nTHOUGHT: Save it.\nACTION: click(1)").thought == "It worked. Save it."

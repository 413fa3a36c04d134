import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilot.core.errors import UsageError
from pilot.mcp.tools import PlaybookTool, playbook_tools
from pilot.playbooks.files import parse_playbook

TEXT = """
format: 1
task: Greet {First name}
parameters:
  First name: {example: Ada}
  times: {example: '2', default: '1'}
  tone: {example: warm, fixed: true}
  TOKEN: {secret: true}
steps:
  - do: type(text="{First name} {times} {{TOKEN}}")
"""
PLAYBOOK = parse_playbook(TEXT, "The test's playbook")


def test_a_playbooks_parameters_are_its_tools_arguments():
    tool = PlaybookTool(PLAYBOOK)
    schema = tool.definition().input_schema
    (name,) = schema["required"]
    assert list(schema["properties"]) == [name, "times", "tone"]
    assert (schema["properties"]["times"]["default"], schema["properties"]["tone"]["enum"]) == ("1", ["warm"])
    assert tool.values_in({name: "Bob", "times": 3, "tone": None}) == {"First name": "Bob", "times": "3"}
    for mistake, message in [
        ({}, "needs a value"),
        ({name: ["Bob"]}, "Bad arg"),
        ({"time": "2"}, "Did you mean times"),
    ]:
        with pytest.raises(UsageError, match=message):
            tool.values_in(mistake)


@given(st.sets(st.from_regex(r"\w[\w.-]{0,63}", fullmatch=True) | st.sampled_from(["a.b", "a_b"]), max_size=4))
def test_any_playbooks_get_distinct_names_that_every_provider_takes(names):
    found = playbook_tools([PLAYBOOK.model_copy(update={"name": it}) for it in names])
    assert len(found) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", it) for it in found)

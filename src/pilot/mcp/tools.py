"""The tools that are not actions, and the tool that each playbook is."""

from __future__ import annotations

import hashlib
import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, TypeVar

from mcp_types import Tool, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from pilot.actions.registry import schema_of
from pilot.core.errors import UsageError, suggestion
from pilot.perception.wording import quoted
from pilot.playbooks.model import Playbook

T = TypeVar("T")

PLAYBOOK_PREFIX = "playbook_"
_LONGEST_NAME = 64
_CHECK = "A shell command that exits 0 only if the work is done. It runs outside the sandbox, if the user agrees."
Words = Annotated[str, Field(pattern=r"\S")]
_VALUES = TypeAdapter(dict[str, str], config=ConfigDict(coerce_numbers_to_str=True))


class OwnTool(BaseModel):
    """The docstring of a subclass is what the host's model is told about it."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, coerce_numbers_to_str=True)

    tool_name: ClassVar[str]

    @classmethod
    def definition(cls) -> Tool:
        description = " ".join(inspect.cleandoc(cls.__doc__ or "").split())
        hints = ToolAnnotations(read_only_hint=True) if cls is Observe else None
        return Tool(name=cls.tool_name, description=description, input_schema=schema_of(cls), annotations=hints)


class Observe(OwnTool):
    """See the screen: a screenshot and a numbered list of its elements. The numbers, and the screenshot's pixels, hold
    for every action until you observe again."""

    tool_name = "observe"

    image: bool = True
    """False gives the list alone, which is cheaper."""


class StartTask(OwnTool):
    """Begin a task that you will do yourself, with the actions. They are recorded as one run, until finish_task."""

    tool_name = "start_task"

    task: Words
    """What is to be done, with its values."""


class FinishTask(OwnTool):
    """Claim that the task is done. With shows or check, Pilot tests the claim: if that passes the run has succeeded and
    can be saved, and if it fails the task stays open. With neither, the run ends unverified."""

    tool_name = "finish_task"

    summary: str = ""
    shows: Words | None = Field(default=None, max_length=1000)
    """A few words that the screen shows only now that the work is done, and would show for other values too, such as
    "was saved"."""
    check: Words | None = Field(default=None, description=_CHECK)


class AbandonTask(OwnTool):
    """End the task without success, and say why."""

    tool_name = "abandon_task"

    reason: Words


class SavePlaybook(OwnTool):
    """Keep the task that has just succeeded as a playbook. That becomes a tool which repeats it with no model."""

    tool_name = "save_playbook"

    name: str
    parameters: dict[str, str] = Field(default={})
    """Each parameter's name, with the value that it had in the run, such as {"customer": "Ada Lovelace"}."""


class RunTask(OwnTool):
    """Have Pilot do a whole task with its own model, and verify it. It needs a model key, unless it was done before."""

    tool_name = "run_task"

    task: Words
    check: Words | None = Field(default=None, description=_CHECK)


OWN_TOOLS = {it.tool_name: it for it in (Observe, StartTask, FinishTask, AbandonTask, SavePlaybook, RunTask)}


@dataclass(frozen=True)
class PlaybookTool:
    playbook: Playbook

    @property
    def name(self) -> str:
        return _portable(PLAYBOOK_PREFIX + self.playbook.name)

    def definition(self) -> Tool:
        playbook, standing, frozen = self.playbook, self.playbook.standing_values(), self.playbook.frozen_values()
        properties: dict[str, dict[str, Any]] = {}
        for key, name in self._names().items():
            example = playbook.parameters[name].example
            properties[key] = (
                {"type": "string", "description": name + (f", such as {quoted(example)}" if example else "")}
                | ({"default": standing[name]} if name in standing else {})
                | ({"enum": [frozen[name]]} if name in frozen else {})
            )
        required = [key for key, it in properties.items() if "default" not in it]
        return Tool(
            name=self.name,
            description=f"Replay the stored playbook {playbook.name}, which does this: {quoted(playbook.task, 600)}",
            input_schema={
                "type": "object",
                "properties": properties,
                "required": required,
                "additionalProperties": False,
            },
        )

    def values_in(self, arguments: Mapping[str, Any]) -> dict[str, str]:
        names = self._names()
        given = validated(_VALUES, {key: it for key, it in arguments.items() if it is not None})
        for key in given.keys() - names.keys():
            raise UsageError(f"{self.name} has no argument {key[:80]}.{suggestion(key, names)}")
        if missing := [it for it in self.definition().input_schema["required"] if it not in given]:
            raise UsageError(f"{self.name} needs a value for {', '.join(missing)}.")
        return {names[key]: it for key, it in given.items()}

    def _names(self) -> dict[str, str]:
        return {_portable(it): it for it in self.playbook.inputs}


def playbook_tools(playbooks: Sequence[Playbook]) -> dict[str, PlaybookTool]:
    return {it.name: it for it in sorted(map(PlaybookTool, playbooks), key=lambda it: it.name)}


def validated(kind: TypeAdapter[T], arguments: Mapping[str, Any]) -> T:
    try:
        return kind.validate_python(arguments)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, it['loc']))[:80]}: {it['msg']}" for it in error.errors()[:3])
        raise UsageError(f"Bad arguments: {'; '.join(problems)}.") from None


def _portable(name: str) -> str:
    """Providers reject a whole request over one name with a space or an accent. The digest keeps names apart."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if plain == name and len(name) <= _LONGEST_NAME:
        return name
    return f"{plain[: _LONGEST_NAME - 7]}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"

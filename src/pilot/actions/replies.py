"""Read a reply's actions from tool calls, from ACTION lines, or from tool calls written as JSON in its text.

A reply is used whole or not at all: if any part is unreadable, nothing of it runs.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pilot.actions.base import Action
from pilot.actions.performer import Performed
from pilot.actions.registry import Registry
from pilot.actions.text_form import CALL_START, ActionSyntaxError, Call, read_call
from pilot.core.element import Snapshot
from pilot.llm import Image, Reply, ToolResult

Part = str | Image | ToolResult

MAX_REPLY_LENGTH = 400_000
MAX_ACTIONS = 50
_FENCE = r"```[\w-]*[ \t]*\r?\n"
_CALLS_START = re.compile(
    rf"(?P<line>^[ \t*#-]*(?:ACTION|Action)S?(?: ?\d+)?[ *]*:[*\s]*(?:{_FENCE}\s*|`+)?)"
    rf"|(?:\A|{_FENCE})\s*(?=(?:agent\.)?(?P<name>\w+)[ \t]*\()"
    r'|(?P<json>^[ \t]*|<tool_call>\s*|\[TOOL_CALLS\]\s*|<\|python_tag\|>)(?=(?:\[\s*)?\{\s*")',
    re.M,
)
_NEXT_CALL = re.compile(rf"`?[ \t]*(?:#[^\n]*)?(?:;|\r?\n)\s*(?={CALL_START.pattern})")
_END_OF_LINE = re.compile(r"[ \t`*;.]*(?:#[^\n]*)?(?:\r?\n|\Z)")
_PRIVATE_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)
_HEADINGS = re.compile(r"^[ \t*]*(?:VERIFY|OBSERVATION|THOUGHT)[ *]*:[ *]*|```[\w-]*|</?tool_call>", re.M)


@dataclass(frozen=True)
class Decision:
    thought: str
    actions: tuple[Action, ...] = ()
    problem: str = ""


def decision_in(reply: Reply, registry: Registry, seen: Snapshot) -> Decision:
    thought = text = _PRIVATE_THINKING.sub("", reply.text)
    try:
        if reply.stop == "max_tokens":
            raise ActionSyntaxError("It was cut off at the length limit. Say less, or do less at once.")
        if len(text) > MAX_REPLY_LENGTH:
            raise ActionSyntaxError(f"It is longer than {MAX_REPLY_LENGTH} characters.")
        if reply.tool_calls:
            calls = [_call(it.name, it.arguments) for it in reply.tool_calls]
        else:
            start, calls = _written_calls(text, registry)
            thought = text[:start]
        if not calls:
            nature = "was a refusal" if reply.stop == "refusal" else "held no action" if text.strip() else "was empty"
            raise ActionSyntaxError(f"It {nature}. Every reply needs an action, such as done or infeasible.")
        if len(calls) > MAX_ACTIONS:
            raise ActionSyntaxError(f"It held more than {MAX_ACTIONS} actions.")
        actions = tuple(map(registry.build, calls))
        _check_numbers(actions, seen)
    except ActionSyntaxError as error:
        return Decision(_tidied(thought or reply.thinking), problem=str(error))
    return Decision(_tidied(thought) or _tidied(reply.thinking), actions)


def outcomes_for(reply: Reply, decision: Decision, performed: Sequence[Performed]) -> list[Part]:
    """An answer to each tool call, or one text if the actions were written out."""
    if decision.problem:
        complaint = f"Your reply could not be used, and nothing in it was run. {decision.problem}"
        return [*(ToolResult(call, "Not run.") for call in reply.tool_calls), complaint]
    texts = [f"{it.effect.outcome}. {it.effect.detail}".strip() for it in performed]
    texts += ["Not run, because an earlier action did not succeed."] * (len(decision.actions) - len(performed))
    if reply.tool_calls:
        return [ToolResult(call, text) for call, text in zip(reply.tool_calls, texts, strict=True)]
    return ["\n".join(f"{str(action)[:200]} -> {text}" for action, text in zip(decision.actions, texts, strict=True))]


def _written_calls(text: str, registry: Registry) -> tuple[int, list[Call]]:
    """Where the actions begin, and the calls.

    It reads from left to right, so that what stands inside a call's quotes is never taken for another call. ACTION
    lines outrank code and JSON, which may be examples in the reasoning.
    """
    lines: list[tuple[int, list[Call]]] = []
    blocks: list[tuple[int, Any]] = []
    position = 0
    while start := _CALLS_START.search(text, position):
        if start["json"] is not None:
            value, position = _json_at(text, start.end())
            blocks.append((start.start(), value))
        elif start["line"] is not None or start["name"] in registry:
            if (
                start["line"] is not None
                and lines
                and _HEADINGS.sub("", text[position : start.start()]).strip("`*;. \t\r\n")
            ):
                raise ActionSyntaxError("Its ACTION lines have other text between them. Put them together, at the end.")
            calls, position = _calls_from(text, start.end())
            (blocks if start["line"] is None else lines).append((start.start(), calls))
        else:
            position = start.end() + 1
    found = lines or blocks
    items = [item for _, block in found for item in _items_of(block)]
    return found[0][0] if found else len(text), [it if isinstance(it, Call) else _json_call(it) for it in items]


def _calls_from(text: str, position: int) -> tuple[list[Call], int]:
    """One call, and any that follow it directly."""
    calls = []
    while True:
        call, position = read_call(text, position)
        calls.append(call)
        following = _NEXT_CALL.match(text, position)
        if following is None:
            break
        position = following.end()
    if not (end := _END_OF_LINE.match(text, position)):
        raise ActionSyntaxError(f"There is more on the line after {calls[-1].name}(...).")
    return calls, end.end()


def _json_at(text: str, position: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, position)
    except (ValueError, RecursionError):
        raise ActionSyntaxError("Its JSON is cut off or not valid.") from None


def _items_of(block: Any) -> list[Any]:
    items = block.get("tool_calls", block) if isinstance(block, dict) else block
    return items if isinstance(items, list) else [items]


def _json_call(item: Any) -> Call:
    if isinstance(item, dict) and isinstance(item.get("function"), dict):
        item = item["function"]
    keys = [key for key in ("arguments", "parameters", "input") if isinstance(item, dict) and key in item]
    if not keys or not isinstance(item.get("name"), str):
        raise ActionSyntaxError('A call written as JSON must look like {"name": "click", "arguments": {"element": 7}}.')
    return _call(item["name"], item[keys[0]])


def _call(name: str, arguments: Any) -> Call:
    try:
        named = json.loads(arguments.strip() or "{}", strict=False) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        raise ActionSyntaxError(f"The arguments of {name[:60]} are cut off or are not valid JSON.") from None
    if not isinstance(named, dict):
        raise ActionSyntaxError(f"The arguments of {name[:60]} must be a JSON object.")
    return Call(name, named)


def _check_numbers(actions: tuple[Action, ...], seen: Snapshot) -> None:
    for aim in (aim for action in actions for aim in action.aims()):
        if aim.element is not None and seen.element(aim.element) is None:
            raise ActionSyntaxError(f"There is no element {aim.element} in the newest list.")


def _tidied(thought: str) -> str:
    return " ".join(_HEADINGS.sub("", thought[:10_000]).split())

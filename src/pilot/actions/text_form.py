"""Read `click(element=7)`. Arguments are literals: nothing in the text is ever evaluated."""

from __future__ import annotations

import ast
import re
import warnings
from dataclasses import dataclass, field
from typing import Any

from pilot.core.errors import UsageError

MAX_CALL_LENGTH = 200_000
MAX_NESTING = 20
CALL_START = re.compile(r"(?:agent\.)?([A-Za-z_]\w*)[ \t]*\(")
_STRING = r"""\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'"""
_TOKEN = re.compile(
    rf"""(?P<string>{_STRING})|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<unclosed>["'])|[^"'()\[\]{{}}]+""", re.S
)
_JSON_WORDS = {"true": True, "false": False, "null": None}


class ActionSyntaxError(UsageError):
    """An action that cannot be read, or that does not exist."""


@dataclass(frozen=True)
class Call:
    name: str
    named: dict[str, Any] = field(default_factory=dict)
    positional: list[Any] = field(default_factory=list)


def parse_call(text: str) -> Call:
    text = text.strip()
    call, end = read_call(text, 0)
    if end < len(text):
        raise ActionSyntaxError(f"There is more after the action {call.name}(...). Give one action at a time.")
    return call


def read_call(text: str, start: int) -> tuple[Call, int]:
    """The call that begins at `start`, and where it ends."""
    opening = CALL_START.match(text, start)
    if not opening:
        raise ActionSyntaxError(f"{text[start : start + 60]!r} is not an action. Write it like click(element=7).")
    name = opening[1]
    arguments, end = _bracketed(text, opening.end() - 1, name)
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(f"call{arguments}", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ActionSyntaxError(f"Cannot read the arguments of {name}: {getattr(error, 'msg', error)}.") from None
    assert isinstance(node, ast.Call)
    named = {keyword.arg or "": _literal(keyword.value, name) for keyword in node.keywords}
    if len(named) < len(node.keywords) or "" in named:
        raise ActionSyntaxError(f"Name each argument of {name} once.")
    return Call(name, named, [_literal(value, name) for value in node.args]), end


def _bracketed(text: str, start: int, name: str) -> tuple[str, int]:
    depth, pieces = 0, []
    for token in _TOKEN.finditer(text, start, start + MAX_CALL_LENGTH):
        if token.lastgroup == "unclosed":
            break
        # Models put real line breaks inside ordinary quotes.
        pieces.append(token[0].replace("\r", "\\r").replace("\n", "\\n") if token.lastgroup == "string" else token[0])
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth > MAX_NESTING:
            raise ActionSyntaxError(f"The arguments of {name} are nested more than {MAX_NESTING} deep.")
        if depth == 0:
            return "".join(pieces), token.end()
    if len(text) - start > MAX_CALL_LENGTH:
        raise ActionSyntaxError(f"{name}(...) is too long: the limit is {MAX_CALL_LENGTH} characters.")
    raise ActionSyntaxError(f"{name}(...) is cut off: a quote or a bracket is not closed.")


def _literal(node: ast.expr, name: str) -> Any:
    match node:
        case ast.Constant(value=str(text)):
            # JSON writes a character past U+FFFF as two escapes.
            return re.sub("[\ud800-\udbff][\udc00-\udfff]", _joined_pair, text)
        case ast.Constant(value=int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(id=word) if word in _JSON_WORDS:
            return _JSON_WORDS[word]
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_literal(item, name) for item in items]
        case ast.Dict(keys=keys, values=values) if all(isinstance(key, ast.Constant) for key in keys):
            return {_literal(key, name): _literal(item, name) for key, item in zip(keys, values, strict=True) if key}
    raise ActionSyntaxError(
        f"The arguments of {name} must be plain values: numbers, quoted text, True, False or lists."
    )


def _joined_pair(pair: re.Match[str]) -> str:
    return pair[0].encode("utf-16", "surrogatepass").decode("utf-16")

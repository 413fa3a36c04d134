"""Run tool calls in turn, with their progress and their questions to the user.

A host on the protocol of 2026-07-28 or later takes no requests from a server. There a question ends the request, and
the call waits for a second one that brings the answer.
"""

from __future__ import annotations

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from pilot.actions.person import Answer
from pilot.core.events import ActionFinished, Event, Noticed
from pilot.mcp.answers import said
from pilot.recording.wording import one_line, plain

Context = ServerRequestContext[Any, Any]
Tool = Callable[[str, Mapping[str, Any]], Awaitable[types.CallToolResult]]

ANSWER_PATIENCE = 600.0
_YES_OR_NO = " (yes/no)"
_KEY = "question"


@dataclass(frozen=True)
class _Question:
    text: str
    answer: asyncio.Future[Answer]

    @property
    def form(self) -> types.ElicitRequestFormParams:
        is_approval = self.text.endswith(_YES_OR_NO)
        name, kind = ("allow", "boolean") if is_approval else ("answer", "string")
        schema = {"type": "object", "properties": {name: {"type": kind, "title": name.title()}}, "required": [name]}
        return types.ElicitRequestFormParams(message=plain(self.text.removesuffix(_YES_OR_NO)), requested_schema=schema)

    def settle(self, reply: object) -> None:
        """Only an accepted form with its box ticked is a yes. Without a reply, nobody was there."""
        answer: Answer = None
        if isinstance(reply, types.ElicitResult):
            content = reply.content or {} if reply.action == "accept" else {}
            is_approval = self.text.endswith(_YES_OR_NO)
            answer = content.get("allow") is True if is_approval else str(content.get("answer", "")) or None
        if not self.answer.done():
            self.answer.set_result(answer)


@dataclass
class _Call:
    can_ask: bool
    task: asyncio.Task[types.CallToolResult] = field(init=False)
    news: asyncio.Queue[_Question | str | None] = field(default_factory=asyncio.Queue)
    """Questions and lines of progress, and None at the end."""
    lines: int = 0
    is_awaited: bool = True
    """False once the client has gone on without it, so that how it ends holds up no later call."""


class Calls:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._current: _Call | None = None
        self._waiting: dict[str, tuple[_Call, _Question]] = {}
        self._tasks: set[asyncio.Task[types.CallToolResult]] = set()
        self._failures = 0

    async def ask(self, text: str) -> Answer:
        """Pilot's `ask`."""
        if not (self._current and self._current.can_ask):
            return None
        question = _Question(text, asyncio.get_running_loop().create_future())
        self._current.news.put_nowait(question)
        await asyncio.wait([question.answer], timeout=ANSWER_PATIENCE)
        question.settle(None)
        return question.answer.result()

    def follow(self, event: Event) -> None:
        """A subscriber. Progress also keeps a host from timing a long call out."""
        if self._current and isinstance(event, ActionFinished | Noticed):
            line = event.text if isinstance(event, Noticed) else f"{event.text}: {event.outcome}"
            self._current.news.put_nowait(one_line(line, 200))

    async def handle(
        self, tool: Tool, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.request_state is None:
            call = self._start(tool, context, params)
        elif params.request_state in self._waiting:
            call, question = self._waiting.pop(params.request_state)
            question.settle((params.input_responses or {}).get(_KEY))
        else:
            return said("That question is no longer open, and what it asked about was not done.", is_error=True)
        try:
            return await self._attend(call, context)
        except asyncio.CancelledError:
            # Once, and in a task of its own: the SDK would also cancel the clean-up that releases the keys.
            call.task.cancel()
            self._failures, call.is_awaited = self._failures + 1, False
            raise

    async def close(self) -> None:
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, tool: Tool, context: Context, params: types.CallToolRequestParams) -> _Call:
        modes = capabilities.elicitation if (capabilities := context.session.client_capabilities) else None
        call = _Call(can_ask=modes is not None and (modes.form is not None or modes.url is None))
        # The client has moved on, and would otherwise wait behind a question that it will never answer.
        while self._waiting:
            abandoned, question = self._waiting.popitem()[1]
            abandoned.can_ask = abandoned.is_awaited = False
            question.settle(None)
        call.task = asyncio.create_task(self._in_turn(call, tool, params, self._failures))
        self._tasks.add(call.task)
        call.task.add_done_callback(self._tasks.discard)
        call.task.add_done_callback(lambda _: call.news.put_nowait(None))
        return call

    async def _in_turn(
        self, call: _Call, tool: Tool, params: types.CallToolRequestParams, failures: int
    ) -> types.CallToolResult:
        async with self._turn:
            # A host sends a model's calls together, and Save must not follow a field that was refused.
            if failures != self._failures and params.name != "observe":
                return said("Not run, because a call that was sent before it did not succeed.", is_error=True)
            self._current, failed = call, True
            try:
                result = await tool(params.name, params.arguments or {})
                failed = result.is_error
                return result
            except Exception as error:
                logging.getLogger("pilot").debug("A tool call failed.", exc_info=error)
                return said(f"Unexpected {type(error).__name__}: {error}", is_error=True)
            finally:
                self._current = None
                self._failures += failed and call.is_awaited

    async def _attend(self, call: _Call, context: Context) -> types.CallToolResult | types.InputRequiredResult:
        while (news := await call.news.get()) is not None:
            if isinstance(news, str):
                call.lines += 1
                await context.session.report_progress(call.lines, message=news)
            elif context.protocol_version in MODERN_PROTOCOL_VERSIONS:
                self._waiting[state := secrets.token_urlsafe()] = call, news
                request = types.ElicitRequest(params=news.form)
                return types.InputRequiredResult(input_requests={_KEY: request}, request_state=state)
            else:
                news.settle(await _elicited(news.form, context))
        return call.task.result()


async def _elicited(form: types.ElicitRequestFormParams, context: Context) -> types.ElicitResult | None:
    try:
        async with asyncio.timeout(ANSWER_PATIENCE):
            return await context.session.elicit_form(form.message, form.requested_schema, context.request_id)
    except (MCPError, TimeoutError, ValueError):
        return None

"""Serve a Pilot to one MCP host."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.server.session import ServerSession
from mcp.server.stdio import stdio_server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from pilot.client.driven import DrivablePilot
from pilot.core.errors import PilotError
from pilot.core.prompts import prompt
from pilot.mcp.calls import Calls, Context
from pilot.mcp.desk import Desk
from pilot.storage.playbooks import PlaybookStore

# Another process may save or delete a playbook.
PLAYBOOKS_POLL = 2.0


class PilotServer:
    """`arguments` are those of `Pilot`. The desktop starts with the first call that needs it."""

    def __init__(self, *, allows_checks: bool = False, **arguments: Any):
        self._calls, self._changes = Calls(), InMemorySubscriptionBus()
        self.pilot = DrivablePilot(**arguments, ask=self._calls.ask, on_event=self._calls.follow)
        self._desk = Desk(self.pilot, allows_checks=allows_checks)
        self._older_host: ServerSession | None = None
        self._playbooks = self._stored_playbooks()
        workshop = self.pilot.workshop
        placeholders = ["{{" + it + "}}" for it in workshop.secrets.values]
        self.protocol: Server[Any] = Server(
            "pilot",
            version=version("pilot-agent"),
            instructions=prompt(
                __package__, "instructions", shares=workshop.desktop_options.share, secrets=placeholders
            ),
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_subscriptions_listen=ListenHandler(self._changes),
        )

    @contextlib.asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """When it ends, input has ended and an open run is stored."""
        async with contextlib.AsyncExitStack() as stack:
            for close in (self.pilot.close, self._desk.close, self._calls.close):
                stack.push_async_callback(close)
            stack.callback(asyncio.create_task(self._watch_playbooks()).cancel)
            yield

    async def on_stdio(self) -> None:
        """Until the host closes the input. Meanwhile the SDK sends whatever else is printed to stderr."""
        async with stdio_server() as (reading, writing):
            options = self.protocol.create_initialization_options(NotificationOptions(tools_changed=True))
            await self.protocol.run(reading, writing, options)

    async def _list_tools(self, context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            self._older_host = context.session
        return types.ListToolsResult(tools=self._desk.definitions())

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        answer = await self._calls.handle(self._desk.call, context, params)
        await self._announce_playbooks()
        return answer

    async def _watch_playbooks(self) -> None:
        while True:
            await asyncio.sleep(PLAYBOOKS_POLL)
            await self._announce_playbooks()

    async def _announce_playbooks(self) -> None:
        with contextlib.suppress(PilotError):
            if (stored := self._stored_playbooks()) != self._playbooks:
                self._playbooks = stored
                await self._changes.publish(ToolsListChanged())
                if self._older_host:
                    await self._older_host.send_tool_list_changed()

    def _stored_playbooks(self) -> set[tuple[str, float]]:
        store = self.pilot.workshop.tables(PlaybookStore)
        learned = store.learned()
        return {(it.name, it.at) for it in store.latest() if it.name not in learned}

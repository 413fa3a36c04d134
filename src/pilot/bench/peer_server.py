"""Runs inside a sandbox under the system's Python, and times one peer there: `peer_server.py SOCKET [CUA_DRIVER]`.

Each request and answer is a line of JSON. Starting up, and the journey to the benchmark, are not counted.
"""

from __future__ import annotations

import importlib
import itertools
import json
import socket
import subprocess
import sys
import time
from typing import Any

# Calc claims 2**31 children.
MAX_CHILDREN = 1024


class Pyatspi:
    """Every object's role, name, states, box and text, as OSWorld reads them."""

    def __init__(self) -> None:
        self._atspi = importlib.import_module("pyatspi")
        self._error = importlib.import_module("gi.repository.GLib").Error

    def read(self, request: dict[str, Any]) -> str:
        found: list[tuple[Any, ...]] = []
        self._walk(self._atspi.Registry.getDesktop(0), found)
        return "\n".join(f"{name}\n{text}" for name, text, *_ in found)

    def _walk(self, node: Any, found: list[tuple[Any, ...]]) -> None:
        try:
            interfaces, states = node.get_interfaces(), node.getState()
            text = node.queryText().getText(0, -1) if "Text" in interfaces else ""
            placed = "Component" in interfaces and states.contains(self._atspi.STATE_SHOWING)
            box = node.queryComponent().getExtents(self._atspi.DESKTOP_COORDS) if placed else None
            found.append((node.name, text, node.getRoleName(), states, box))
            children = [node.getChildAtIndex(index) for index in range(min(node.childCount, MAX_CHILDREN))]
        except self._error:
            return
        for child in children:
            if child is not None:
                self._walk(child, found)


class CuaDriver:
    """Its own MCP server with its default limits, asked as its manual says: by `since` on every re-read."""

    def __init__(self, program: str):
        command = [program, "mcp", "--direct", "--no-overlay"]
        self._server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._numbers = itertools.count(1)
        client = {"name": "pilot-bench", "version": "1"}
        self._call("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def read(self, request: dict[str, Any]) -> str:
        arguments = {"pid": request["pid"], "window_id": request["window"]}
        if request["again"]:
            arguments |= {"since": "latest", "include_screenshot": False}
        result = self._call("tools/call", {"name": "get_window_state", "arguments": arguments})
        text = "\n".join(it.get("text", "") for it in result["content"])
        if result.get("isError"):
            raise RuntimeError(text)
        return text + "\n" + str(result.get("structuredContent", {}).get("tree_markdown", ""))

    def _send(self, message: dict[str, Any]) -> None:
        assert self._server.stdin
        self._server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._server.stdin.flush()

    def _call(self, method: str, parameters: dict[str, Any]) -> Any:
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": parameters})
        for answer in map(json.loads, self._server.stdout or ()):
            if answer.get("id") == number:
                if "error" in answer:
                    raise RuntimeError(answer["error"])
                return answer["result"]
        raise RuntimeError("cua-driver has ended")


def main(address: str, program: str | None = None) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        peer = CuaDriver(program) if program else Pyatspi()
        for line in connection.makefile("rb"):
            started = time.perf_counter()
            text = peer.read(json.loads(line))
            connection.sendall(json.dumps([time.perf_counter() - started, text]).encode() + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])

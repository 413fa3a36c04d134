"""A chat-completions server on loopback that works a batch's first row, and gives up on anything else."""

from __future__ import annotations

import json
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

GIVING_UP = 'ACTION: infeasible("This model knows only the first row.")'


@contextmanager
def serving(replies: Sequence[str], row_pattern: str, calls: Counter[int]) -> Iterator[str]:
    """Yields its base URL. A call is counted for the first row that it names, since the task precedes the screen."""
    remaining = iter(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            named = re.search(row_pattern, json.dumps(request["messages"]))
            calls[row := int(named[1]) if named else 0] += 1
            message = {"role": "assistant", "content": next(remaining, GIVING_UP) if row == 1 else GIVING_UP}
            answer = {
                "id": "bench", "object": "chat.completion", "created": 1, "model": request["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
            }  # fmt: skip
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()

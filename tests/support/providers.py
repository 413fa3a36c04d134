"""Model providers on loopback, which follow a script and reject what the real ones reject.

    script = [HttpError(429, retry_after=1), Answer("Saving.", [Call("click", {"element": 7})]), "All done."]
    with AnthropicServer(script, max_images=1) as server:
        llm = LLM(server.settings(max_retries=2), server.variables)
        ...
    assert server.rejections == []
    assert len(server.requests[-1].images) == 1

An entry is text, an `Answer`, an `HttpError`, or a function from the `Received` request to one of those. One function
in place of the list answers every request. A rejected request uses up no entry. For a subprocess, put
`server.environment` in its environment. `ChatServer` works alike; tests/llm/dialects.py has the other APIs.
"""

import base64
import hashlib
import io
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from pilot.core.settings import LLMSettings

KEY = "sk-test-0123456789"
SCHEMA_KEYWORDS = {
    "$schema", "$defs", "$ref", "type", "enum", "const", "title", "description", "default", "examples", "anyOf",
    "oneOf", "allOf", "not", "properties", "required", "additionalProperties", "patternProperties", "propertyNames",
    "minProperties", "maxProperties", "items", "prefixItems", "minItems", "maxItems", "uniqueItems", "minLength",
    "maxLength", "pattern", "format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
}  # fmt: skip


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict | str = field(default_factory=dict)
    """Text is sent as it is, by the APIs whose arguments are text."""
    id: str | None = None


@dataclass(frozen=True)
class Tokens:
    input: int = 1000
    """Not counting those read from or written to the cache."""
    output: int = 100
    cache_read: int = 0
    cache_write: int = 0


@dataclass(frozen=True)
class Answer:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    thinking: str | None = "Let me see."
    """Only `AnthropicServer` sends it, signed."""
    stop: str | None = None
    """max_tokens or refusal."""
    tokens: Tokens | None = None


@dataclass(frozen=True)
class HttpError:
    status: int
    message: str = "The script says no."
    retry_after: float | str | None = None
    code: str | None = None
    body: bytes | None = None
    """Sent in place of the API's own form of an error."""


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict[str, str]
    """With lower-case names."""
    body: dict
    size: int
    images: list[bytes]

    @property
    def text(self):
        """All the text in the conversation and the system prompt."""
        conversation = {key: value for key, value in self.body.items() if key != "tools"}
        found = (node.get(key) for node in nodes(conversation) for key in ("system", "text", "content"))
        return "\n".join(text for text in found if isinstance(text, str))


class RejectedError(Exception):
    def __init__(self, message, status=400):
        super().__init__(message)
        self.status = status


def require(condition, message, status=400):
    if not condition:
        raise RejectedError(message, status)


def nodes(value):
    """Every object in a JSON value."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from nodes(child)


def subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        children = [schema.get(key) for key in ("items", "additionalProperties", "not")]
        children += [child for key in ("anyOf", "oneOf", "allOf", "prefixItems") for child in schema.get(key, [])]
        children += [child for key in ("properties", "$defs") for child in schema.get(key, {}).values()]
        for child in children:
            yield from subschemas(child)


def _signed(value):
    """What a signature covers. A string keeps its hash, so an image is read once and not for each later turn."""
    if isinstance(value, dict):
        return {key: _signed(child) for key, child in value.items() if key != "cache_control"}
    if isinstance(value, list):
        return [_signed(child) for child in value]
    return hash(value) if isinstance(value, str) else value


def check_tool_name(name):
    require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), f"invalid tool name {name!r}")


class ProviderServer:
    """`key` is the only key accepted (None accepts any) and may be changed while it runs. `models` are those served."""

    def __init__(
        self, script=(), *, key=KEY, tokens=None, models=None, max_body_bytes=32_000_000, max_images=100,
        max_image_side=2000, max_image_bytes=5_000_000,
    ):  # fmt: skip
        self.script = script if callable(script) else list(script)
        self.key, self.tokens, self.models = key, tokens or Tokens(), models
        self.max_body_bytes, self.max_images = max_body_bytes, max_images
        self.max_image_side, self.max_image_bytes = max_image_side, max_image_bytes
        self.requests: list[Received] = []
        """Rejected ones included."""
        self.rejections: list[str] = []

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.provider = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    @property
    def environment(self):
        """The variables that point a `pilot` process at this server."""
        chosen = self.settings().model_dump(exclude_defaults=True)
        return self.variables | {f"PILOT_LLM__{name.upper()}": str(value) for name, value in chosen.items()}

    def respond(self, path, headers, raw):
        body = json.loads(raw)
        request = Received(path, headers, body, len(raw), [base64.b64decode(data) for data in self.images_in(body)])
        self.requests.append(request)
        try:
            self._check_limits(request)
            self.check(request)
            entry = self._next_entry(request)
        except RejectedError as rejection:
            self.rejections.append(str(rejection))
            entry = HttpError(rejection.status, str(rejection))
        if isinstance(entry, HttpError):
            extra = {} if entry.retry_after is None else {"Retry-After": str(entry.retry_after)}
            return entry.status, extra, entry.body or json.dumps(self.error_body(entry)).encode()
        answer = Answer(entry) if isinstance(entry, str) else entry
        return 200, {}, json.dumps(self.answer_body(answer, answer.tokens or self.tokens, request)).encode()

    def key_in(self, headers):
        return headers.get("authorization", "").removeprefix("Bearer ")

    def error_body(self, error):
        return {"error": {"message": error.message, "type": "api_error", "code": error.code}}

    def identified(self, calls):
        """Each call with its id."""
        return [(f"c{len(self.requests):05}{n:03}" if c.id is None else c.id, c) for n, c in enumerate(calls)]

    def _next_entry(self, request):
        require(self.script, "the test server's script has run out")
        entry = self.script if callable(self.script) else self.script.pop(0)
        return entry(request) if callable(entry) else entry

    def _check_limits(self, request):
        key = self.key_in(request.headers)
        require(self.key in (None, key), f"invalid key: {key}", 401)
        require(request.size <= self.max_body_bytes, "the request is too large", 413)
        require(self.models is None or request.body["model"] in self.models, "no such model", 404)
        require(len(request.images) <= self.max_images, f"at most {self.max_images} images are allowed")
        for data in request.images:
            require(len(data) * 4 / 3 <= self.max_image_bytes, "an image has too many bytes")
            require(max(Image.open(io.BytesIO(data)).size) <= self.max_image_side, "an image has too many pixels")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        status, extra, body = self.server.provider.respond(self.path, headers, raw)
        # A client that was cancelled has hung up.
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **extra}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class AnthropicServer(ProviderServer):
    """The Messages API, with the rules of Claude 5.6."""

    @property
    def variables(self):
        return {"ANTHROPIC_API_KEY": self.key or KEY, "ANTHROPIC_BASE_URL": self.origin}

    def settings(self, **changes):
        return LLMSettings(**changes)

    def images_in(self, body):
        return [node["source"]["data"] for node in nodes(body["messages"]) if node.get("type") == "image"]

    def check(self, request):
        body, messages = request.body, request.body["messages"]
        require(request.path.partition("?")[0] == "/v1/messages", "no such path", 404)
        require(not body.get("stream"), "the test server does not stream")
        require(not body.keys() & {"temperature", "top_p", "top_k"}, "sampling parameters are not supported")
        require(body.get("tool_choice", {}).get("type") not in ("any", "tool"), "tool_choice cannot be forced")
        require(body.get("thinking", {}).get("type", "adaptive") == "adaptive", "thinking must be adaptive")
        require(messages and messages[-1]["role"] == "user", "assistant prefill is not supported")
        require(sum("cache_control" in node for node in nodes(body)) <= 4, "more than 4 cache breakpoints")
        for tool in body.get("tools", []):
            check_tool_name(tool["name"])
            for schema in subschemas(tool["input_schema"]):
                require(schema.keys() <= SCHEMA_KEYWORDS, f"unknown keywords {schema.keys() - SCHEMA_KEYWORDS}")
        for node in nodes([body.get("system"), messages]):
            require(node.get("type") != "text" or node["text"].strip(), "text blocks must not be empty")
        self._check_turns(body)

    def _check_turns(self, body):
        asked = []
        for index, message in enumerate(body["messages"]):
            require(message["content"], "messages must not be empty")
            blocks = [] if isinstance(message["content"], str) else message["content"]
            answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            require(sorted(answered) == sorted(asked), "each tool_use needs one tool_result in the next message")
            require(all(b["type"] == "tool_result" for b in blocks[: len(answered)]), "tool_result blocks come first")
            asked = [block["id"] for block in blocks if block["type"] == "tool_use"]
            require(all(asked) and len(set(asked)) == len(asked), "tool_use ids must be unique")
            for block in blocks:
                if block["type"] == "tool_use":
                    check_tool_name(block["name"])
                    require(isinstance(block["input"], dict), "tool_use input must be an object")
                if block["type"] == "thinking" and not self._drops_stale_thinking(body):
                    require(
                        block["signature"] == self._signature(body, index, block["thinking"]),
                        "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
                    )

    def _drops_stale_thinking(self, body):
        return body.get("thinking", {}).get("block_binding", {}).get("prefix_mismatch_behavior") == "drop_block"

    def _signature(self, body, turns, thinking):
        prefix = _signed([body.get("system"), body.get("tools"), body["messages"][:turns], thinking])
        return hashlib.sha256(json.dumps(prefix, sort_keys=True).encode()).hexdigest()

    def answer_body(self, answer, tokens, request):
        content = [{"type": "text", "text": answer.text}] if answer.text else []
        if answer.thinking is not None:
            signature = self._signature(request.body, len(request.body["messages"]), answer.thinking)
            content.insert(0, {"type": "thinking", "thinking": answer.thinking, "signature": signature})
        for call_id, call in self.identified(answer.calls):
            content.append({"type": "tool_use", "id": call_id, "name": call.name, "input": call.arguments})
        return {
            "id": f"msg_{len(self.requests)}", "type": "message", "role": "assistant", "model": request.body["model"],
            "content": content, "stop_reason": answer.stop or ("tool_use" if answer.calls else "end_turn"),
            "usage": {
                "input_tokens": tokens.input, "output_tokens": tokens.output,
                "cache_read_input_tokens": tokens.cache_read, "cache_creation_input_tokens": tokens.cache_write,
            },
        }  # fmt: skip

    def error_body(self, error):
        return {"type": "error", "error": {"type": error.code or "api_error", "message": error.message}}


class ChatServer(ProviderServer):
    """Chat completions, under any path that ends in /v1. The model of `settings()` has no known price."""

    @property
    def variables(self):
        return {"PILOT_API_KEY": self.key} if self.key else {}

    def settings(self, **changes):
        return LLMSettings(**{"base_url": f"{self.origin}/v1", "reasoning_model": "test-model", **changes})

    def images_in(self, body):
        found = [node["image_url"] for node in nodes(body["messages"]) if node.get("type") == "image_url"]
        return [(image["url"] if isinstance(image, dict) else image).partition(",")[2] for image in found]

    def check(self, request):
        body = request.body
        require(request.path.endswith("/v1/chat/completions"), "no such path", 404)
        require(not body.get("stream"), "the test server does not stream")
        require("temperature" not in body, "temperature is not supported")
        require(body.get("tool_choice", "auto") in ("auto", "none"), "tool_choice cannot be forced")
        require(body["messages"][-1]["role"] != "assistant", "assistant prefill is not supported")
        for tool in body.get("tools") or []:
            check_tool_name(tool["function"]["name"])
            for schema in subschemas(tool["function"]["parameters"]):
                require(schema.get("type") != "array" or "items" in schema, "array schema missing items")
        waiting = []
        for message in body["messages"]:
            if message["role"] == "tool":
                require(message["tool_call_id"] in waiting, "a tool message must answer a tool call")
                waiting.remove(message["tool_call_id"])
            else:
                require(not waiting, "each tool call needs a tool message after it")
                waiting = self._check_turn(message)
        require(not waiting, "each tool call needs a tool message after it")

    def _check_turn(self, message):
        calls = message.get("tool_calls") or []
        require(message.get("content") or calls, "messages must not be empty")
        require(all(n["text"].strip() for n in nodes(message) if n.get("type") == "text"), "text must not be empty")
        for call in calls:
            check_tool_name(call["function"]["name"])
            try:
                isinstance(call["function"]["arguments"], dict) or json.loads(call["function"]["arguments"])
            except ValueError:
                raise RejectedError("tool arguments must be JSON") from None
        ids = [call["id"] for call in calls]
        require(all(ids) and len(set(ids)) == len(ids), "tool call ids must be unique")
        return ids

    def answer_body(self, answer, tokens, request):
        message = {"role": "assistant", "content": answer.text or None}
        for call_id, call in self.identified(answer.calls):
            arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
            function = {"name": call.name, "arguments": arguments}
            message.setdefault("tool_calls", []).append({"id": call_id, "type": "function", "function": function})
        stops = {"max_tokens": "length", "refusal": "content_filter", None: "tool_calls" if answer.calls else "stop"}
        prompt = tokens.input + tokens.cache_read + tokens.cache_write
        return {
            "id": f"chat_{len(self.requests)}", "object": "chat.completion", "created": 1, "provider": "Test",
            "model": request.body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": stops[answer.stop]}],
            "usage": {
                "prompt_tokens": prompt, "completion_tokens": tokens.output, "total_tokens": prompt + tokens.output,
                "prompt_tokens_details": {"cached_tokens": tokens.cache_read},
            },
        }  # fmt: skip

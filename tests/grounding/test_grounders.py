"""Each grounder on the wire. The servers find a red mark in the image that they get, and answer in dialect."""

import io
import json
import threading
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from pilot.core.config import overridden
from pilot.core.element import Snapshot
from pilot.core.errors import BudgetError, ModelError, UsageError
from pilot.core.events import EventStream
from pilot.core.geometry import Size
from pilot.core.settings import Settings
from pilot.grounding.assembly import cascade_of
from pilot.grounding.grounders.choosing import grounders_for
from pilot.grounding.grounders.dialects import point_in, smart_size
from pilot.grounding.search import Search
from pilot.llm import LLM, ScriptedModel
from pilot.perception.observation import Observation
from tests.support.providers import ChatServer, HttpError
from tests.support.screens import element

SIZES = [(1280, 800), (1920, 1080), (3840, 2160)]
BY_28 = dict(zip(SIZES, [(1288, 812), (1932, 1092), (3836, 2156)], strict=True))
BY_32 = dict(zip(SIZES, [(1280, 800), (1920, 1088), (3840, 2176)], strict=True))
FITTED = dict(zip(SIZES, [(1280, 800), (1280, 720), (1280, 720)], strict=True))
# The sizes that each is sent, a part of its prompt, and its answer from pixels (x, y) or thousandths (u, v).
DIALECTS = {
    "ui-tars-1.0": (BY_28, "click(start_box=", "Thought: 3, 4 left.\nAction: click(start_box='({u:.0f},{v:.0f})')"),
    "ui-tars-1.5": (BY_28, "click(point=", "Action: click(point='<point>{x} {y}</point>')"),
    "ui-tars-2": (BY_28, "Action:", "<seed:tool_call><function=click><point>{u:.0f} {v:.0f}</point></seed:tool_call>"),
    "os-atlas": (BY_28, "with bbox", "<|box_start|>({left:.0f},{top:.0f}),({right:.0f},{bottom:.0f})<|box_end|>"),
    "showui": (BY_28, "from 0 to 1", "[{a:.4f}, {b:.4f}]"),
    "qwen-vl": (BY_32, "1000 by 1000", '<tool_call>{{"arguments": {{"coordinate": [{u:.0f}, {v:.0f}]}}}}</tool_call>'),
    "reasoning": (FITTED, "in pixels", "({x}, {y})"),
}


@cache
def marked(size, *elements):
    image, (x, y) = Image.new("RGB", size, "white"), mark_of(size)
    ImageDraw.Draw(image).rectangle((x - 12, y - 12, x + 12, y + 12), fill="red")
    return Observation(Snapshot(Size(*size), elements=elements), image)


def mark_of(size):
    return size[0] * 4 // 5, size[1] * 3 // 10


def answer_for(data, form):
    image = Image.open(io.BytesIO(data))
    left, top, right, bottom = image.getchannel("G").point(lambda it: 255 * (it < 128)).getbbox()
    x, y = (left + right) // 2, (top + bottom) // 2
    a, b = x / image.width, y / image.height
    u, v = 1000 * a, 1000 * b
    return form.format(x=x, y=y, a=a, b=b, u=u, v=v, left=u - 30, top=v - 20, right=u + 30, bottom=v + 20)


def seeing(kind):
    return lambda request: answer_for(request.images[0], DIALECTS[kind][2])


async def ground(grounders, seen, description="the red mark", *, llm=None, zoom=False, max_cost=None, **general):
    settings = overridden(
        Settings(),
        {"grounding.grounders": grounders, "grounding.zoom": zoom, "llm.max_retries": 0}
        | {f"llm.{name}": it for name, it in general.items()},
    )
    async with llm or LLM(settings.llm, {"PILOT_API_KEY": "for-the-reasoning-model"}) as models:
        chosen = grounders_for(settings, models.metered(EventStream(), max_cost=max_cost))
        return await cascade_of(settings, {"vision"}, None, EventStream(), grounders=chosen).ground(
            Search(description, seen)
        )


def is_on_the_mark(found, size):
    return np.abs(np.subtract(found.answer.point, mark_of(size))).max() <= 3


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("kind", DIALECTS)
async def test_each_grounder_is_asked_in_its_dialect_and_its_point_lands_on_the_target(kind, size):
    sizes, phrase, _ = DIALECTS[kind]
    with ChatServer(seeing(kind), key=None, models={"eyes"}, max_image_side=4000) as server:
        address = f"{server.origin}/v1"
        if kind == "reasoning":
            found = await ground(kind, marked(size), base_url=address, reasoning_model="eyes")
        else:
            found = await ground(f"{kind}=eyes@{address}", marked(size))
    (request,) = server.requests
    assert Image.open(io.BytesIO(request.images[0])).size == sizes[size]
    assert (phrase in request.text, "the red mark" in request.text, request.body.get("tools")) == (True, True, None)
    assert is_on_the_mark(found, size)


@contextmanager
def space(form):
    """Gradio's HTTP API."""
    calls, files = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            result = files and json.dumps([{"path": "drawn.png"}, answer_for(files[-1], form)])
            events = f"event: heartbeat\ndata: null\n\nevent: complete\ndata: {result}\n\n"
            self.send(events if self.path.endswith("/e1") else '{"api_prefix": "/gradio_api"}')

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path == "/gradio_api/upload":
                files.append(body.partition(b"\r\n\r\n")[2])
                return self.send('["/uploads/screen.jpg"]')
            calls.append((self.path, *json.loads(body)["data"]))
            return self.send('{"event_id": "e1"}')

        def send(self, text):
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(text.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", calls
        server.shutdown()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("kind", "form", "function", "last"),
    [
        ("os-atlas", "[[{x}, {y}, {x}, {y}]]", "run_example", "OS-Copilot/OS-Atlas-Base-7B"),
        ("showui", "[{a:.4f}, {b:.4f}]", "on_submit", "False"),
    ],
)
async def test_a_space_that_was_named_is_called_and_its_point_lands_on_the_target(kind, form, function, last, size):
    with space(form) as (address, calls):
        assert is_on_the_mark(await ground([{"kind": kind, "space": address}], marked(size)), size)
    ((path, image, query, *rest),) = calls
    assert (path, image["path"], rest[-1]) == (f"/gradio_api/call/{function}", "/uploads/screen.jpg", last)
    assert query.startswith("the red mark")


@pytest.mark.parametrize(
    ("grounders", "message"),
    [("os-atlas", "name the model"), ("tars=x", "ui-tars-1.0"), ("showui=x@http://me:pw@127.0.0.1/v1", "password")],
)
def test_a_grounder_has_no_default_host_and_a_bad_one_is_explained(grounders, message):
    with pytest.raises(UsageError, match=message):
        overridden(Settings(), {"grounding.grounders": grounders})


async def test_the_kind_of_target_chooses_who_is_asked_first_and_the_next_steps_in():
    with (
        ChatServer([HttpError(500), "no idea", HttpError(500)], key=None) as icons,
        ChatServer(seeing("qwen-vl"), key=None) as text,
    ):
        both, asked = f"qwen-vl=q@{text.origin}/v1,showui=s@{icons.origin}/v1", []
        for description in ("the word Total", "the bin icon", "the bell"):
            assert is_on_the_mark(await ground(both, marked(SIZES[0]), description), SIZES[0])
            asked.append(len(icons.requests))
        assert asked == [0, 1, 2]
        with pytest.raises(ModelError):
            await ground(f"showui=s@{icons.origin}/v1", marked(SIZES[0]))


async def test_a_grounders_own_server_gets_only_its_own_key(monkeypatch):
    monkeypatch.setenv("EYES_KEY", "for-the-grounder")
    with ChatServer(seeing("showui"), key=None) as server:
        own = {"kind": "showui", "model": "s", "base_url": f"{server.origin}/v1"}
        for grounder in (own, own | {"key_variable": "EYES_KEY"}):
            await ground([grounder], marked(SIZES[0]))
    without, given = (it.headers.get("authorization", "") for it in server.requests)
    assert ("reasoning" in without, given) == (False, "Bearer for-the-grounder")


async def test_its_calls_count_against_the_cost_limit():
    with ChatServer(seeing("showui"), key=None) as server:
        own = {"kind": "showui", "model": "s", "base_url": f"{server.origin}/v1"}
        priced = [own | {"input_price": 10, "output_price": 10}]
        assert (await ground(priced, marked(SIZES[0]), zoom=True)).cost_usd == pytest.approx(0.022)
        with pytest.raises(BudgetError):
            await ground(priced, marked(SIZES[0]), zoom=True, max_cost=0.02)
        with pytest.raises(UsageError, match="price"):
            await ground([own], marked(SIZES[0]), max_cost=1)


async def test_a_second_look_refines_a_rough_point_and_refuses_one_that_it_contradicts():
    def scripted(first):
        return LLM(model=ScriptedModel([first, lambda it: answer_for(it.images[0].data, DIALECTS["showui"][2])]))

    assert is_on_the_mark(await ground("showui=s", marked(SIZES[0]), llm=scripted("[0.82, 0.32]"), zoom=True), SIZES[0])
    assert (await ground("showui=s", marked(SIZES[0]), llm=scripted("[0.7, 0.3]"), zoom=True)).answer.point is None


async def test_a_point_that_just_misses_a_button_snaps_to_it_with_no_second_look():
    seen = marked(SIZES[0], element("button", x=644, y=390, width=20))
    assert (await ground("showui=s", seen, llm=LLM(model=ScriptedModel(["[0.5, 0.5]"])), zoom=True)).answer.point == (
        654,
        400,
    )


@pytest.mark.parametrize(
    ("answer", "grid"),
    [("(800, 500)", (1000, 1000)), ("[0.8,0.5]", (1, 1)), ('{"x": 1024, "y": 360}', (1280, 720))],
)
def test_each_configured_grid_gives_the_same_screen_point(answer, grid):
    assert point_in(answer, Size(*grid), Size(1920, 1080)) == (1536, 540)


@pytest.mark.parametrize("answer", ["NONE", "", "(0.5, 0.5) or (0.1, 0.1)", "(800, 500)", "(-0.1, 0.5)"])
def test_an_answer_that_is_absent_double_or_off_its_grid_gives_no_point(answer):
    assert point_in(answer, Size(1, 1), Size(1920, 1080)) is None


@given(st.integers(200, 8192), st.integers(200, 8192), st.sampled_from([28, 32]))
def test_a_host_would_not_resize_what_it_is_sent(width, height, factor):
    sent = smart_size(Size(width, height), factor)
    assert smart_size(sent, factor) == sent

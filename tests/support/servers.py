"""Pilot's real server on the test's own loop, with a model whose replies the test hands out one by one."""

import asyncio
import json
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx
import pytest
from websockets.asyncio.client import connect

from pilot.api.hosting import hosted, listening_socket
from pilot.api.job import ServedPilot
from pilot.api.service import Service
from pilot.core.events import EventStream
from pilot.llm import Reply, ScriptedModel
from pilot.storage.runs import RunStore
from tests.support.witness import eventually

TOKEN = "token-(of)/the:test"
VERDICT = "REASON: The list shows the new order.\nSTORED: nowhere\nVERDICT: pass"


class Puppet(ScriptedModel):
    """A call for a decision waits until the test has given one."""

    def __init__(self, **options):
        super().__init__(lambda request: VERDICT, **options)
        self.replies, self.waiting = asyncio.Queue(), 0

    def says(self, *actions, thought="On with the task."):
        self.replies.put_nowait("\n".join([f"THOUGHT: {thought}", *(f"ACTION: {it}" for it in actions)]))

    async def is_thinking(self, calls=1):
        await eventually(lambda: self.waiting == calls and self.replies.empty(), 90)

    async def complete(self, request):
        reply = await super().complete(request)
        if request.role != "reasoning":
            return reply
        self.waiting += 1
        try:
            return Reply(text=await self.replies.get(), usage=reply.usage)
        finally:
            self.waiting -= 1


class Client(httpx.AsyncClient):
    """`path` is what follows /api."""

    async def json(self, method, path, body=None, **options):
        response = await self.request(method, f"/api{path}", json=body, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    async def submit(self, instruction="Do it", **options):
        return (await self.json("POST", "/tasks", {"instruction": instruction, "verify": "none"} | options))["task_id"]

    async def task(self, task_id):
        return await self.json("GET", f"/tasks/{task_id}")

    async def until(self, task_id, condition):
        async def met():
            return condition(task := await self.task(task_id)) and task

        return await eventually(met, 90)

    async def ended(self, task_id):
        return await self.until(task_id, lambda task: not task["is_live"])

    def socket(self, path, **options):
        options.setdefault("additional_headers", {"Authorization": self.headers["Authorization"]})
        return connect(f"ws://127.0.0.1:{self.base_url.port}/api{path}", proxy=None, **options)


def client_of(url, token=TOKEN):
    return Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=90)


@asynccontextmanager
async def serving(folder, pilot_class=ServedPilot, model=None, **variables):
    """`folder` becomes its working folder, and holds its home."""
    model = model or Puppet(cost_usd=0.01)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"PILOT_HOME": str(folder / "home"), "PILOT_API__TOKEN": TOKEN, **variables}.items():
            patch.setenv(name, value)
        patch.chdir(folder)
        service = Service(make_pilot=lambda desktop, **arguments: pilot_class(desktop, **arguments | {"model": model}))
        async with hosted(service, listening_socket("127.0.0.1", 0)) as site, client_of(site.url) as api:
            yield SimpleNamespace(api=api, site=site, service=service, model=model, home=service.home, folder=folder)


async def events_until(socket, condition):
    """The events of each update up to the first that meets the condition."""
    events = []
    async with asyncio.timeout(90):
        while True:
            update = json.loads(await socket.recv())
            events += update["events"]
            if not update["more"] and condition(update):
                return events


def record(home, run_id, *events, step=0):
    """Store events as another process's run would."""
    with RunStore(home) as store:
        stream = EventStream(run_id, [store.record])
        stream.step = step
        for event in events:
            stream.emit(event)

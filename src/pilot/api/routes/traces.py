"""What a run saw and did: its events, steps, screenshots and report, and the figures of many runs."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response, WebSocket, WebSocketDisconnect

from pilot.api.analysis import Analysis, analyse
from pilot.api.feed import EVENTS_PER_UPDATE, Update
from pilot.api.guard import subprotocol_for
from pilot.api.history import public, task_id_for
from pilot.api.routes.tasks import Offset, TaskId
from pilot.api.service import TheService
from pilot.api.trace import Trace, trace_of
from pilot.api.wire import NotFoundError, Text, until_one_ends
from pilot.core.element import Snapshot
from pilot.core.picture import Picture
from pilot.recording.report import write_report
from pilot.storage.database import StorageError
from pilot.storage.tasks import TaskStore

router = APIRouter(tags=["Traces"])

NO_SUCH_TASK = 4404


@router.get("/tasks/{task_id}/events")
def list_events(task_id: TaskId, service: TheService, after: Offset = 0) -> Update:
    """The events that follow the first `after`. A WebSocket to this address is sent the same whenever there is news."""
    task = service.task(task_id)
    with TaskStore(service.home) as store:
        ready = store.events_after(task_id, after)
    events = [public(it) for it in ready[:EVENTS_PER_UPDATE]]
    more = len(ready) > len(events)
    return Update(events=events, cursor=after + len(events), more=more, status=task.status, question=task.question)


@router.websocket("/tasks/{task_id}/events")
async def stream_events(socket: WebSocket, task_id: str, service: TheService, after: Offset = 0) -> None:
    async def send() -> None:
        with suppress(NotFoundError), service.feed(task_id_for(service.store, task_id)) as feed:
            async for update in feed.updates(after):
                await socket.send_text(update)
        await socket.close(NO_SUCH_TASK, "There is no such task.")

    async def until_closed() -> None:
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass

    await socket.accept(subprotocol_for(socket.scope))
    with suppress(WebSocketDisconnect):
        await until_one_ends(send(), until_closed())


@router.get("/tasks/{task_id}/trace")
def get_trace(task_id: TaskId, service: TheService) -> Trace:
    """The events arranged as steps."""
    with TaskStore(service.home) as store:
        return trace_of(store.events_after(task_id, 0))


@router.get("/tasks/{task_id}/observations/{observation}")
def get_observation(task_id: TaskId, observation: str, service: TheService) -> Snapshot:
    """A screen's windows and elements."""
    with TaskStore(service.home) as store:
        if observed := store.observation(task_id, observation):
            return observed.snapshot
    raise NotFoundError("The task has no such observation.")


@router.get("/tasks/{task_id}/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def get_report(task_id: TaskId, service: TheService) -> Response:
    """One HTML file, to be saved."""
    with TaskStore(service.home) as store:
        if store.start_of(task_id) is None:
            raise NotFoundError("The task never started, so it has no report.")
        write_report(store, task_id)
        headers = {"Content-Disposition": f'attachment; filename="pilot-{task_id}.html"'}
        return Response(store.report_path(task_id).read_bytes(), media_type="text/html", headers=headers)


@router.get("/images/{digest}", response_class=Response, responses={200: {"content": {"image/png": {}}}})
def get_image(digest: Annotated[str, Path(pattern=r"^[0-9a-f]{64}$")], service: TheService) -> Response:
    with TaskStore(service.home) as store:
        try:
            return Response(store.image(Picture(digest=digest)), media_type="image/png")
        except StorageError:
            raise NotFoundError("There is no such image. Its run may have been deleted.") from None


@router.get("/analysis")
def get_analysis(
    service: TheService, task_id: Text | None = None, runs: Annotated[int, Query(ge=1, le=1000)] = 50
) -> Analysis:
    """Hit rates by layer, cost by model and the slowest steps, over the latest runs or those of one task."""
    with TaskStore(service.home) as store:
        return analyse(store, store.run_ids(runs, task_id_for(store, task_id) if task_id else None))

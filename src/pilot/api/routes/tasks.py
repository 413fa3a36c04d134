"""Submit, list, steer and end tasks."""

from __future__ import annotations

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from pilot.api import orders
from pilot.api.history import Task, listed, task_id_for
from pilot.api.job import Job
from pilot.api.service import Service, TheService
from pilot.api.wire import Body, ConflictError, Text
from pilot.core.errors import UsageError
from pilot.storage.tasks import Message, TaskStore

router = APIRouter(prefix="/tasks", tags=["Tasks"])

MAX_MESSAGE_LENGTH = 10_000
Limit = Annotated[int, Query(ge=1, le=200)]
Offset = Annotated[int, Query(ge=0, le=10**9)]


async def _task_id(task_id: str, service: TheService) -> str:
    return task_id_for(service.store, task_id)


TaskId = Annotated[str, Depends(_task_id)]


class Saying(Body):
    text: Text = Field(min_length=1, max_length=MAX_MESSAGE_LENGTH)


class Answer(Saying):
    """For an approval, `yes` allows the action and anything else refuses it."""

    question_id: int


class Resumption(Body):
    answer: Text | None = Field(default=None, max_length=MAX_MESSAGE_LENGTH)
    """To the question at which it halted."""


@router.post("")
async def submit_task(request: orders.TaskRequest, service: TheService) -> Task:
    """Queue a task. What keeps it from starting later is told by its `status` and `reason`."""
    order = await asyncio.to_thread(orders.for_task, request, service.home)
    return await current(service, service.submit(order).id)


@router.get("")
def list_tasks(service: TheService, limit: Limit = 50, offset: Offset = 0, playbook: Text | None = None) -> list[Task]:
    """Newest first, with the runs of other commands, and without `rows`."""
    with TaskStore(service.home) as store:
        tasks = (listed(store, it, service.queue.job(it)) for it in store.task_ids(limit, offset, playbook))
        return [task for task in tasks if task]


@router.get("/{task_id}")
def get_task(task_id: TaskId, service: TheService) -> Task:
    return service.task(task_id)


@router.delete("/{task_id}", status_code=204)
def delete_task(task_id: TaskId, service: TheService) -> None:
    """Delete one that has ended, with its screenshots and what was learned from it."""
    if service.task(task_id).status in ("queued", "running", "paused"):
        raise ConflictError("The task has not ended. Cancel it first.")
    with TaskStore(service.home) as store:
        if store.start_of(task_id):
            store.delete(task_id)
        else:
            store.drop(task_id)
            store.erase_remains()


@router.post("/{task_id}/pause")
async def pause_task(task_id: TaskId, service: TheService) -> Task:
    """The status becomes `paused` after the action or the model call that is under way."""
    _live(service, task_id).pilot.controls.pause()
    return await current(service, task_id)


@router.post("/{task_id}/resume")
async def resume_task(task_id: TaskId, service: TheService, request: Resumption | None = None) -> Task:
    """Go on with a paused task, which ends a takeover. A halted, stopped or killed one is queued again."""
    if job := service.queue.job(task_id):
        if job.worker:
            service.screens.hand_back(job.screen)
        job.proceed()
    elif service.store.start_of(task_id) is None:
        raise ConflictError("The task never started. Submit it again.")
    else:
        try:
            order = orders.for_resuming(service.store, task_id, request.answer if request else None)
        except UsageError as error:
            raise ConflictError(str(error)) from None
        service.submit(order)
    return await current(service, task_id)


@router.post("/{task_id}/cancel")
async def cancel_task(task_id: TaskId, service: TheService) -> Task:
    """End all input at once. It answers when the task has stopped."""
    await service.queue.cancel(_live(service, task_id))
    return await current(service, task_id)


@router.get("/{task_id}/messages")
async def list_messages(task_id: TaskId, service: TheService) -> list[Message]:
    """What it asked through this server, and what it was told and answered."""
    return service.store.messages(task_id)


@router.post("/{task_id}/messages")
async def send_message(task_id: TaskId, saying: Saying, service: TheService) -> Message:
    """The model reads it with its next screen."""
    return _live(service, task_id).tell(saying.text)


@router.post("/{task_id}/answer")
async def answer_question(task_id: TaskId, answer: Answer, service: TheService) -> Message:
    """This also ends a takeover, since the task goes on."""
    job = _live(service, task_id)
    message = job.answer(answer.question_id, answer.text)
    if service.screens.holder_of(job.screen):
        service.screens.hand_back(job.screen)
    return message


async def current(service: Service, task_id: str) -> Task:
    return await asyncio.to_thread(service.task, task_id)


def _live(service: Service, task_id: str) -> Job:
    if job := service.queue.job(task_id):
        return job
    raise ConflictError("The task has ended, or is being run by another command.")

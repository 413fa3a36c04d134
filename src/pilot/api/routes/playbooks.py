"""Keep a run as a playbook, read one, and run it with values or with a sheet."""

from __future__ import annotations

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field

from pilot.api import orders
from pilot.api.history import Task
from pilot.api.playbook_pages import PlaybookPage, PlaybookSummary, page_of, summaries, versions_of
from pilot.api.routes.tasks import current
from pilot.api.service import TheService
from pilot.api.sheets import UploadedSheet, keep_sheet
from pilot.api.wire import Body, Text
from pilot.client.saving import save_playbook
from pilot.playbooks.actions_of_steps import digests_of
from pilot.playbooks.library import Library, parsed
from pilot.storage.tasks import TaskStore

router = APIRouter(tags=["Playbooks"])

_ANY_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


class Saving(Body):
    task_id: Text
    name: Text
    params: dict[Text, Text] = Field(default_factory=dict)
    """Each example in the run becomes the parameter of that name."""
    check: Text | None = None


@router.get("/playbooks")
def list_playbooks(service: TheService) -> list[PlaybookSummary]:
    with Library(service.home) as library:
        return [*summaries(library)]


@router.post("/playbooks")
def create_playbook(saving: Saving, service: TheService) -> PlaybookPage:
    """Make a playbook of a task that succeeded, or the next version of one."""
    return get_playbook(save_playbook(saving.task_id, saving.name, saving.params, saving.check).name, service)


@router.get("/playbooks/{name}")
def get_playbook(name: str, service: TheService, version: Annotated[int | None, Query(ge=1)] = None) -> PlaybookPage:
    with Library(service.home) as library, TaskStore(service.home) as store:
        return page_of(library, store, name, version)


@router.delete("/playbooks/{name}", status_code=204)
def delete_playbook(name: str, service: TheService) -> None:
    """With all of its versions."""
    with Library(service.home) as library:
        versions_of(library, name)
        library.delete(name)


@router.post("/playbooks/{name}/approve")
def approve_playbook(name: str, service: TheService) -> PlaybookPage:
    """Let its steps run without asking, for as long as each stays as it is now."""
    with Library(service.home) as library:
        library.approve(name, digests_of(parsed(versions_of(library, name)[-1])))
    return get_playbook(name, service)


@router.post("/playbooks/{name}/runs")
async def run_playbook(name: str, request: orders.PlaybookRequest, service: TheService) -> Task:
    """Queue a replay. `GET /api/tasks?playbook=NAME` lists the earlier ones."""
    with Library(service.home) as library:
        playbook = parsed(versions_of(library, name)[-1])
    order = await asyncio.to_thread(orders.for_playbook, playbook, request, service.home)
    return await current(service, service.submit(order).id)


async def _raw_body(request: Request) -> bytes:
    """FastAPI would parse a body that the client calls JSON."""
    return await request.body()


@router.post("/sheets", openapi_extra={"requestBody": {"required": True, "content": _ANY_FILE}})
def upload_sheet(
    name: Annotated[Text, Query(description="The file's name, whose ending tells its kind.")],
    data: Annotated[bytes, Depends(_raw_body)],
    service: TheService,
    playbook: Annotated[Text | None, Query(description="Its parameters help to find the header.")] = None,
) -> UploadedSheet:
    """A CSV, XLSX or JSON file of rows. Give its `id` as the `sheet` of a task or a replay."""
    with Library(service.home) as library:
        latest = parsed(versions_of(library, playbook)[-1]) if playbook else None
    return keep_sheet(service.home, name, data, latest)

"""Schemathesis against a real server, whose Pilots do no work and which can start no process."""

import asyncio
import subprocess

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from pilot.api.job import ServedPilot
from pilot.api.server import app
from pilot.cli.demo import FILES
from pilot.core.errors import UsageError
from pilot.core.events import RunStarted
from pilot.playbooks.files import read_playbook
from pilot.playbooks.library import Library
from tests.support.servers import TOKEN, record, serving

EXAMPLES = 10
SCHEMA = schemathesis.openapi.from_dict(app.openapi())
KNOWN = {"task_id": "known", "name": "enter-order"}


class IdlePilot(ServedPilot):
    async def run(self, *_, **__):
        raise UsageError("Nothing runs in this test.")

    run_playbook = resume = run


def no_process(*_):
    raise AssertionError("A request has tried to start a process.")


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        async with serving(tmp_path_factory.mktemp("server"), IdlePilot) as started:
            patch.setattr("pilot.client.options.syntax_problem", lambda command: None)
            patch.setattr(subprocess.Popen, "_execute_child", no_process)
            yield started


@pytest.mark.parametrize("operation", [it.ok() for it in SCHEMA.get_all_operations()], ids=lambda it: it.label)
async def test_no_request_brings_a_server_error_or_a_reply_outside_the_schema(server, operation):
    record(server.home, "known", RunStarted(task="Look", desktop="sandbox", model="m"))
    with Library(server.home) as library:
        library.store(read_playbook(FILES / "enter-order.yaml"), "")
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of(modes if operation.body or operation.query else modes[:1]), st.booleans())
    def check(case, exists):
        if exists and case.path_parameters:
            case.path_parameters = {name: KNOWN.get(name, it) for name, it in case.path_parameters.items()}
        case.call_and_validate(
            server.site.url,
            headers={"Authorization": f"Bearer {TOKEN}"},
            checks=[not_a_server_error, response_schema_conformance],
            allow_redirects=False,
        )

    await asyncio.to_thread(check)

import asyncio
import struct
import sys
from contextlib import asynccontextmanager
from subprocess import PIPE, STDOUT
from types import SimpleNamespace

import psutil
import pytest

from pilot.playbooks.files import parse_playbook
from pilot.playbooks.library import Library
from tests.support.pilots import PILOT, workplace
from tests.support.servers import TOKEN, client_of, events_until, serving
from tests.support.witness import Witness, eventually

SECRET = "canary-7Qx"


@pytest.fixture(scope="module")
async def desk(tmp_path_factory):
    share, variables = tmp_path_factory.mktemp("share"), {"PIN": SECRET, "PILOT_API__MAX_SANDBOXES": "2"}
    async with serving(tmp_path_factory.mktemp("server"), **variables) as server, workplace(share) as place:
        witness = await Witness.start(place.desktop, share)
        yield SimpleNamespace(**vars(server), name=place.name, witness=witness, share=share)


@pytest.fixture
async def api(desk):
    yield desk.api
    for job in reversed(desk.service.queue.jobs):
        await desk.service.queue.cancel(job)
    desk.model.replies = asyncio.Queue()


@asynccontextmanager
async def viewer(api, screen, name):
    """Yields a function that presses or releases a key, and returns once the VNC server has read that far."""
    async with api.socket(f"/screens/{screen}?viewer={name}", max_size=None) as socket:
        for reply in (b"RFB 003.008\n", b"\x01", b"\x01"):
            await socket.recv()
            await socket.send(reply)
        assert struct.unpack_from(">HH", await socket.recv()) == (1280, 800)

        async def key(keysym, *downs):
            presses = b"".join(struct.pack(">B?xxI", 4, down, keysym) for down in downs or (True, False))
            await socket.send(presses + struct.pack(">B?4H", 3, False, 0, 0, 1, 1))
            await socket.recv()

        yield key


async def test_a_task_is_steered_asked_and_approved_and_its_events_survive_a_reconnect(api, desk):
    proof = desk.share / "proof"
    task_id = await api.submit(desktop=desk.name, check=f"test -e {proof}")
    path = f"/tasks/{task_id}"
    await desk.model.is_thinking()
    await api.json("POST", f"{path}/messages", {"text": "Mind the gap"})
    desk.model.says("wait(seconds=0.1)")
    desk.model.says(f'shell(command="touch {proof}-not")')
    async with api.socket(f"{path}/events") as socket:
        events = await events_until(socket, lambda update: update["question"])
    assert "Mind the gap" in repr(desk.model.requests[-1].messages)

    first = await api.task(task_id)
    assert (first["status"], first["question"]["kind"]) == ("paused", "approval")
    await api.json("POST", f"{path}/answer", {"question_id": first["question"]["id"], "text": "no"})
    desk.model.says(f'shell(command="touch {proof}")', "done()")
    second = (await api.until(task_id, lambda task: task["question"]))["question"]
    late = await api.post(f"/api{path}/answer", json={"question_id": first["question"]["id"], "text": "yes"})
    assert (late.status_code, proof.exists()) == (409, False)
    await api.json("POST", f"{path}/answer", {"question_id": second["id"], "text": "yes"})

    async with api.socket(f"{path}/events?after={len(events)}") as socket:
        events += await events_until(socket, lambda update: update["status"] == "succeeded")
    assert events == (await api.json("GET", f"{path}/events"))["events"]
    assert [it.name for it in desk.share.glob("proof*")] == ["proof"]
    kinds = [it["kind"] for it in await api.json("GET", f"{path}/messages")]
    assert kinds == ["told", "approval", "answer", "approval", "answer"]


async def test_a_question_that_nobody_answers_halts_the_task_and_the_answer_resumes_it(api, desk, monkeypatch):
    monkeypatch.setenv("PILOT_API__ANSWER_TIMEOUT", "0.1")
    desk.model.says('ask_user(question="Which colour?")')
    task = await api.ended(await api.submit(desktop=desk.name))
    assert (task["status"], task["halted_at"]) == ("halted", "Which colour?")
    desk.model.says("done()")
    await api.json("POST", f"/tasks/{task['task_id']}/resume", {"answer": "Mauve"})
    assert (await api.ended(task["task_id"]))["status"] == "unverified"
    assert "Mauve" in repr(desk.model.requests[-1].messages)


async def test_tasks_queue_for_a_desktop_and_sandboxes_run_side_by_side_up_to_the_limit(api, desk):
    ids = [await api.submit(desktop=it) for it in (desk.name, desk.name, "sandbox", "auto", "sandbox")]

    async def statuses():
        return [(await api.task(it))["status"] for it in ids]

    await desk.model.is_thinking(3)
    assert await statuses() == ["running", "queued", "running", "running", "queued"]
    async with viewer(api, (await api.task(ids[2]))["screen"], "a") as key:
        await key(ord("a"))
    assert (await api.delete(f"/api/tasks/{ids[4]}")).status_code == 409
    for cancelled in (ids[4], ids[0]):
        await api.json("POST", f"/tasks/{cancelled}/cancel")
    await api.until(ids[1], lambda task: task["status"] == "running")
    assert await statuses() == ["stopped", "running", "running", "running", "stopped"]
    await api.json("DELETE", f"/tasks/{ids[4]}")
    assert (await api.get(f"/api/tasks/{ids[4]}")).status_code == 404


async def test_a_task_that_cannot_start_says_why(api):
    task = await api.ended(await api.submit(desktop="nowhere"))
    assert (task["status"], "No desktop named nowhere" in task["reason"]) == ("error", True)


async def test_a_cancel_lets_go_of_a_held_key(api, desk):
    downs, ups = (len(desk.witness.events(it)) for it in ("key", "key_up"))
    desk.model.says('hold_key(keys="ctrl", duration=30)')
    task_id = await api.submit(desktop=desk.name)
    await desk.witness.expect("key", downs + 1)
    assert (await api.json("POST", f"/tasks/{task_id}/cancel"))["status"] == "stopped"
    await eventually(lambda: len(desk.witness.events("key_up")) > ups, 15)


async def test_only_the_viewer_that_has_taken_over_a_paused_task_can_type(api, desk):
    task_id, control = await api.submit(desktop=desk.name), f"/api/screens/{desk.name}/control"
    await desk.model.is_thinking()
    async with viewer(api, desk.name, "first") as first, viewer(api, desk.name, "second") as second:
        await first(ord("a"))
        taking = asyncio.create_task(api.put(control, json={"viewer": "first"}))
        await api.until(task_id, lambda task: task["is_pausing"])
        await first(ord("b"))
        desk.model.says('type(text="c")')
        assert ((await taking).status_code, (await api.task(task_id))["status"]) == (200, "paused")
        assert (await api.put(control, json={"viewer": "second"})).status_code == 409
        await second(ord("d"))
        await first(ord("e"))
        await first(0xFFE1, True)
        await api.delete(control)
        await first(ord("f"))
        desk.model.says('type(text="g")', "done()")
        await api.ended(task_id)
    await desk.witness.expect_value("Name", "eg")


async def test_no_task_starts_on_a_desktop_that_a_person_holds(api, desk):
    async with viewer(api, desk.name, "mine"):
        await api.json("PUT", f"/screens/{desk.name}/control", {"viewer": "mine"})
        task_id = await api.submit(desktop=desk.name)
        assert (await api.task(task_id))["status"] == "queued"
    await desk.model.is_thinking()


async def test_a_secret_and_the_token_are_stored_nowhere(api, desk):
    task_id = await api.submit(f"The PIN is {SECRET}", desktop=desk.name, secrets=["PIN"])
    await desk.model.is_thinking()
    await api.json("POST", f"/tasks/{task_id}/messages", {"text": f"Again: {SECRET}"})
    desk.model.says("wait(seconds=0.1)")
    desk.model.says('type(text="{{PIN}}", description="Password")', "done()")
    await api.ended(task_id)
    await desk.witness.expect_value("Password", SECRET)
    assert SECRET not in repr(desk.model.requests)
    # Reading the database's files in this process would drop its locks.
    search = await asyncio.create_subprocess_exec("grep", "-rlaF", "-D", "skip", "-e", SECRET, "-e", TOKEN, desk.home)
    assert await search.wait() == 1


async def started(*command, announces):
    process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=STDOUT)
    while announces not in (line := (await process.stdout.readline()).decode()):
        assert line
    return process, next(word for word in line.split() if word.startswith("http"))


async def test_by_default_it_listens_on_loopback_alone_and_a_crash_leaves_an_honest_history(desk, monkeypatch):
    monkeypatch.delenv("PILOT_API__TOKEN")
    with Library(desk.home) as library:
        library.store(parse_playbook("format: 1\nname: wait\nsteps: [do: wait(seconds=60)]", "It"), "")
    first, link = await started(PILOT, "serve", "--port", "0", "--desktop", desk.name, announces="Dashboard")
    url, token = link.split("#token=")
    try:
        listening = [it.laddr.ip for it in psutil.Process(first.pid).net_connections() if it.status == "LISTEN"]
        assert listening == ["127.0.0.1"]
        async with client_of(url, token) as api:
            ids = [(await api.json("POST", "/playbooks/wait/runs", {}))["task_id"] for _ in range(2)]
            await api.until(ids[0], lambda task: task["model"])
        assert [(await desk.api.task(it))["status"] for it in ids] == ["running", "queued"]
    finally:
        first.kill()
        await first.wait()

    uvicorn = sys.executable, "-m", "uvicorn", "pilot.api.server:app", "--port", "0"
    second, url = await started(*uvicorn, announces="running on")
    try:
        async with client_of(url, token) as api:
            history = {it["task_id"]: it for it in await api.json("GET", "/tasks?playbook=wait")}
    finally:
        second.terminate()
        log, _ = await second.communicate()
    cut_off, queued = (history[it] for it in ids)
    assert (cut_off["status"], "killed before it finished" in cut_off["reason"]) == ("stopped", True)
    assert (queued["status"], queued["reason"]) == ("stopped", "The server ended before the task started.")
    assert token not in log.decode()

"""What each tool does, and what lasts between calls: the open run, and the screen that the client last saw."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from mcp_types import CallToolResult, Tool
from pydantic import TypeAdapter

from pilot.actions.aiming import View
from pilot.actions.base import Action, RefusedError
from pilot.actions.expect import Expect
from pilot.actions.person import Person
from pilot.actions.policy import Policy
from pilot.actions.text_form import Call
from pilot.agent.ending import RunEnded
from pilot.agent.mind import AskUser
from pilot.bridges.offers import offers
from pilot.client.driven import DrivablePilot, DrivenRun, RunOverError
from pilot.client.options import channels_for, checked_task
from pilot.client.saving import lesson_for
from pilot.core.errors import NeedsPersonError, PilotError, UsageError, suggestion
from pilot.core.geometry import Viewport
from pilot.core.result import RunResult
from pilot.core.settings import parse_size
from pilot.mcp import answers, tools
from pilot.playbooks.library import Library

UNNAMED_TASK = "Actions of an MCP client"
NOBODY_TO_ASK = (
    "This MCP host cannot put that to the user, so it was not done. Tell the user. They can do it themselves, "
    "or allow every risky action by starting `pilot mcp` with --approve all."
)
_NOBODY_TO_ALLOW_CHECKS = (
    "A check needs the user's approval, and this MCP host cannot ask for it. Leave it out, or have the user start "
    "`pilot mcp` with --allow-checks."
)
_UNFINISHED = RunEnded("unverified", "The MCP client did not call finish_task.")


class Desk:
    """Calls come one at a time."""

    def __init__(self, pilot: DrivablePilot, *, allows_checks: bool = False):
        self._pilot, self._workshop = pilot, pilot.workshop
        self._allows_checks = allows_checks
        self._actions = self._workshop.actions.with_fallbacks(AskUser)
        self._run: DrivenRun | None = None
        self._is_named = False
        """The open run was begun by `start_task`."""
        self._view, self._view_is_current = View(), False
        self._finished: tuple[str, str | None] | None = None
        """The run that `save_playbook` means, and its check."""
        self._was_stopped = False

    def definitions(self) -> list[Tool]:
        actions = [
            Tool(name=it.name, description=it.description, input_schema=it.parameters) for it in self._actions.tools()
        ]
        own, playbooks = tools.OWN_TOOLS.values(), self._playbooks().values()
        return [*(it.definition() for it in own), *actions, *(it.definition() for it in playbooks)]

    async def call(self, name: str, arguments: Mapping[str, Any]) -> CallToolResult:
        try:
            if self._run and self._run.is_over:
                raise RunOverError(await self._run.end(_UNFINISHED))
            return await self._dispatch(name, arguments)
        except RunOverError as error:
            return answers.of_run(self._ended(error.result), "This call was cut off, or was not carried out.")
        except PilotError as error:
            return answers.said(self._workshop.secrets.scrub(str(error)), is_error=True)

    async def close(self) -> None:
        await self._end(_UNFINISHED)

    async def _dispatch(self, name: str, arguments: Mapping[str, Any]) -> CallToolResult:
        if name in self._actions:
            return await self._act(self._actions.build(Call(name, dict(arguments))))
        if name in tools.OWN_TOOLS:
            return await self._use(tools.validated(TypeAdapter(tools.OWN_TOOLS[name]), arguments))
        if (tool := self._playbooks().get(name)) is None:
            raise UsageError(
                f"There is no tool {name[:80]!r}.{suggestion(name, (it.name for it in self.definitions()))}"
            )
        values = tool.values_in(arguments)
        await self._make_way()
        return answers.of_run(self._ended(await self._pilot.run_playbook(tool.playbook.name, values)))

    async def _use(self, tool: tools.OwnTool) -> CallToolResult:
        match tool:
            case tools.Observe():
                return await self._observe(image=tool.image)
            case tools.StartTask():
                return await self._start(checked_task(tool.task))
            case tools.FinishTask():
                return await self._finish(tool)
            case tools.AbandonTask():
                result = await self._open_run().end(RunEnded("infeasible", tool.reason))
                return answers.said(f"The run {self._ended(result).run_id} has ended.")
            case tools.SavePlaybook():
                return await self._save(tool)
        assert isinstance(tool, tools.RunTask)
        return await self._run_task(tool)

    async def _observe(self, *, image: bool) -> CallToolResult:
        settings = self._workshop.settings
        observation, warnings = await self._run.look() if self._run else (await self._pilot.observe(), [])
        viewport = Viewport.fitting(observation.size, parse_size(settings.perception.max_image_size))
        advice = [*await offers(self._workshop.taken_seat.desktop, settings.bridges, observation), *warnings]
        answer = await answers.of_screen(observation, viewport, settings.perception, advice, image=image)
        self._view, self._view_is_current = View(observation.snapshot, (observation, viewport)), True
        if self._run:
            self._run.show(self._view, current=True)
        return answer

    async def _act(self, action: Action) -> CallToolResult:
        run = self._run or await self._begin(UNNAMED_TASK)
        self._view_is_current &= not action.sends_input
        performed = await run.perform(action)
        effect = performed.effect
        if isinstance(action, Expect) and effect.outcome == "failed":
            ending = RunEnded("failed", f"{action} is not true. {effect.detail}")
            return answers.of_run(self._ended(await run.end(ending)))
        outputs = json.dumps(effect.outputs, ensure_ascii=False) if effect.outputs else ""
        return answers.of_action(
            performed, self._workshop.secrets.scrub(f"{effect.outcome}. {effect.detail}\n{outputs}".strip())
        )

    async def _start(self, task: str) -> CallToolResult:
        await self._end(_UNFINISHED)
        run, self._is_named, self._finished = await self._begin(task), True, None
        return answers.said(f"The run {run.id} has begun. End it with finish_task.", await run.blueprint())

    async def _finish(self, claim: tools.FinishTask) -> CallToolResult:
        run = self._open_run()
        await self._allow_check(claim.check)
        outcome = await run.claim(claim.summary, claim.check, claim.shows)
        if not isinstance(outcome, RunResult):
            reason = self._workshop.secrets.scrub(outcome.reason)
            return answers.said(f"Not accepted, so the task is still open. {reason}", is_error=True)
        self._finished, hint = (run.id, claim.check), "If it may be wanted again, call save_playbook."
        return answers.of_run(self._ended(outcome), hint * outcome.succeeded)

    async def _run_task(self, asked: tools.RunTask) -> CallToolResult:
        await self._allow_check(asked.check)
        await self._make_way()
        self._finished = None
        result = await self._pilot.run(asked.task, check=asked.check)
        # A replay stands for an earlier run, whose check nobody here has been asked about.
        self._finished = None if result.replayed_steps else (result.run_id, asked.check)
        return answers.of_run(self._ended(result))

    async def _save(self, asked: tools.SavePlaybook) -> CallToolResult:
        if self._finished is None:
            raise UsageError("There is no finished task to save. Call finish_task first, with shows or check.")
        run_id, given = self._finished
        check = given and lesson_for("", asked.parameters, set(asked.parameters)).command(given)
        # With a parameter in it, it is another command than the one that was allowed.
        await self._allow_check(check if check != given else None)
        text = await self._pilot.save_playbook(run_id, asked.name, asked.parameters, check=check)
        (tool,) = (it for it in self._playbooks().values() if it.playbook.name == asked.name)
        return answers.said(f"It is now the tool {tool.name}.", text.partition("\npictures:")[0])

    async def _begin(self, task: str) -> DrivenRun:
        await self._require_leave_to_go_on()
        self._run, self._is_named = await self._pilot.begin(task, NOBODY_TO_ASK), False
        self._run.show(self._view, current=self._view_is_current)
        return self._run

    async def _make_way(self) -> None:
        """For a run of Pilot's own. A task that it cut in two would later be saved with half of its steps."""
        if self._run and self._is_named and self._run.has_steps:
            raise UsageError("A task is open. End it first, with finish_task or abandon_task.")
        await self._require_leave_to_go_on()
        await self._end(_UNFINISHED)
        self._view_is_current = False

    async def _end(self, ending: RunEnded) -> None:
        if self._run:
            self._ended(await self._run.end(ending))

    def _ended(self, result: RunResult) -> RunResult:
        self._run, self._was_stopped = None, result.status == "stopped"
        return result

    def _open_run(self) -> DrivenRun:
        if self._run is None:
            raise UsageError("No task is open. Call start_task, and then the actions.")
        return self._run

    def _playbooks(self) -> dict[str, tools.PlaybookTool]:
        return tools.playbook_tools(self._workshop.tables(Library).named_by_users())

    async def _require_leave_to_go_on(self) -> None:
        """The stop key would be useless if the client's next call simply began another run."""
        if self._was_stopped:
            fix = "The user has stopped Pilot with its stop key. To go on, they have to restart this MCP server."
            await self._ask("the MCP client to go on", "was stopped with the stop key", fix)
            self._was_stopped = False

    async def _allow_check(self, check: str | None) -> None:
        """A check runs outside the sandbox, so `--approve all`, which trusts the sandbox, does not cover it."""
        if check is None:
            return
        settings = self._workshop.settings
        channels_for(None, check)
        Policy(settings.safety).allows_command(check)
        if self._allows_checks:
            return
        if settings.safety.read_only or settings.execution.approve == "none":
            raise RefusedError("A check is a command, which is not allowed here. Leave it out.")
        await self._ask(f"the check {check!r}", "runs on this computer, outside any sandbox", _NOBODY_TO_ALLOW_CHECKS)

    async def _ask(self, what: str, risk: str, if_nobody: str) -> None:
        try:
            await Person("ask", self._workshop.ask).approve(what, risk)
        except NeedsPersonError:
            raise RefusedError(if_nobody) from None

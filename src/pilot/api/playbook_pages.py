"""A stored playbook as a reader follows it: flat steps in words, with a picture of each target."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pilot.actions.values import Values
from pilot.api.wire import NotFoundError, View
from pilot.core.errors import PilotError, UsageError
from pilot.core.events import ActionFinished, Observed, Repaired
from pilot.core.geometry import Box
from pilot.core.result import Repair
from pilot.playbooks.actions_of_steps import digests_of
from pilot.playbooks.files import playbook_text
from pilot.playbooks.library import Library, parsed
from pilot.playbooks.model import PARTS, Call, Do, Fail, ForEach, If, Mark, Parameter, Playbook, Step
from pilot.storage.playbooks import Version
from pilot.storage.tasks import TaskStore

_RUNS_TO_LOOK_IN = 4


class PlaybookSummary(View):
    name: str
    version: int
    task: str
    steps: int
    at: float
    is_learned: bool
    """Pilot made it by itself, after a verified run."""


class Crop(View):
    image: str
    """The digest of a screenshot."""
    box: Box


class Line(View):
    part: str
    depth: int
    text: str
    target: str = ""
    expects: str = ""
    commit: bool = False
    crop: Crop | None = None
    """The target, as a run that is still stored saw it."""
    picture: str | None = None
    """The playbook's own picture of a target with no name, as a PNG in base64."""


class Revision(View):
    version: int
    at: float
    note: str
    run_id: str | None
    repairs: list[Repair]


class PlaybookPage(PlaybookSummary):
    parameters: dict[str, Parameter]
    commands: list[str]
    """What it opens, and its check."""
    is_approved: bool
    lines: list[Line]
    versions: list[Revision]
    yaml: str


def summaries(library: Library) -> Iterator[PlaybookSummary]:
    learned = library.learned()
    for version in sorted(library.latest(), key=lambda it: (it.name in learned, -it.at)):
        with suppress(UsageError):  # A newer Pilot wrote it.
            yield _summary(parsed(version), version, learned)


def versions_of(library: Library, name: str) -> list[Version]:
    """Only stored playbooks are served, so a name is never taken for a path."""
    try:
        return library.versions(name)
    except UsageError as error:
        raise NotFoundError(str(error)) from None


def page_of(library: Library, store: TaskStore, name: str, number: int | None) -> PlaybookPage:
    versions = versions_of(library, name)
    if number and number > len(versions):
        raise NotFoundError(f"The playbook {name} has no version {number}. Its latest is {len(versions)}.")
    version = versions[(number or 0) - 1]
    playbook = parsed(version)
    sources = [it.run_id for it in reversed(versions) if it.run_id][:_RUNS_TO_LOOK_IN]
    replays = [run for task in store.task_ids(1, playbook=name) for run in store.run_ids(_RUNS_TO_LOOK_IN, task)]
    writer = _Writer(playbook, _crops(store, [*sources, *replays]))
    return PlaybookPage(
        **dict(_summary(playbook, version, library.learned())),
        parameters=playbook.parameters,
        commands=[*filter(None, [*playbook.needs.open, playbook.check])],
        is_approved=library.approved(name).issuperset(digests_of(playbook)),
        lines=[line for part in PARTS for line in writer.lines(getattr(playbook, part), part, 0)],
        versions=[_revision(store, it) for it in reversed(versions)],
        yaml=playbook_text(playbook),
    )


def _summary(playbook: Playbook, version: Version, learned: set[str]) -> PlaybookSummary:
    return PlaybookSummary(
        name=playbook.name, version=playbook.version, task=playbook.task, steps=len(playbook.steps), at=version.at,
        is_learned=playbook.name in learned,
    )  # fmt: skip


def _revision(store: TaskStore, version: Version) -> Revision:
    events = store.events_after(version.run_id, 0) if version.run_id and version.version > 1 else []
    repairs = [it.repair for it in events if isinstance(it, Repaired)]
    return Revision(version=version.version, at=version.at, note=version.note, run_id=version.run_id, repairs=repairs)


def _crops(store: TaskStore, run_ids: Sequence[str]) -> dict[tuple[str, str], Crop]:
    """By role and name. The first run that has one counts."""
    crops: dict[tuple[str, str], Crop] = {}
    for run_id in run_ids:
        with suppress(PilotError):
            events = store.events_after(run_id, 0)
            screens = {it.observation: it.screenshot.digest for it in events if isinstance(it, Observed)}
            for call in (it for it in events if isinstance(it, ActionFinished)):
                if image := screens.get(call.before or ""):
                    for target in filter(None, [*call.targets, call.focus]):
                        for name in filter(None, (target.name, target.label, target.description)):
                            crops.setdefault((target.role, name), Crop(image=image, box=target.box))
    return crops


@dataclass
class _Writer:
    playbook: Playbook
    crops: dict[tuple[str, str], Crop]

    def lines(self, steps: Sequence[Step], part: str, depth: int) -> Iterator[Line]:
        for step in steps:
            if isinstance(step, Do):
                yield self._deed(step, part, depth)
                continue
            yield Line(part=part, depth=depth, text=_heading(step))
            if isinstance(step, If | ForEach):
                yield from self.lines(step.steps, part, depth + 1)
            if isinstance(step, If) and step.otherwise:
                yield Line(part=part, depth=depth, text="else")
                yield from self.lines(step.otherwise, part, depth + 1)

    def _deed(self, step: Do, part: str, depth: int) -> Line:
        mark = step.target or step.focus or Mark()
        examples = {name: it.example for name, it in self.playbook.parameters.items() if it.example}
        return Line(
            part=part,
            depth=depth,
            text=step.do,
            target=_named(mark),
            expects=_expectation(step),
            commit=bool(step.commit),
            crop=self.crops.get((mark.role, Values(parameters=examples).fill(mark.name))),
            picture=self.playbook.pictures.get(mark.picture),
        )


def _named(mark: Mark) -> str:
    row = ", ".join(text for _, text in mark.row_texts)
    parts = (mark.role, mark.name and f"“{mark.name}”", mark.column and f"under {mark.column}", row and f"in {row}")
    return " ".join(filter(None, parts))


def _expectation(step: Do) -> str:
    then = step.then
    parts = (
        then.shows and "shows " + " or ".join(f"“{it}”" for it in then.shows),
        then.opens and f"opens “{then.opens}”",
        then.state and f"is {then.state}",
        then.clears and f"clears the {_named(then.clears)}",
        then.selects and f"selects the {_named(then.selects)}",
        then.gone and "is gone",
        then.settles and "the screen settles",
    )
    return ", ".join(str(it) for it in parts if it)


def _heading(step: If | ForEach | Call | Fail) -> str:
    if isinstance(step, If):
        test = step.condition
        if test.value is not None:
            return f"if {test.value} is " + ("given" if test.equals is None else f"“{test.equals}”")
        return "if the screen shows " + (_named(test.target) if test.target else f"“{test.shows}”")
    if isinstance(step, ForEach):
        return f"for each {step.for_each} in {step.items if isinstance(step.items, str) else ', '.join(step.items)}"
    return f"call {step.call}" if isinstance(step, Call) else f"fail: {step.fail}"

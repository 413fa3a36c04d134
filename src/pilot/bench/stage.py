"""An offline sandbox with scenes open in it, and Pilot's parts wired as a command has them."""

from __future__ import annotations

import re
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from pilot.actions.performer import Performed
from pilot.actions.person import Person
from pilot.actions.values import Values
from pilot.bench.scenes import Scene
from pilot.client.options import DesktopOptions
from pilot.client.seat import Seat
from pilot.client.workshop import Workshop
from pilot.core.errors import DesktopError
from pilot.core.events import EventStream
from pilot.core.secrets import Secrets
from pilot.core.settings import Settings
from pilot.llm import LLM, Model
from pilot.perception.observation import Observation
from pilot.perception.observer import Observer

SIZE = "1920x1080"
_ENV = {
    "LANG": "C.UTF-8",
    "LANGUAGE": "en",
    "DO_NOT_TRACK": "1",
    "CUA_DRIVER_RS_TELEMETRY_ENABLED": "false",
    "CUA_DRIVER_RS_UPDATE_CHECK": "false",
}


class Stage:
    def __init__(self, workshop: Workshop, seat: Seat, folder: Path):
        self.workshop = workshop
        self.seat = seat
        self.desktop = seat.desktop
        self.folder = folder
        self.performer = workshop.performer(seat, EventStream(), Person("none", None), Values(workshop.secrets))

    async def open(self, scene: Scene) -> None:
        document = self.folder / scene.name / scene.document
        document.parent.mkdir(exist_ok=True)
        scene.write(document)
        await self.seat.require_programs([[scene.program]])
        await self.seat.open([scene.program, str(document)], self.workshop.settings.execution.open_timeout)
        await self.act(scene.ready)
        await self.rest(1)

    async def act(self, *texts: str) -> Performed:
        for text in texts:
            performed = await self.performer.perform(self.workshop.actions.parse(text))
            if not performed.result.ok:
                raise DesktopError(f"The benchmark's action {text} did not work. {performed.result.detail}")
        return performed

    async def rest(self, seconds: float) -> None:
        """Wait for a silence of this length."""
        for _ in range(20):
            if not (await self.desktop.settle(await self.desktop.change_mark(), seconds, 3)).changed:
                return

    def observer(self, *, ocr: bool) -> Observer:
        settings = self.workshop.settings.perception.model_copy(update={"ocr": ocr})
        return Observer(self.desktop, settings, self.workshop.secrets)


@asynccontextmanager
async def staged(
    scenes: Sequence[Scene], tools: Path | None = None, model: Model | None = None, size: str = SIZE
) -> AsyncIterator[Stage]:
    """`tools` is a further folder that the sandbox may read. The user's settings and keys play no part."""
    with tempfile.TemporaryDirectory(prefix="pilot-bench-") as folder:
        shares = [folder, *([f"{tools}:ro"] if tools else [])]
        options = DesktopOptions(desktop="sandbox", share=shares, size=size, offline=True, env=_ENV)
        settings = Settings()
        workshop = Workshop(options, settings, LLM(settings.llm, {}, model=model), Secrets.named([], {}), [], None, [])
        try:
            stage = Stage(workshop, await workshop.seat(), Path(folder))
            for scene in scenes:
                await stage.open(scene)
            yield stage
        finally:
            await workshop.close()


def text_of(observation: Observation) -> str:
    return "\n".join(f"{it.caption}\n{it.value or ''}" for it in observation.elements)


def found_in(text: str, words: Sequence[str]) -> int:
    return len(set(re.findall(r"\w+(?:\.\w+)?", text)).intersection(words))

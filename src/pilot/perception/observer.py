"""Take observations of a desktop, doing no work twice for a screen that has not changed."""

from __future__ import annotations

import asyncio
import threading
import time
from dataclasses import dataclass, replace

from PIL import Image

from pilot.core.element import Element, Snapshot, Window
from pilot.core.errors import DesktopUnavailableError
from pilot.core.geometry import Box
from pilot.core.secrets import Secrets
from pilot.core.settings import PerceptionSettings
from pilot.desktop.protocol import STRIP_HEIGHT, Desktop, Frame
from pilot.desktop.updates import Follower
from pilot.perception import merging
from pilot.perception.fingerprint import fingerprint_of
from pilot.perception.masking import without_secrets
from pilot.perception.observation import Observation
from pilot.perception.ocr import TextReader, language_package
from pilot.perception.widgets import reads_as, with_widgets

# Seconds that a black screen gets to come back, as it does after a change of mode.
BLACK_SCREEN_PATIENCE = 2


@dataclass(frozen=True)
class _Reading:
    """What the desktop reported, before OCR and numbering."""

    snapshot: Snapshot
    frame: Frame
    mark_after: int
    mark_before: int
    to_mask: tuple[Box, ...] = ()


@dataclass(frozen=True)
class Look:
    observation: Observation
    earlier: Observation | None
    """That of the look before."""
    mark: int
    """The change mark as it began."""
    at: float


class Observer:
    def __init__(self, desktop: Desktop, settings: PerceptionSettings, secrets: Secrets, *, widgets: bool = False):
        """With `widgets`, fields, buttons and rows are made out in windows that have no tree."""
        self.last_look: Look | None = None
        self._widgets = widgets
        self._desktop = desktop
        self._settings = settings
        self._secrets = secrets
        self._reader = TextReader(settings.ocr_languages)
        self._follower = Follower(desktop)
        self._numbering = merging.Numbering()
        self._last: tuple[_Reading, Observation] | None = None
        self._pixels: tuple[Frame, Image.Image] | None = None
        self._painting = threading.Lock()

    async def observe(self) -> Observation:
        """The screen as it is now. The same object comes back for as long as nothing at all has changed."""
        reading = await self._read()
        if _is_black(reading):
            await self._desktop.settle(reading.mark_before, BLACK_SCREEN_PATIENCE, BLACK_SCREEN_PATIENCE)
            if _is_black(reading := await self._read()):
                raise DesktopUnavailableError("Display unavailable: the screen is all black. Is it locked or asleep?")
        observation = await asyncio.to_thread(self._interpret, await self._with_hidden_secrets(reading))
        self.last_look = Look(observation, self._last[1] if self._last else None, reading.mark_before, time.monotonic())
        self._last = reading, observation
        return observation

    async def read_text(self, observation: Observation, window: Window, area: Box) -> list[Element]:
        """By OCR, the text in an area that the observation's elements leave out."""
        visible = area.intersection(Box(0, 0, *observation.size))
        if not (visible and self._settings.ocr):
            return []
        phrases = await asyncio.to_thread(self._reader.read, observation.image, visible)
        return merging.text_elements(observation.snapshot, window, phrases)

    async def reads_as(self, observation: Observation, box: Box, text: str) -> bool:
        """Whether a second and more careful reading of a box gives exactly this text."""
        return await asyncio.to_thread(reads_as, observation.image, box, text, self._reader)

    async def _read(self) -> _Reading:
        tree, windows, frame, (before, after) = await self._follower.sight()
        return _Reading(Snapshot(frame.size, windows, tree.elements, tree.url, tree.omitted), frame, after, before)

    async def _with_hidden_secrets(self, reading: _Reading) -> _Reading:
        """A long text is cut short in the tree, but the screen may show its end."""
        long = [it for it in reading.snapshot.elements if "truncated" in it.states] if self._secrets.values else []
        texts = [await self._desktop.full_text(it.handle) for it in long]
        boxes = [it.box for it, text in zip(long, texts, strict=True) if text is None or self._secrets.occur_in(text)]
        return replace(reading, to_mask=tuple(boxes))

    def _interpret(self, reading: _Reading) -> Observation:
        unchanged = None
        if self._last and self._last[0].snapshot == reading.snapshot:
            last_reading, last = self._last
            if last_reading.frame == reading.frame:
                return last
            # If the mark has not moved, only a caret has blinked.
            unchanged = last.snapshot if last_reading.mark_before == reading.mark_after else None
        image = self._image_of(reading.frame)
        if not self._secrets.values:
            return Observation(unchanged or self._merged(reading.snapshot, image), image)
        return Observation(
            *without_secrets(image, self._merged(reading.snapshot, image), self._secrets, reading.to_mask)
        )

    def _image_of(self, frame: Frame) -> Image.Image:
        """A copy, so that whoever draws on one observation's image does not draw on the next."""
        with self._painting:
            painted, canvas = self._pixels or (None, None)
            if canvas is None or canvas.size != frame.size:
                canvas = Image.new("RGB", frame.size)
            for index, strip in frame.strips_unlike(painted).items():
                size = frame.size.width, len(strip) // (4 * frame.size.width)
                canvas.paste(Image.frombytes("RGB", size, strip, "raw", "BGRX"), (0, index * STRIP_HEIGHT))
            self._pixels = frame, canvas
            return canvas.copy()

    def _merged(self, raw: Snapshot, image: Image.Image) -> Snapshot:
        areas = merging.drawn_areas(raw)
        elements = list(raw.elements)
        for area in areas if self._settings.ocr else ():
            found = merging.text_elements(raw, area.window, self._reader.read(image, area.box))
            elements += [element for element in found if element not in elements]
        omitted = (*raw.omitted, *self._shortfalls(areas))
        snapshot = replace(raw, elements=self._numbering.numbered(raw, elements), omitted=omitted)
        snapshot = replace(snapshot, fingerprint=fingerprint_of(snapshot, image, [area.box for area in areas]))
        return with_widgets(snapshot, image, self._reader) if self._widgets and self._settings.ocr else snapshot

    def _shortfalls(self, areas: list[merging.DrawnArea]) -> list[str]:
        instead = "so its text comes from OCR" if self._settings.ocr else "and OCR is off"
        notes = [
            f"{area.window.title or area.window.app or 'A window'} has no accessibility tree, {instead}."
            for area in areas
            if area.whole_window and area.window.kind in ("normal", "dialog")
        ]
        if areas and self._settings.ocr:
            notes += [
                f"The OCR language {name} is not installed (package {language_package(name)})."
                for name in self._reader.missing
            ]
        return notes


def _is_black(reading: _Reading) -> bool:
    """An empty desktop may be black. One that shows windows may not."""
    if any(any(it[::4004]) for it in reading.frame.strips) or all(it.minimized for it in reading.snapshot.windows):
        return False
    return Image.frombytes("RGB", reading.frame.size, reading.frame.bgrx, "raw", "BGRX").getbbox() is None

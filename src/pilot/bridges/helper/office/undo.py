"""Make a call one undo step, and take it back if it goes wrong part-way."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pilot.bridges.helper.office.bindings import Uno, uno


@contextmanager
def unrecorded(history: Uno) -> Iterator[None]:
    """Locks do not nest with the one that the office holds during an undo."""
    if history.isLocked():
        yield
        return
    history.lock()
    try:
        yield
    finally:
        history.unlock()


class Reversal:
    """An undo action that the office calls back, at ctrl+z. It raises nothing, because that would end the office."""

    Title = "Pilot"

    def __init__(self, history: Uno, undo: Callable[[], object], redo: Callable[[], object] | None):
        self._history = history
        self._undo = undo
        self._redo = redo

    def getTypes(self) -> tuple[Any, ...]:
        return (uno().getTypeByName("com.sun.star.document.XUndoAction"),)

    def undo(self) -> None:
        # Calc's own actions switch the recording back on, and a change recorded during an undo ends the office.
        with suppress(Exception), unrecorded(self._history):
            self._undo()
        if self._redo is None:
            # From another thread it waits until this undo is over.
            threading.Thread(target=self._history.clearRedo, daemon=True).start()

    def redo(self) -> None:
        if self._redo:
            with suppress(Exception), unrecorded(self._history):
                self._redo()


class UndoStep:
    def __init__(self, model: Uno, name: str):
        self._model = model
        self._history = model.getUndoManager()
        self._was_modified = model.isModified()
        # An empty step is dropped, and only its title can tell this step from the one before.
        self._title = f"Pilot: {name}" + " " * (self._latest() == f"Pilot: {name}")
        self.is_recorded = False

    def __enter__(self) -> UndoStep:
        self._history.enterUndoContext(self._title)
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        self._history.leaveUndoContext()
        self.is_recorded = self._latest() == self._title
        if error and self.is_recorded:
            self._history.undo()
            self._history.clearRedo()
        self._model.setModified(self._was_modified or (self.is_recorded and not error))

    @contextmanager
    def interrupted(self) -> Iterator[None]:
        """For a change at which the office forgets all of its steps, the open one included."""
        self._history.leaveUndoContext()
        try:
            yield
        finally:
            self._history.enterUndoContext(self._title)

    def _latest(self) -> str | None:
        return self._history.getCurrentUndoActionTitle() if self._history.isUndoPossible() else None

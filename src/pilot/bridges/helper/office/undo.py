"""Make a call one undo step, and take it back if it goes wrong part-way."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pilot.bridges.helper.office.bindings import Uno, uno


class Reversal:
    """An undo action that the office calls back, at ctrl+z. Without `redo` it fails there, which ends the redo list."""

    Title = "Pilot"

    def __init__(self, undo: Callable[[], object], redo: Callable[[], object] | None):
        self._undo = undo
        self._redo = redo

    def getTypes(self) -> tuple[Any, ...]:
        return (uno().getTypeByName("com.sun.star.document.XUndoAction"),)

    def undo(self) -> None:
        self._undo()

    def redo(self) -> None:
        if self._redo is None:
            raise uno().getClass("com.sun.star.document.UndoFailedException")("It cannot be redone.", None, None)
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

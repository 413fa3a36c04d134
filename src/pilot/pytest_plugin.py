"""The `pilot_replay` fixture. Pytest imports this wherever Pilot is installed, so the rest waits for the fixture."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    import os

    from pilot.core.result import RunResult


@pytest.fixture
def pilot_replay(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Callable[..., RunResult]:
    """Replay a .pilot recording with no display: `pilot_replay(FILE, task=None, verify=None, **arguments_of_Pilot)`.

    A relative FILE is beside the test's module. Runs are stored in a temporary PILOT_HOME.
    """
    from pilot.client.blocking import Pilot
    from pilot.client.seat import RECORDING
    from pilot.client.simulation import settings_for
    from pilot.recording.archive import read_recording

    monkeypatch.setenv("PILOT_HOME", str(tmp_path_factory.mktemp("pilot-home")))

    def replay(
        file: str | os.PathLike[str], *, task: str | None = None, verify: str | None = None, **arguments: Any
    ) -> RunResult:
        path = request.path.parent / file
        recording = read_recording(path)
        settings = settings_for(recording) | dict(arguments.pop("settings", None) or {})
        with Pilot(f"{RECORDING}{path}", settings=settings, **arguments) as pilot:
            return pilot.run(task or recording.task, verify=verify)

    return replay

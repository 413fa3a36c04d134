import pytest

from pilot.core.settings import MemorySettings
from pilot.memory.recollection import Memory


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PILOT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def memory(home):
    with Memory(home, MemorySettings(embeddings=False)) as opened:
        yield opened

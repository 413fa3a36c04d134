import pytest

from pilot.core.geometry import Size
from tests.support.trees import Driver


@pytest.fixture
async def driver(start_sandbox, share):
    return Driver(await start_sandbox(offline=True), share)


@pytest.fixture
async def doubled(start_sandbox, share):
    """A driver for a desktop at scale 2."""
    env = {"GDK_SCALE": "2", "QT_SCALE_FACTOR": "2"}
    return Driver(await start_sandbox(offline=True, size=Size(2200, 1400), env=env), share)

import pytest

from tests.support.pilots import workplace
from tests.support.till import Till


@pytest.fixture(scope="module")
async def open_till(tmp_path_factory):
    async with workplace(tmp_path_factory.mktemp("till")) as place:
        yield Till(place)


@pytest.fixture
async def till(open_till):
    await open_till.arrange()
    return open_till

import pytest

from tests.support.clock import FakeClock
from tests.support.hall import Host


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def host(request, tmp_path, clock):
    if request.config.getoption("--postgres"):
        return Host(request.getfixturevalue("postgres_url"), clock=clock)
    return Host(tmp_path / "data", clock=clock)

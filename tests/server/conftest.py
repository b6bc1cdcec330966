import pytest

from tests.support.clock import FakeClock
from tests.support.hall import Host


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def host(tmp_path, clock):
    return Host(tmp_path / "data", clock=clock)

import pytest

from tests.support.hall import Host


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "data")

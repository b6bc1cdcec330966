import pytest
import textual.constants

from tests.support.hall import Host

# As on a server, whose tests share this process: a style keeps the codes of its first rendering.
textual.constants.COLOR_SYSTEM = "256"


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path / "data")

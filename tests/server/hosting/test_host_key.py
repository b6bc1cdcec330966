import pytest

from backline_server.hosting import HostingError
from backline_server.hosting.host_key import FILE_NAME, load_host_key


def test_the_key_is_made_once_and_only_its_owner_can_read_it(tmp_path):
    first = load_host_key(tmp_path)

    assert load_host_key(tmp_path).get_fingerprint() == first.get_fingerprint()
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]


@pytest.mark.parametrize("kept", [0, 100])
def test_a_damaged_key_is_reported_and_left_as_it_is(tmp_path, kept):
    load_host_key(tmp_path)
    path = tmp_path / FILE_NAME
    damaged = path.read_bytes()[:kept]
    path.write_bytes(damaged)

    with pytest.raises(HostingError, match="damaged"):
        load_host_key(tmp_path)
    assert path.read_bytes() == damaged

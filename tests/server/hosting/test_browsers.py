import socket
from ipaddress import ip_address, ip_network

import psutil
import pytest

from backline_server.hosting import HostingError
from backline_server.hosting.address import ServerAddress, listen_on, page_url
from backline_server.hosting.browsers import web_port
from backline_server.hosting.settings import Settings, read_settings


@pytest.fixture
def taken():
    with listen_on("127.0.0.1", 0) as listener:
        yield listener


@pytest.mark.parametrize(
    ("written", "url"),
    [
        (" HTTPS://Games.Example:443", "https://games.example/"),
        ("http://games.example:8022/play/", "http://games.example:8022/play/"),
        ("https://bücher.example/play", "https://xn--bcher-kva.example/play/"),
        ("http://[2001:DB8:0::1]:81", "http://[2001:db8::1]:81/"),
        *[(it, "") for it in ("games.example", "https://a@b", "http://a/?b", "http://a:70000")],
    ],
)
def test_a_public_address_is_written_as_a_browser_writes_it(written, url):
    assert page_url(written) == url


def test_the_settings_file_has_the_web(tmp_path):
    file = tmp_path / "settings.toml"
    file.write_text('web = 81\nweb_url = "https://games.example"\nweb_proxies = ["10.0.0.0/8"]')

    assert read_settings(tmp_path) == Settings(
        web=81, web_url="https://games.example/", web_proxies=[ip_network("10.0.0.0/8")]
    )
    file.write_text('web_proxies = ["nginx"]')
    with pytest.raises(HostingError, match='web_proxies: "nginx" is not an address'):
        read_settings(tmp_path)


def test_links_give_the_address_that_friends_can_reach():
    own = [ip_address("192.168.1.20")]

    assert ServerAddress(ip_address("0.0.0.0"), 81, own).http_url == "http://192.168.1.20:81/"
    assert ServerAddress(ip_address("::"), 80, own, "a.example").http_url == "http://a.example/"
    assert ServerAddress(ip_address("::1"), 81, own, "a.example").http_url == "http://[::1]:81/"


def test_a_taken_port_stops_the_start_only_if_it_was_asked_for(taken, capsys):
    port = taken.getsockname()[1]
    message = f"port {port}: address already in use. Choose another for browsers with --web"

    with pytest.raises(HostingError, match=message), web_port(Settings(web=port), taken, 0):
        pass
    with web_port(Settings(), taken, port) as offered:
        assert offered is None
    assert message in capsys.readouterr().err


def test_a_port_that_nobody_asked_for_is_only_on_loopback(taken):
    with web_port(Settings(), taken, 0) as offered:
        assert offered.url == f"http://localhost:{offered.number}/"
    # An unbound socket has the address 0.0.0.0.
    with socket.socket() as opened, web_port(Settings(host="0.0.0.0"), opened, 0) as offered:
        assert offered is None


def test_settings_for_browsers_need_a_port(taken):
    settings = Settings(web_url="https://games.example/")

    with pytest.raises(HostingError, match="need a port"), web_port(settings, taken, None):
        pass


def test_a_server_that_is_open_only_to_browsers_does_not_claim_to_be_closed():
    ssh = ServerAddress(ip_address("127.0.0.1"), 2222, [])

    closed = ssh.announcement("", web_port=81, web_url="http://localhost:81/")
    opened = ssh.announcement("", web_port=81, web_url="https://games.example/")

    assert "Only this machine can connect." in closed
    assert closed.endswith("make serve LISTEN=0.0.0.0 WEB=81")
    assert "Only this machine can connect." not in opened
    assert "Others may be able to connect in a browser:\n    https://games.example/" in opened


def test_without_the_port_no_web_library_is_loaded(server):
    mapped = " ".join(it.path for it in psutil.Process(server.process.pid).memory_maps())

    assert "/cryptography/" in mapped
    assert "/aiohttp/" not in mapped

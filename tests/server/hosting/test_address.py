from dataclasses import replace
from ipaddress import ip_address

from backline_server.hosting.address import ServerAddress, own_addresses

AT_HOME = ["127.0.0.1", "::1", "fe80::1", "fd00::7", "192.168.1.20", "172.17.0.1"]


def reach(bound, own=AT_HOME, port=2222):
    return ServerAddress(ip_address(bound), port, [ip_address(address) for address in own])


def test_on_loopback_the_host_is_told_how_to_play_and_how_to_open_the_server():
    text = reach("127.0.0.1").announcement("SHA256:abc")

    assert "Only this machine can connect" in text
    assert "ssh -p 2222 localhost\n" in text
    assert text.endswith("make serve LISTEN=0.0.0.0")


def test_the_command_that_opens_the_server_keeps_an_unusual_port():
    assert "LISTEN=0.0.0.0 PORT=4000" in reach("127.0.0.1", port=4000).announcement("")


def test_an_opened_server_gives_the_line_for_friends_and_the_fingerprint():
    opened = reach("0.0.0.0")
    text = opened.announcement("SHA256:abc")

    assert "ssh -p 2222 192.168.1.20\n" in text
    assert "SHA256:abc" in text
    assert "also at 172.17.0.1." in text
    assert "forward port 2222" in text
    assert opened.ssh_command == "ssh -t -p 2222 192.168.1.20"


def test_a_public_address_is_preferred_and_needs_no_forwarding():
    # Set aside for a retired service: it counts as public, and belongs to nobody.
    opened = reach("0.0.0.0", [*AT_HOME, "192.88.99.1"])

    assert opened.host == "192.88.99.1"
    assert "forward" not in opened.announcement("")


def test_a_server_on_one_address_gives_that_one():
    assert reach("172.17.0.1").addresses == [ip_address("172.17.0.1")]


def test_a_machine_on_no_network_says_so():
    assert "on no network" in reach("0.0.0.0", ["127.0.0.1"]).announcement("")


def test_the_machines_own_addresses_include_loopback():
    assert ip_address("127.0.0.1") in own_addresses()


def test_a_public_host_and_port_are_what_friends_are_given():
    behind_a_router = replace(reach("0.0.0.0"), public_host="games.example", public_port=22)

    text = behind_a_router.announcement("SHA256:abc", by_invitation=True)

    assert "Only the allowed keys can connect" in text
    assert "ssh -p 22 games.example\n" in text
    assert "forward" not in text
    assert behind_a_router.ssh_command == "ssh -t -p 22 games.example"

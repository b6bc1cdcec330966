"""The PROXY protocol. The headers are written out from HAProxy's specification."""

import asyncio
import socket
import struct
from ipaddress import ip_address, ip_network

import pytest

from backline_server.hosting import HostingError
from backline_server.hosting.address import listen_beside, listen_on, reserve
from backline_server.limits import listener as listening
from backline_server.limits.listener import Balancers, Listener
from tests.support import loopback, pages
from tests.support.loopback import in_event_loop, until

HERE = [ip_network("127.0.0.1")]
V1 = b"PROXY TCP4 192.0.2.7 198.51.100.1 40000 2222\r\n"
SIGNATURE = b"\r\n\r\n\x00\r\nQUIT\n"
LOCAL = SIGNATURE + b"\x20\x00\x00\x00"


def v2(source, destination, extra=b""):
    family = b"\x21" if ":" in source else b"\x11"
    body = ip_address(source).packed + ip_address(destination).packed + b"\x9c\x40\x08\xae" + extra
    return SIGNATURE + b"\x21" + family + struct.pack(">H", len(body)) + body


class Port(asyncio.Protocol):
    """Notes who is handed on, and what they then send."""

    def __init__(self, balancers=HERE, sock=None):
        self.addresses, self.heard, self._open = [], b"", []
        self._socket = sock or listen_on("127.0.0.1", 0)
        self.address = self._socket.getsockname()
        self.listener = Listener(self._socket, self._arrive, Balancers(balancers))

    async def __aenter__(self):
        await self.listener.start()
        return self

    async def __aexit__(self, *_):
        self.listener.close()
        for each in self._open:
            each.close()

    def _arrive(self, transport, address):
        self.addresses.append(address)
        self._open.append(transport)
        transport.set_protocol(self)

    def data_received(self, data):
        self.heard += data

    async def send(self, *pieces):
        reader, writer = await asyncio.open_connection(*self.address)
        self._open.append(writer)
        for piece in pieces:
            writer.write(piece)
            await asyncio.sleep(0.001)
        return reader


@pytest.mark.parametrize("size", [1, 1000])
@pytest.mark.parametrize(
    ("header", "address"),
    [
        (V1, "192.0.2.7"),
        (b"PROXY TCP6 2001:db8::7 2001:db8::1 40000 2222\r\n", "2001:db8::7"),
        (b"PROXY UNKNOWN\r\n", "127.0.0.1"),
        (v2("192.0.2.7", "198.51.100.1"), "192.0.2.7"),
        (v2("2001:db8::7", "2001:db8::1", b"\x05\x00\x03a\nc"), "2001:db8::7"),
        (LOCAL, "127.0.0.1"),
    ],
)
@in_event_loop
async def test_a_header_names_the_client_however_it_is_split(header, address, size):
    sent = header + b"SSH-2.0-x\r\n"
    async with Port() as port:
        await port.send(*(sent[at : at + size] for at in range(0, len(sent), size)))

        await until(lambda: port.heard == b"SSH-2.0-x\r\n")
        assert port.addresses == [address]


@in_event_loop
async def test_a_strangers_header_is_not_believed():
    async with Port([ip_network("10.0.0.0/8")]) as port:
        await port.send(V1)

        await until(lambda: port.heard == V1)
        assert port.addresses == ["127.0.0.1"]


@pytest.mark.parametrize(
    "sent",
    [
        b"SSH-2.0-OpenSSH_9.2\r\n",
        b"PROXY TCP4 nowhere 198.51.100.1 1 2\r\n",
        pytest.param(b"PROXY " + b"x" * 3000, id="long"),
        SIGNATURE + b"\x21\x11\xff\xff",
        SIGNATURE + b"\x21\x11\x00\x02ab",
        V1[:20],
    ],
)
@in_event_loop
async def test_a_balancer_without_a_whole_header_is_cut_off_and_logged_once(
    sent, caplog, monkeypatch
):
    monkeypatch.setattr(listening, "HEADER_SECONDS", 0.01 if sent == V1[:20] else 1000)
    async with Port() as port:
        for _ in range(2):
            reader = await port.send(sent)
            await until(lambda reader=reader: reader.at_eof() or reader.exception())

        assert port.addresses == []
        assert ["PROXY protocol" in line for line in caplog.messages] == [True]


@pytest.mark.parametrize("sent", [b"", LOCAL, b"PROXY TCP4 127.0.0.1 127.0.0.1 1 2\r\n"])
@in_event_loop
async def test_a_health_check_is_neither_let_in_nor_logged(sent, caplog, monkeypatch):
    monkeypatch.setattr(listening, "CHECK_SECONDS", 1000)
    async with Port() as port:
        with socket.create_connection(port.address) as check:
            check.sendall(sent)
            await until(lambda: port.listener.waiting)
        await until(lambda: not port.listener.waiting)

        assert (port.addresses, caplog.messages) == ([], [])


@in_event_loop
async def test_those_in_the_queue_are_served_when_the_port_is_handed_over():
    async with Port([]) as port:
        with socket.create_connection(port.address), socket.create_connection(port.address):
            await port.listener.hand_over()

            assert len(port.addresses) == 2
            with pytest.raises(ConnectionRefusedError):
                socket.create_connection(port.address)


def test_a_port_is_shared_only_with_a_server_of_the_same_database():
    with reserve("127.0.0.1", 0) as first, listen_beside(first):
        port = first.getsockname()[1]

        with pytest.raises(HostingError, match="already in use"):
            reserve("127.0.0.1", port)
        with reserve("127.0.0.1", port, shared=[port]) as second, listen_beside(second) as beside:
            assert beside.getsockname()[1] == port


@in_event_loop
async def test_ssh_sees_the_address_behind_the_balancer():
    async with loopback.serving(balancers=Balancers(HERE)) as server:
        sock = socket.create_connection(("127.0.0.1", server.port))
        sock.sendall(V1)

        await server.open(await server.connect(sock=sock))

        assert server.identities[0].origin == "192.0.2.7"


@in_event_loop
async def test_the_log_names_a_balancer_that_the_host_has_not(caplog):
    async with loopback.serving() as server:
        for header in (v2("192.0.2.7", "198.51.100.1"), V1):
            reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
            writer.write(header)
            await reader.read()
            writer.close()

    assert caplog.messages == [
        "127.0.0.1 sent a PROXY header, and was cut off. If it is your balancer, name it with"
        " --balancer."
    ]


@pytest.mark.parametrize(
    ("proxies", "header", "forwarded"),
    [([], V1, b"203.0.113.9"), (HERE, b"", b"192.0.2.7")],
)
@in_event_loop
async def test_the_page_takes_a_header_unless_the_balancer_is_a_web_proxy(
    proxies, header, forwarded
):
    async with pages.serving(proxies=proxies, balancers=Balancers(HERE)) as web:
        web.lists.banned.add("192.0.2.7")
        reader, writer = await asyncio.open_connection("127.0.0.1", web.port)

        writer.write(
            header + b"GET / HTTP/1.1\r\nHost: x\r\nX-Forwarded-For: %b\r\n\r\n" % forwarded
        )

        assert b"Your address is banned" in await reader.read()
        writer.close()

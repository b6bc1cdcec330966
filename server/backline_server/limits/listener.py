"""Takes connections from a port, and learns from a balancer whose each one is.

The PROXY protocol is at https://www.haproxy.org/download/3.0/doc/proxy-protocol.txt.
"""

import asyncio
import ipaddress
import logging
import socket
import struct
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from proxyprotocol import ProxyProtocolIncompleteError
from proxyprotocol.detect import ProxyProtocolDetect

from backline_server.limits.rate import RateLimit

log = logging.getLogger(__name__)

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
Arrive = Callable[[asyncio.Transport, str], None]
"""Gives a transport its protocol, or aborts it. The string is the client's address."""

HEADER_SECONDS = 5.0
LONGEST_HEADER = 2048
CHECK_SECONDS = 0.25
"""A balancer's own connection that ends sooner, having said nothing, was only a health check."""
_HEADER_STARTS = (b"PROXY ", b"\r\n\r\n\x00\r\nQUIT\n")
_PARSER = ProxyProtocolDetect()


def is_among(address: str, networks: Iterable[Network]) -> bool:
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return any(parsed in network for network in networks)


@dataclass(frozen=True)
class Balancers:
    """The addresses whose connections must begin with a PROXY header. Nobody else's is read."""

    networks: Sequence[Network] = ()
    but: Sequence[Network] = ()

    def __contains__(self, address: str) -> bool:
        return is_among(address, self.networks) and not is_among(address, self.but)


NO_BALANCERS = Balancers()


class Listener:
    def __init__(self, sock: socket.socket, arrive: Arrive, balancers: Balancers) -> None:
        self.arrive = arrive
        self.balancers = balancers
        self.waiting: set[asyncio.Transport] = set()
        """Those from balancers that have not been handed on yet."""
        self._socket = sock
        self._complaints = RateLimit(per_second=1 / 60, burst=0)

    async def start(self) -> None:
        loop = asyncio.get_running_loop()
        self._server = await loop.create_server(lambda: _Arrival(self), sock=self._socket)

    async def hand_over(self) -> None:
        """Leave the port to whoever shares it. Closing alone would reset those in its queue."""
        if not self._server.is_serving():
            return
        loop = asyncio.get_running_loop()
        loop.remove_reader(self._socket)
        # Those just accepted have no transport yet, and get none from a closed server.
        await asyncio.sleep(0)
        queued = []
        with suppress(OSError):
            for _ in range(socket.SOMAXCONN):
                queued.append(self._socket.accept()[0])
        self._server.close()
        for each in queued:
            await loop.connect_accepted_socket(lambda: _Arrival(self), each)

    def close(self) -> None:
        self._server.close()
        for transport in list(self.waiting):
            transport.abort()

    def complain(self, message: str, *values: str) -> None:
        if not self._complaints.spend(0):
            self._complaints.spend(1)
            log.warning(message, *values)

    def is_stray_header(self, first_bytes: bytes, address: str) -> bool:
        """A balancer that the host forgot to name would otherwise fail with no word of why."""
        if is_stray := first_bytes.startswith(_HEADER_STARTS):
            advice = "If it is your balancer, name it with --balancer."
            self.complain("%s sent a PROXY header, and was cut off. %s", address, advice)
        return is_stray


class _Arrival(asyncio.Protocol):
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._received = b""
        self._client = ""
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        # There is no peer if the client has hung up already.
        if not (peer := transport.get_extra_info("peername")):
            self._transport.abort()
            return
        self._peer: str = peer[0]
        if self._peer in self._listener.balancers:
            self._listener.waiting.add(self._transport)
            self._after(HEADER_SECONDS, lambda: self._refuse("sent no header in time"))
        else:
            self._listener.arrive(self._transport, self._peer)

    def data_received(self, data: bytes) -> None:
        self._received += data
        if not self._client:
            try:
                if not (header := _read_header(self._received)):
                    return
            except (ValueError, struct.error):
                self._refuse("sent something other than a header")
                return
            client, length = header
            self._client, self._received = client or self._peer, self._received[length:]
            if not self._received and self._client in self._listener.balancers:
                self._after(CHECK_SECONDS, self._hand_on)
                return
        self._hand_on()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()

    def _hand_on(self) -> None:
        self._stop_waiting()
        if not self._transport.is_closing():
            self._listener.arrive(self._transport, self._client)
        if self._received and not self._transport.is_closing():
            cast(asyncio.Protocol, self._transport.get_protocol()).data_received(self._received)

    def _refuse(self, cause: str) -> None:
        message = "The balancer at %s %s. It must use the PROXY protocol."
        self._listener.complain(message, self._peer, cause)
        self._transport.abort()

    def _after(self, seconds: float, then: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, then)

    def _stop_waiting(self) -> None:
        self._listener.waiting.discard(self._transport)
        if self._timer:
            self._timer.cancel()


def _read_header(received: bytes) -> tuple[str, int] | None:
    """The client's address, if the header names one, and the header's length; None if there is
    more to come. The parser must be given the header and nothing after it."""
    length = 0
    while True:
        try:
            source = _PARSER.unpack(received[:length]).source
        except ProxyProtocolIncompleteError as incomplete:
            if wanted := incomplete.want_read.want_bytes:
                length += wanted
            else:
                length = received.find(b"\n", length) + 1 or len(received) + 1
        else:
            # Without any zone, which is free text.
            return str(source[0]).partition("%")[0] if isinstance(source, tuple) else "", length
        if length > LONGEST_HEADER:
            raise ValueError("too long")
        if length > len(received):
            return None

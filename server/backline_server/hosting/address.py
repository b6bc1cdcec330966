"""Where the server listens, and how players are told to reach it."""

import ipaddress
import os
import re
import socket
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

import ifaddr

from backline_server.hosting import HostingError

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address
DEFAULT_PORT = 2222
HOST_NAME = re.compile(r"\w[\w.-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*")
_PAGE_URL = re.compile(
    r"(https?)://([\w.-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?(/[A-Za-z0-9._~%/-]*)?", re.IGNORECASE
)


def page_url(text: str) -> str:
    """`text` as a browser would write it, with a closing slash; or nothing, if it is no address."""
    if not (found := _PAGE_URL.fullmatch(text.strip())) or int(found[3] or 0) > 65535:
        return ""
    scheme, host, port, path = found[1].lower(), found[2].lower(), found[3], found[4] or ""
    try:
        host = (
            f"[{ipaddress.IPv6Address(host[1:-1])}]"
            if "[" in host
            else host.encode("idna").decode()
        )
    except ValueError:
        return ""
    if port and int(port) != {"http": 80, "https": 443}[scheme]:
        host += f":{int(port)}"
    return f"{scheme}://{host}{path.rstrip('/')}/"


def listen_on(host: str, port: int) -> socket.socket:
    family, address = _resolved(host, port)
    with _naming_failure(host, port):
        return socket.create_server(address, family=family, dualstack_ipv6=address[0] == "::")


def reserve(host: str, port: int, shared: Container[int] = ()) -> socket.socket:
    """Holds a port on which any number of processes can `listen_beside` each other.

    Unless it is among `shared` it must be free, or two servers that have different data would
    each get some of the players.
    """
    if port not in shared:
        with listen_on(host, port) as trial:
            port = trial.getsockname()[1]
    family, address = _resolved(host, port)
    with _naming_failure(host, port), socket.socket(family) as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, True)
        if address[0] == "::":
            reserved.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
        reserved.bind(address)
        return reserved.dup()


def listen_beside(reserved: socket.socket) -> socket.socket:
    """Linux deals new connections out among those that listen, and none to one that has died."""
    address = reserved.getsockname()
    with _naming_failure(*address[:2]):
        return socket.create_server(
            address, family=reserved.family, reuse_port=True, dualstack_ipv6=address[0] == "::"
        )


def _resolved(host: str, port: int) -> tuple[socket.AddressFamily, tuple[Any, ...]]:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError) as error:
        raise HostingError(f'cannot listen on "{host}": there is no such address') from error
    # Of a name with both kinds of address, IPv4 is the one that every client can reach.
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, address


@contextmanager
def _naming_failure(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise HostingError(f"cannot listen on {host} port {port}: {cause}") from error


def own_addresses() -> list[IpAddress]:
    """This machine's addresses, read from its network interfaces."""
    return [
        ipaddress.ip_address(each.ip if isinstance(each.ip, str) else each.ip[0])
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
    ]


@dataclass(frozen=True)
class ServerAddress:
    """Where a listening server can be reached."""

    bound: IpAddress
    port: int
    own: Sequence[IpAddress]
    public_host: str = ""
    public_port: int = 0

    @classmethod
    def of(cls, listener: socket.socket, public_host: str, public_port: int = 0) -> "ServerAddress":
        host, port, *_ = listener.getsockname()
        return cls(ipaddress.ip_address(host), port, own_addresses(), public_host, public_port)

    @property
    def addresses(self) -> list[IpAddress]:
        """Those that a player could use, likeliest first."""
        if not self.bound.is_unspecified:
            return [self.bound]
        usable = [
            address
            for address in self.own
            if address.version <= self.bound.version
            and not (address.is_loopback or address.is_link_local)
        ]
        usable.sort(key=lambda address: (address.version, not address.is_global))
        return usable or [ipaddress.IPv4Address("127.0.0.1")]

    @property
    def host(self) -> str:
        first = self.public_host or str(self.addresses[0])
        return "localhost" if first == "127.0.0.1" else first

    @property
    def ssh_command(self) -> str:
        """What comes before a command such as `join CODE`."""
        return f"ssh -t -p {self.public_port or self.port} {self.host}"

    @property
    def http_url(self) -> str:
        """For a server of pages."""
        reached = replace(self, public_host="") if self.bound.is_loopback else self
        host = reached.host.partition("%")[0]
        return page_url(f"http://{f'[{host}]' if ':' in host else host}:{self.port}")

    def announcement(
        self, fingerprint: str, *, by_invitation: bool = False, web_port: int = 0, web_url: str = ""
    ) -> str:
        in_browser = ["or, in a browser:", f"    {web_url}"] * bool(web_url)
        connect = f"    ssh -p {self.public_port or self.port} {self.host}"
        first, *others = self.addresses
        if self.bound.is_loopback:
            port = "" if self.port == DEFAULT_PORT else f" PORT={self.port}"
            flags, variables = f" --web {web_port}", f" WEB={web_port}"
            if not web_port:
                flags = variables = ""
            lines = [
                "Only this machine can connect. To play, in another terminal:",
                f"    ssh -p {self.port} {replace(self, public_host='').host}",
                *in_browser,
                f"To let friends in, start it again with --host 0.0.0.0{flags} added,"
                " or with make:",
                f"    make serve LISTEN=0.0.0.0{port}{variables}",
            ]
            if urlsplit(web_url).hostname not in (None, "localhost", "::1"):
                lines[0] = "Only this machine can connect by ssh. To play, in another terminal:"
                lines[2] = "Others may be able to connect in a browser:"
            return "\n".join(lines)
        who = "Only the allowed keys" if by_invitation else "Anyone who can reach this machine"
        lines = [f"{who} can connect. Send your friends:", connect, *in_browser]
        if others:
            lines.append(f"This machine is also at {', '.join(map(str, others))}.")
        if first.is_loopback:
            lines.append("This machine is on no network just now, so that line works only here.")
        elif not first.is_global and not self.public_host:
            ports = f"ports {self.port} and {web_port}" if web_port else f"port {self.port}"
            lines.append(
                "That address is private to your network. For friends outside it, forward"
                f" {ports}\non your router and give its public address as --public-host."
            )
        lines += ["The first time, ssh shows them this host key:", f"    {fingerprint}"]
        return "\n".join(lines)

"""Where the server listens, and how players are told to reach it."""

import ipaddress
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass, replace

import ifaddr

from backline_server.hosting import HostingError

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address
DEFAULT_PORT = 2222


def listen_on(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError) as error:
        raise HostingError(f'cannot listen on "{host}": there is no such address') from error
    # Of a name with both kinds of address, IPv4 is the one that every client can reach.
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    try:
        return socket.create_server(address, family=family, dualstack_ipv6=address[0] == "::")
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

    def announcement(self, fingerprint: str, *, by_invitation: bool = False) -> str:
        connect = f"    ssh -p {self.public_port or self.port} {self.host}"
        first, *others = self.addresses
        if self.bound.is_loopback:
            port = "" if self.port == DEFAULT_PORT else f" PORT={self.port}"
            lines = [
                "Only this machine can connect. To play, in another terminal:",
                f"    ssh -p {self.port} {replace(self, public_host='').host}",
                "To let friends in, start it again with --host 0.0.0.0 added, or with make:",
                f"    make serve LISTEN=0.0.0.0{port}",
            ]
            return "\n".join(lines)
        who = "Only the allowed keys" if by_invitation else "Anyone who can reach this machine"
        lines = [f"{who} can connect. Send your friends:", connect]
        if others:
            lines.append(f"This machine is also at {', '.join(map(str, others))}.")
        if first.is_loopback:
            lines.append("This machine is on no network just now, so that line works only here.")
        elif not first.is_global and not self.public_host:
            lines.append(
                "That address is private to your network. For friends outside it, forward"
                f" port {self.port}\non your router and give its public address as --public-host."
            )
        lines += ["The first time, ssh shows them this host key:", f"    {fingerprint}"]
        return "\n".join(lines)

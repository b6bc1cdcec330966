"""Every use of AsyncSSH's private names. It has no public way to do these things."""

import asyncio
from collections.abc import Callable
from typing import Any

import asyncssh
from asyncssh.constants import MSG_IGNORE, MSG_USERAUTH_REQUEST
from asyncssh.kex import get_default_kex_algs
from asyncssh.packet import SSHPacket


def known_key_exchanges() -> list[str]:
    return [name.decode() for name in get_default_kex_algs()]


class _ServerConnection(asyncssh.SSHServerConnection):
    def send_packet(self, pkttype: int, *args: bytes, **how: Any) -> None:
        """AsyncSSH sends an empty packet before each real one, which doubles the cost of a frame.
        That guards only ciphers in CBC mode, and the server offers none."""
        if pkttype != MSG_IGNORE:
            super().send_packet(pkttype, *args, **how)


def take_over(transport: asyncio.Transport, options: asyncssh.SSHServerConnectionOptions) -> None:
    """Serve a connection that has been accepted, and may have been read from, by somebody else."""
    ssh = _ServerConnection(asyncio.get_running_loop(), options)
    transport.set_protocol(ssh)
    ssh.connection_made(transport)


def transport_of(ssh: asyncssh.SSHServerConnection) -> asyncio.Transport:
    assert ssh._transport
    return ssh._transport


def packets_held_back(ssh: asyncssh.SSHServerConnection) -> int:
    """Output waits, without limit, for a client that begins a key exchange and never ends it."""
    return len(ssh._deferred_packets)


def refuse_environment(channel: asyncssh.SSHServerChannel[bytes]) -> None:
    """AsyncSSH would keep every variable that is sent."""
    vars(channel)["_process_env_request"] = lambda packet: False


def log_no_packets(channel: asyncssh.SSHServerChannel[bytes]) -> None:
    """AsyncSSH words a line for every key and frame, and only then finds that it is not wanted."""
    vars(channel)["_log_packet"] = lambda *packet: None


def divert_user_names(ssh: asyncssh.SSHServerConnection, take: Callable[[bytes], None]) -> None:
    """Give the user name of each attempt to log in to `take`, and a harmless one to AsyncSSH.

    It would hang up on one that is unfit for a system account or a path, such as `AC/DC`, `sam🎸`
    or `דנה2`.
    """
    handlers = ssh._packet_handlers

    def log_in(_: object, kind: int, number: int, packet: SSHPacket) -> object:
        request = _LoginRequest(packet.get_full_payload())
        request.get_byte()
        take(packet.get_string())
        return handlers[kind](ssh, kind, number, request)

    vars(ssh)["_packet_handlers"] = {**handlers, MSG_USERAUTH_REQUEST: log_in}


class _LoginRequest(SSHPacket):
    """The bytes stay as they were sent, as the client's signature covers them."""

    def get_string(self) -> bytes:
        is_user_name = self._idx == 1
        string = super().get_string()
        return b"player" if is_user_name else string

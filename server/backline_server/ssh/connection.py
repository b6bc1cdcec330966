"""One client's connection: who they are, and which channels they may open.

AsyncSSH refuses every kind of forwarding unless a method here allows it, and none does.
"""

import asyncio
import logging
from functools import partial
from typing import Protocol

import asyncssh

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.gate import Gate, origin_of
from backline_server.limits.listener import Listener
from backline_server.ssh import asyncssh_internals
from backline_server.ssh.paced_socket import SshSocket
from backline_server.ssh.terminal.terminal import Terminal
from backline_server.terminal.session import Identity

log = logging.getLogger(__name__)

NOT_INVITED = "This server is by invitation. Send your public SSH key to its host."
USER_NAME_BYTES_KEPT = 1024


class ConnectionOwner(Protocol):
    """What a connection needs of the server that accepted it."""

    gate: Gate
    listener: Listener

    def arrive(self, connection: "Connection") -> None: ...
    def depart(self, connection: "Connection") -> None: ...
    def start_session(self, terminal: Terminal, identity: Identity) -> None: ...


class Connection(asyncssh.SSHServer):
    def __init__(self, server: ConnectionOwner, limits: ClientLimits, address: str) -> None:
        self.address = address
        self.refusal = ""
        """If set, the client is told this as soon as it can be, and disconnected."""
        self.identity: Identity | None = None
        self.share = CpuShare()
        self.opened_at = server.gate.clock.monotonic()
        self.terminals: set[Terminal] = set()
        self.closed = asyncio.Event()
        self._server = server
        self._limits = limits
        self._user_name = ""
        self._offered_key: str | None = None
        self._running: set[Terminal] = set()
        self._idle_timer: asyncio.TimerHandle | None = None
        self._dismissed = False

    def abort(self) -> None:
        self._ssh.abort()

    def dismiss(self, reason: str, *, may_return: bool = True) -> None:
        """End every session with `reason`, and begin no more."""
        self._dismissed = True
        for terminal in self.terminals:
            terminal.interrupt(reason, may_return=may_return)
        if not self.terminals:
            self._ssh.disconnect(asyncssh.DISC_BY_APPLICATION, reason)

    def terminal_started(self, terminal: Terminal) -> None:
        assert self.identity
        self._running.add(terminal)
        self._stop_idle_timer()
        self._server.start_session(terminal, self.identity)

    def terminal_finished(self, terminal: Terminal) -> None:
        if self._running == {terminal} and not self.closed.is_set():
            self._start_idle_timer()
        self._running.discard(terminal)

    def terminal_closed(self, terminal: Terminal) -> None:
        self.terminals.discard(terminal)
        self.terminal_finished(terminal)

    @property
    def unsent_output(self) -> int:
        return self._socket.unsent_output

    def check_unsent_output(self) -> None:
        self._socket.check_unsent_output()

    def _start_idle_timer(self) -> None:
        self._idle_timer = asyncio.get_running_loop().call_later(
            self._limits.login_seconds,
            self._ssh.disconnect,
            asyncssh.DISC_BY_APPLICATION,
            "Nothing is running on this connection.",
        )

    def _stop_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()

    def _take_user_name(self, name: bytes) -> None:
        self._user_name = name[:USER_NAME_BYTES_KEPT].decode(errors="ignore")

    def _let_in_as_guest(self) -> bool:
        self._offered_key = None
        if not self._server.gate.access.allows(None):
            log.info("Refused %s: no key on the allow-list", self.address)
            raise asyncssh.DisconnectError(asyncssh.DISC_BY_APPLICATION, NOT_INVITED)
        return True

    # What follows is called by AsyncSSH.

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._ssh = conn
        self.share = self._server.gate.new_share(self.address)
        is_not_ssh = partial(self._server.listener.is_stray_header, address=self.address)
        self._socket = SshSocket(conn, self.share, self._limits, is_not_ssh)
        asyncssh_internals.divert_user_names(conn, self._take_user_name)
        self._server.arrive(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_idle_timer()
        self.closed.set()
        self._server.depart(self)

    def begin_auth(self, username: str) -> bool:
        if self.refusal:
            raise asyncssh.DisconnectError(asyncssh.DISC_TOO_MANY_CONNECTIONS, self.refusal)
        # The method "none" lets nobody in: clients that have keys begin with it too.
        return True

    def public_key_auth_supported(self) -> bool:
        return not self.refusal

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        # No signature has been checked yet: this may be somebody else's key.
        self._offered_key = key.get_fingerprint()
        return self._server.gate.access.allows(self._offered_key)

    def kbdint_auth_supported(self) -> bool:
        return not self.refusal

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        """Let in, as a guest and with no prompt, a client that has proved no key."""
        return self._let_in_as_guest()

    def password_auth_supported(self) -> bool:
        """For clients without keyboard-interactive. Where no password helps, none is asked for."""
        return not self.refusal and self._server.gate.access.allows(None)

    def validate_password(self, username: str, password: str) -> bool:
        return self._let_in_as_guest()

    def auth_completed(self) -> None:
        self.identity = Identity(self._user_name, self._offered_key, origin_of(self.address))
        self._start_idle_timer()

    def session_requested(self) -> tuple[asyncssh.SSHServerChannel[bytes], Terminal]:
        most = self._limits.channels_per_connection
        if self._dismissed:
            raise asyncssh.ChannelOpenError(
                asyncssh.OPEN_ADMINISTRATIVELY_PROHIBITED, "This connection is being closed."
            )
        if len(self.terminals) >= most:
            raise asyncssh.ChannelOpenError(
                asyncssh.OPEN_RESOURCE_SHORTAGE, f"One connection may run {most} sessions at most."
            )
        channel: asyncssh.SSHServerChannel[bytes] = self._ssh.create_server_channel(
            encoding=None, window=self._limits.input_window
        )
        asyncssh_internals.refuse_environment(channel)
        asyncssh_internals.log_no_packets(channel)
        terminal = Terminal(channel, self, self._limits)
        self.terminals.add(terminal)
        return channel, terminal

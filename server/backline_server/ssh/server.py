"""Accepts SSH connections, and runs a session on each terminal that they open."""

import asyncio
import logging
import socket
from collections.abc import Awaitable, Callable
from typing import Any

import asyncssh

from backline_server.limits.cpu_share import meter_tasks
from backline_server.limits.gate import Gate
from backline_server.limits.listener import NO_BALANCERS, Balancers, Listener
from backline_server.ssh import asyncssh_internals
from backline_server.ssh.connection import Connection
from backline_server.ssh.terminal.terminal import Terminal
from backline_server.terminal import textual_internals
from backline_server.terminal.session import CRASHED, STOPPING, Identity, finish_within

log = logging.getLogger(__name__)

Session = Callable[[Terminal, Identity], Awaitable[int]]
"""Serves one terminal, and returns the exit status for its client."""

# Dropbear's client guesses that the first is the server's choice too, and fails if it is not.
# Classic Diffie-Hellman is left out: a client could pick a group that stalls everyone.
KEY_EXCHANGES = (
    "curve25519-sha256",
    "curve25519-sha256@libssh.org",
    "mlkem768x25519-sha256",
    "ecdh-sha2-nistp256",
)
# AsyncSSH's ChaCha20, which clients would prefer, costs several times as much for each packet.
# None may be in CBC mode: see `asyncssh_internals.py`.
CIPHERS = ("aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "aes128-ctr", "aes256-ctr")
MACS = ("hmac-sha2-256-etm@openssh.com", "hmac-sha2-256", "hmac-sha2-512")
# Telling a client why it is refused takes a key exchange. Past this many at once, it is just cut.
MOST_BEING_REFUSED = 16
# AsyncSSH has these from 2.25. They would drop, with no reason given, players who connect at the
# same moment, and an invited key that is offered after six others. `ClientLimits` bounds all three.
LIFTED_LIMITS: dict[str, Any] = (
    dict.fromkeys(["max_startups", "max_auth_tries", "max_sessions"])
    if "max_auth_tries" in asyncssh.SSHServerConnectionOptions.__annotations__
    else {}
)


class SshServer:
    def __init__(self, session: Session, host_key: asyncssh.SSHKey, gate: Gate) -> None:
        self.gate = gate
        self.admitted: set[Connection] = set()
        self._session = session
        self._host_key = host_key
        self._limits = gate.limits
        self._being_refused: set[Connection] = set()
        self._sessions: set[asyncio.Task[None]] = set()

    async def start(self, listener: socket.socket, balancers: Balancers = NO_BALANCERS) -> None:
        textual_internals.share_process()
        meter_tasks()
        known = asyncssh_internals.known_key_exchanges()
        self._options = asyncssh.SSHServerConnectionOptions(
            server_factory=lambda: Connection(self, self._limits, self._arriving_from),
            server_host_keys=[self._host_key],
            kex_algs=[name for name in KEY_EXCHANGES if name in known],
            encryption_algs=CIPHERS,
            mac_algs=MACS,
            # By default AsyncSSH 2.25 takes no DSA or RSA with SHA-1, and a player whose client
            # signs that way would become a guest, cut off from their account.
            signature_algs="*",
            # A small packet can unpack to a large one.
            compression_algs=None,
            login_timeout=self._limits.login_seconds,
            keepalive_interval=self._limits.keepalive_seconds,
            keepalive_count_max=self._limits.keepalives_missed,
            line_editor=False,
            agent_forwarding=False,
            x11_forwarding=False,
            gss_host=None,
            **LIFTED_LIMITS,
        )
        self.listener = Listener(listener, self._accept, balancers)
        await self.listener.start()

    async def stop(self, reason: str = STOPPING) -> None:
        """Give every player their terminal back, with the reason, and close every connection."""
        self.listener.close()
        for connection in list(self.admitted):
            connection.dismiss(reason)
        await finish_within(self._limits.stop_seconds, self._sessions)
        # Closing first could reset the socket before a client has read its last lines.
        leaving = [asyncio.create_task(each.closed.wait()) for each in self.admitted]
        await finish_within(self._limits.stop_seconds, leaving)
        everyone = [*self.admitted, *self._being_refused]
        for connection in everyone:
            connection.abort()
        for connection in everyone:
            await connection.closed.wait()

    def arrive(self, connection: Connection) -> None:
        connection.refusal = self.gate.admit(connection.address)
        if not connection.refusal:
            self.admitted.add(connection)
            return
        log.info("Refused %s: %s", connection.address, connection.refusal)
        if len(self._being_refused) < MOST_BEING_REFUSED:
            self._being_refused.add(connection)
        else:
            connection.abort()

    def depart(self, connection: Connection) -> None:
        if connection in self.admitted:
            self.admitted.remove(connection)
            self.gate.release(connection.address)
        self._being_refused.discard(connection)

    def start_session(self, terminal: Terminal, identity: Identity) -> None:
        task = asyncio.create_task(self._run_session(terminal, identity))
        self._sessions.add(task)
        task.add_done_callback(self._sessions.discard)

    def _accept(self, transport: asyncio.Transport, address: str) -> None:
        # AsyncSSH calls the factory at once, and passes it nothing.
        self._arriving_from = address
        asyncssh_internals.take_over(transport, self._options)

    async def _run_session(self, terminal: Terminal, identity: Identity) -> None:
        status = 1
        try:
            if not terminal.interrupted.is_set():
                status = await self._session(terminal, identity)
        except Exception:
            log.exception("A session from %s crashed", identity.origin)
            terminal.print(CRASHED, error=True)
        finally:
            if terminal.parting_words:
                terminal.print(terminal.parting_words, error=True)
                status = 1
            terminal.exit(status)

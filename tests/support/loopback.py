"""The SSH server in the test's own process, showing a tiny app to AsyncSSH clients."""

import asyncio
import contextlib
import functools
import time
import weakref

import asyncssh
import pyte
from textual.app import App
from textual.widgets import Static

from backline_server.clock import SYSTEM_CLOCK
from backline_server.hosting.address import listen_on
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.gate import Gate
from backline_server.limits.listener import NO_BALANCERS
from backline_server.ssh.server import SshServer
from backline_server.terminal.driver import run_app

HOST_KEY = asyncssh.generate_private_key("ssh-ed25519")
# Only a failing test waits this long.
PATIENCE = 30


def in_event_loop(test):
    @functools.wraps(test)
    def run(*arguments, **named):
        asyncio.run(asyncio.wait_for(test(*arguments, **named), 2 * PATIENCE))

    return run


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await asyncio.sleep(0.005)


class Probe(App):
    """Shows its size, and notes what is typed. `q` exits, `!` crashes and `$` is slow."""

    CSS = "Static { color: #e01b24; } #note { height: 18; }"

    def __init__(self):
        super().__init__()
        self.keys = []
        self.pastes = []
        self.clicks = []
        self._drawn = ""

    def compose(self):
        yield Static("ready", id="note")
        yield Static(id="size")

    def on_resize(self, event):
        self.query_one("#size").update(f"{event.size.width}x{event.size.height}")

    def on_key(self, event):
        self.keys.append(event.key)
        if event.key == "q":
            self.exit()
        if event.character == "!":
            hand = "-".join(["hidden", "card"])
            raise RuntimeError(f"broken with {len(hand)} letters in hand")

    def key_dollar_sign(self):
        done = time.thread_time() + 0.02
        while time.thread_time() < done:
            pass

    def on_click(self, event):
        self.clicks.append((event.screen_x, event.screen_y))

    def on_paste(self, event):
        self.pastes.append(event.text)

    async def show(self, text):
        """Returns once `text` has been handed to the driver."""
        self.call_later(self.query_one("#note").update, text, layout=False)
        await until(lambda: self._drawn == text)

    def _display(self, screen, renderable):
        super()._display(screen, renderable)
        for note in screen.query("#note") if renderable else ():
            self._drawn = note.content


class Viewer(asyncssh.SSHClientSession):
    def __init__(self, size):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)

    def connection_made(self, channel):
        self.channel = channel

    def data_received(self, data, datatype):
        self.output += data
        self._stream.feed(data)

    async def sees(self, text):
        await until(lambda: any(text in line for line in self.screen.display))

    async def exit_status(self):
        await self.channel.wait_closed()
        return self.channel.get_exit_status()


class Lists:
    def __init__(self):
        self.banned = set()
        self.allowed = None

    def bans(self, address):
        return address in self.banned

    def allows(self, fingerprint):
        return self.allowed is None or fingerprint in self.allowed


class Loopback:
    def __init__(self, limits, clock):
        self.lists = Lists()
        self.server = SshServer(self._session, HOST_KEY, Gate(limits, self.lists, clock))
        self.listener = listen_on("127.0.0.1", 0)
        self.port = self.listener.getsockname()[1]
        self.identities = []
        self.terminals = weakref.WeakSet()
        self.running = []
        self.in_memory = weakref.WeakSet()
        self.connections = []

    async def _session(self, terminal, identity):
        self.identities.append(identity)
        self.terminals.add(terminal)
        app = Probe()
        self.running.append(app)
        self.in_memory.add(app)
        try:
            await run_app(app, terminal)
        finally:
            self.running.remove(app)
        return 0

    async def connect(self, name="ann", **options):
        isolated = {"config": None, "agent_path": None, "client_keys": None, "gss_host": None}
        connection = await asyncssh.connect(
            "127.0.0.1",
            self.port,
            username=name,
            known_hosts=([HOST_KEY.convert_to_public()], [], []),
            x509_trusted_certs=None,
            # Without a password, this client does not try keyboard-interactive.
            **isolated | {"password": "unused"} | options,
        )
        self.connections.append(connection)
        return connection

    async def open(self, connection=None, size=(80, 24), **options):
        """A client's view of a new app, and that app."""
        connection = connection or await self.connect()
        _, viewer = await connection.create_session(
            lambda: Viewer((80, 24)), term_type="xterm", term_size=size, encoding=None, **options
        )
        await viewer.sees("ready")
        return viewer, self.running[-1]


@contextlib.asynccontextmanager
async def serving(clock=SYSTEM_CLOCK, balancers=NO_BALANCERS, **limits):
    loopback = Loopback(ClientLimits(**limits), clock)
    await loopback.server.start(loopback.listener, balancers)
    try:
        yield loopback
    finally:
        for connection in loopback.connections:
            connection.abort()
        await loopback.server.stop()

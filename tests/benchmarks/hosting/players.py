"""Players for the load benchmark. Each process of them takes orders, as JSON lines, on its input.

They keep no screen but its footer. Whose turn it is shows in the window's title, and a key counts
as drawn when its reply arrives.
"""

import asyncio
import contextlib
import itertools
import json
import random
import re
import sys
import time
import warnings
from collections import defaultdict

warnings.filterwarnings("ignore", ".* is deprecated")
import asyncssh  # noqa: E402

DOWN, ENTER = b"\x1b[B", b"\r"
TITLE = re.compile(rb"\x1b\]2;([^\x1b]*)")
# In the footer, which is the last line of a frame.
DRAWN = b" leave"
SIZE = COLUMNS, ROWS = 120, 36
IN_FOOTER = re.compile(rb"\x1b\[%d;(\d+)H((?:[^\x1b]|\x1b\[[\d;]*m)*)" % ROWS)
STYLE = re.compile(rb"\x1b\[[\d;]*m")
# On a refused thing `enter` only goes back, and among several it only picks.
NO_MOVE_YET = re.compile(r"enter\s+(go back|pick)")
MOST_PICKS = 8
PATIENCE = 60
LONGEST_REPLY = 3
MINGLE_SECONDS = 2
KEY_SECONDS, KEYS_PER_MOVE = 0.5, 4


def key_of(name):
    """The same in every process, so that tables can be laid before the server starts."""
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.from_private_bytes(name.encode().ljust(32))
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return asyncssh.import_private_key(key.private_bytes(*form, serialization.NoEncryption()))


class Player(asyncssh.SSHClientSession):
    def __init__(self):
        self.on_turn = False
        self.footer = " " * COLUMNS
        self.received = 0
        self.drawn = asyncio.Event()
        self.replied = asyncio.Event()

    def data_received(self, data, datatype):
        self.received += len(data)
        self.replied.set()
        if DRAWN in data:
            self.drawn.set()
        if titles := TITLE.findall(data):
            self.on_turn = titles[-1].startswith(b"Your turn")
        for column, styled in IN_FOOTER.findall(data):
            at, text = int(column) - 1, STYLE.sub(b"", styled).decode(errors="replace")
            self.footer = self.footer[:at] + text + self.footer[at + len(text) :]

    async def press(self, key):
        """The seconds until the reply. One that never comes counts as `LONGEST_REPLY`."""
        self.replied.clear()
        began = time.perf_counter()
        self.channel.write(key)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_REPLY):
                await self.replied.wait()
        return time.perf_counter() - began

    async def move(self):
        """The seconds until the reply to the key that plays."""
        for _ in range(MOST_PICKS):
            if not NO_MOVE_YET.search(self.footer):
                break
            await self.press(ENTER)
        return await self.press(ENTER)


class Players:
    def __init__(self, port):
        self.port = port
        self.tables = []
        self.in_lobby = []
        self.figures = defaultdict(list)

    async def connect(self, name, command, household, size=SIZE):
        """Each household has a loopback address of its own, as the server's limits expect."""
        key, began = key_of(name), time.perf_counter()
        async with asyncio.timeout(PATIENCE):
            connection = await asyncssh.connect(
                "127.0.0.1",
                self.port,
                local_addr=(f"127.1.{household // 250}.{household % 250 + 1}", 0),
                username=name,
                client_keys=[key],
                known_hosts=None,
                config=None,
                agent_path=None,
                gss_host=None,
                x509_trusted_certs=None,
            )
            channel, player = await connection.create_session(
                Player, command or (), term_type="xterm-256color", term_size=size, encoding=None
            )
            player.channel, player.connection = channel, connection
            await player.drawn.wait()
        player.first_frame = time.perf_counter() - began
        return player

    async def sit(self, tables):
        for number, code, names in tables:
            self.tables.append([await self.connect(it, f"join {code}", number) for it in names])

    async def play(self, seconds, keys=True, moves=True):
        end = time.perf_counter() + seconds
        await asyncio.gather(*(self._play_at(table, end, keys, moves) for table in self.tables))

    async def _play_at(self, table, end, keys, moves):
        due = time.perf_counter() + random.random() * KEY_SECONDS
        for beat in itertools.count(random.randrange(KEYS_PER_MOVE)):
            await asyncio.sleep(due - time.perf_counter())
            if time.perf_counter() > end:
                return
            if player := next((each for each in table if each.on_turn), None):
                if keys:
                    before = player.received
                    self.figures["key"].append(await player.press(DOWN))
                await asyncio.sleep(due + KEY_SECONDS / 2 - time.perf_counter())
                if keys:
                    self.figures["key bytes"].append(player.received - before)
                if moves and beat % KEYS_PER_MOVE == 0:
                    self.figures["enter"].append(await player.move())
            due = max(due + KEY_SECONDS, time.perf_counter())

    async def visit(self, commands, pause=0, name="visitor"):
        """Connect, see the first frame and go: by quitting and by dropping, in turn."""
        for number, command in enumerate(commands):
            player = await self.connect(name, command, 1000 + number % 200)
            self.figures["table frame" if command else "lobby frame"].append(player.first_frame)
            if number // 2 % 2:
                player.channel.write(b"\x03")
                await player.channel.wait_closed()
            player.connection.abort()
            await asyncio.sleep(pause)

    async def enter_lobby(self, count):
        self.in_lobby = [await self.connect(f"l{it}", "", 500 + it) for it in range(count)]

    async def mingle(self, seconds):
        """By turns, somebody says a line in the lobby, and somebody comes or goes."""
        newcomer = None
        for step in range(int(seconds / MINGLE_SECONDS)):
            if step % 2 == 0:
                speaker = random.choice(self.in_lobby)
                await speaker.press(b"c")
                speaker.channel.write(b"\x1b[200~who is up for game %d?\x1b[201~\r" % step)
            elif newcomer:
                newcomer = newcomer.connection.abort()
            else:
                newcomer = await self.connect("newcomer", "", 499)
            await asyncio.sleep(MINGLE_SECONDS)
        if newcomer:
            newcomer.connection.abort()

    async def misbehave(self, seconds, code):
        """From one address: flood keys, paste, send broken sequences, resize, and stop reading."""
        floods = [b"\t?\x1b[B" * 50_000, b"\x1b[200~" + b"a" * 10**6, b"\x1b[1:2u\x1b]" * 10**5]
        rough = [await self.connect("rough", f"watch {code}", 999) for _ in range(5)]
        *flooders, resizer, deaf = rough
        for player, flood in zip(flooders, floods, strict=True):
            player.channel.write(flood)
        deaf.channel.pause_reading()
        deaf.channel.write(floods[0])
        for step in range(int(seconds * 20)):
            resizer.channel.change_terminal_size(400 - step % 7, 120)
            await asyncio.sleep(0.05)
        for player in rough:
            player.connection.abort()


async def obey(port):
    players = Players(port)
    while line := await asyncio.to_thread(sys.stdin.readline):
        order, arguments = json.loads(line)
        players.figures.clear()
        await getattr(players, order)(**arguments)
        print(json.dumps(players.figures), flush=True)


if __name__ == "__main__":
    asyncio.run(obey(int(sys.argv[1])))

"""The real `backline serve` and the real OpenSSH client, for tests that play as people do.

    with Server(tmp_path) as server:
        ann = server.connect("ann", "new", "tic-tac-toe")
        bob = server.connect("bob", "join", ann.table_code())
        play_to_the_end([ann, bob])

Clients read nothing of the user's own ssh set-up: no config, agent, keys or known hosts.
"""

import contextlib
import fcntl
import json
import os
import pty
import random
import re
import select
import shutil
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

import asyncssh
import pyte
import pytest

UP, DOWN, RIGHT, LEFT = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
ENTER, ESCAPE, TAB = "\r", "\x1b", "\t"
# Only a failing test waits this long.
PATIENCE = int(os.environ.get("BACKLINE_TEST_PATIENCE", 60))
# Set to try another installation, such as one made from the wheel.
BACKLINE = os.environ.get("BACKLINE_PROGRAM", str(Path(sys.executable).with_name("backline")))


class Client:
    """A program in a terminal of its own."""

    def __init__(self, arguments, size):
        self.screen = pyte.Screen(*size)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        self._text = ""
        self._terminal, far_end = pty.openpty()
        self._set_size(*size)
        self.process = subprocess.Popen(
            arguments,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            start_new_session=True,
            env={"PATH": os.environ["PATH"], "TERM": "xterm-256color"},
        )
        os.close(far_end)
        self._open = True

    def fileno(self):
        return self._terminal

    @property
    def text(self):
        if self.screen.dirty:
            self.screen.dirty.clear()
            rows, columns = range(self.screen.lines), range(self.screen.columns)
            cells = self.screen.buffer
            self._text = "\n".join("".join([cells[y][x].data for x in columns]) for y in rows)
        return self._text

    def read(self, seconds=0.0):
        """Take in all that has arrived, waiting up to `seconds` for the first of it."""
        while self._open and select.select([self], [], [], seconds)[0]:
            try:
                data = os.read(self._terminal, 1 << 16)
            except OSError:
                data = b""
            self._open = bool(data)
            self.output += data
            self._stream.feed(data)
            # A frame comes in pieces.
            seconds = 0.002

    def press(self, *keys):
        os.write(self._terminal, "".join(keys).encode())

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self._set_size(columns, rows)
        self.process.send_signal(signal.SIGWINCH)

    def wait_for(self, pattern):
        """The match of a regular expression, once the screen has one."""
        return wait_until(lambda: re.search(pattern, self.text), [self], f"/{pattern}/")

    def table_code(self):
        return self.wait_for(r"Table ([A-Z0-9]{4,})\b")[1]

    def exit_status(self):
        wait_until(lambda: not self._open, [self], "the client to exit")
        return self.process.wait(PATIENCE)

    def drop(self):
        """End with no goodbye."""
        self.process.kill()
        self.process.wait()

    def close(self):
        self.drop()
        os.close(self._terminal)

    def _set_size(self, columns, rows):
        fcntl.ioctl(self._terminal, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))


class Typist:
    """A program with no terminal, that is typed to and read by lines."""

    def __init__(self, arguments):
        self.process = subprocess.Popen(
            arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
            env={"PATH": os.environ["PATH"]},
        )
        self.output = b""
        self.heard_to = 0
        self._open = True

    def fileno(self):
        return self.process.stdout.fileno()

    @property
    def text(self):
        return self.output.decode(errors="replace")

    def read(self):
        while self._open and select.select([self], [], [], 0)[0]:
            data = os.read(self.fileno(), 1 << 16)
            self._open = bool(data)
            self.output += data

    def type(self, line):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{line}\n".encode())

    def has_heard(self, pattern):
        """The match of a regular expression in what has come since the last match, if any."""
        if found := re.compile(pattern).search(self.text, self.heard_to):
            self.heard_to = found.end()
        return found

    def wait_for(self, pattern):
        return wait_until(lambda: self.has_heard(pattern), [self], f"/{pattern}/")

    def table_code(self):
        return self.wait_for(r"Table ([A-Z]{4,}):")[1]

    def exit_status(self):
        wait_until(lambda: not self._open, [self], "the client to exit")
        return self.process.wait(PATIENCE)

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()


def wait_until(condition, clients, what, patience=PATIENCE):
    """The first true value of `condition()`, reading every client's screen meanwhile."""
    deadline = time.monotonic() + patience
    while True:
        for client in clients:
            client.read()
        if value := condition():
            return value
        connected = [client for client in clients if client._open]
        if (clients and not connected) or time.monotonic() > deadline:
            screens = "\n\n".join(client.text for client in clients)
            raise AssertionError(f"Waited in vain for {what}:\n{screens}")
        select.select(connected, [], [], 0.05)


def play_to_the_end(players, watchers=(), *, seed=0, most_moves=5000):
    """Play at random until everyone sees the standings. Returns the number of moves tried."""
    chance = random.Random(seed)
    for count in range(most_moves):
        if not play_a_move(players, watchers, chance):
            return count
    raise AssertionError(f"The game did not end in {most_moves} moves")


def play_a_move(players, watchers=(), chance=random):
    """Have whoever is to move do so, with arrow keys and enter. False once the game is over."""
    everyone = [*players, *watchers]

    def mover():
        return next((player for player in players if "Your move" in player.text), None)

    def over():
        return all("Final standings" in client.text for client in everyone)

    wait_until(lambda: mover() or over(), everyone, "a move or the standings")
    if not (player := mover()):
        return False
    drawn = len(player.output)
    player.press(DOWN * chance.randrange(4), ENTER)
    wait_until(lambda: len(player.output) > drawn, everyone, "the move to be drawn")
    return True


class Server:
    """A `backline serve` on loopback, with its data and its players' keys under `folder`."""

    def __init__(self, folder, *arguments, program=(BACKLINE,)):
        self.folder = folder
        self.data = folder / "data"
        self.port = 0
        self.announcement = ""
        self._command = [*program, "serve", "--data", str(self.data), "--pace", "0", *arguments]
        self.expected_crashes = 0
        self._clients = []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.close_clients()
        self.stop()
        assert self.log.count("Traceback") <= self.expected_crashes, self.log

    def forget(self, client):
        self._clients.remove(client)
        client.close()

    def close_clients(self):
        while self._clients:
            self._clients.pop().close()

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    @property
    def url(self):
        """Of the page, for a server that was given --web."""
        return re.search(r"http://\S+", self.announcement)[0]

    def wait_for_log(self, words):
        """The log, once it has `words`. It is written a moment after the event."""
        wait_until(lambda: words in self.log, [], f"the log to say {words}")
        return self.log

    def start(self):
        """Start, or start again on the same port."""
        printed = self.folder / "server.out"
        with printed.open("w") as out, (self.folder / "server.log").open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, "--port", str(self.port)], stdout=out, stderr=log, cwd=self.folder
            )
        deadline = time.monotonic() + PATIENCE
        while "Ctrl-C" not in printed.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.process.kill()
                raise AssertionError(f"The server did not start:\n{self.log}")
            time.sleep(0.02)
        self.announcement = printed.read_text()
        self.port = int(re.search(r"ssh -p (\d+)", self.announcement)[1])

    def stop(self, how=signal.SIGTERM):
        """Send a signal, and return the server's exit status."""
        self.process.send_signal(how)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def connect(self, name, *command, size=(120, 36), guest=False):
        """`ssh -t NAME@HOST COMMAND`. A name has the same key each time; a guest has none."""
        client = Client([*self.ssh(name, "-t", guest=guest), *command], size)
        self._clients.append(client)
        return client

    def talk(self, name, *command, guest=False):
        """`ssh NAME@HOST COMMAND` with no terminal, left running."""
        typist = Typist([*self.ssh(name, "-T", guest=guest), *command])
        self._clients.append(typist)
        return typist

    def run(self, name, *command, guest=False, typed=""):
        """`ssh NAME@HOST COMMAND` with no terminal, to its end."""
        return subprocess.run(
            [*self.ssh(name, "-T", guest=guest), *command],
            input=typed,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            start_new_session=True,
            env={"PATH": os.environ["PATH"]},
        )

    def tables(self, name):
        return json.loads(self.run(name, "tables", "--json").stdout)

    def ssh(self, name, *flags, guest=False):
        """The arguments that come before a command."""
        if shutil.which("ssh") is None:
            pytest.skip("this test needs OpenSSH's client, and there is no ssh on the PATH")
        settings = {
            "UserKnownHostsFile": self.folder / "known_hosts",
            "GlobalKnownHostsFile": os.devnull,
            # The first key seen is kept, and a changed one is refused.
            "StrictHostKeyChecking": "accept-new",
            "LogLevel": "ERROR",
            "IdentityAgent": "none",
            "IdentitiesOnly": "yes",
            "IdentityFile": "none" if guest else self.key_of(name),
            # The default spends a fifth of a second on each login.
            "KexAlgorithms": "curve25519-sha256",
        }
        options = [f'-o{setting}="{value}"' for setting, value in settings.items()]
        where = ["-p", str(self.port), "-l", name, "127.0.0.1"]
        return ["ssh", "-F", os.devnull, *flags, *options, *where]

    def key_of(self, name):
        path = self.folder / f"key-{name.encode().hex()}"
        if not path.exists():
            path.touch(0o600)
            asyncssh.generate_private_key("ssh-ed25519").write_private_key(path)
        return path

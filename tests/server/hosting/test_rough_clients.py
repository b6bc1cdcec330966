"""Clients that misbehave, and clients past a limit, at a real server process."""

import asyncio
import os
import re
import signal
import subprocess
import sys

import asyncssh
import psutil
import pytest

from tests.support import marathon
from tests.support.marathon import play_a_move
from tests.support.openssh import DOWN, ENTER, TAB, UP, Server, wait_until

pytestmark = pytest.mark.slow

AGAINST_A_BOT = ("new", "marathon", "--bots", "1", "--level", "random")
MEGABYTE = 1_000_000
FLOODS = {
    "keys": (DOWN + UP + TAB + "?").encode() * (MEGABYTE // 8),
    "paste": b"\x1b[200~" + b"a" * MEGABYTE + b"\x1b[201~",
    "endless-paste": b"\x1b[200~" + b"a" * MEGABYTE,
    "escapes": b"\x1b[1:2u\x1b[1114112u\x1b[48;999;999;0;0t\x1b[<0;0;9M\xff\x1b]" * 20_000,
}
MARKUP = "[/][@click=x]"


@pytest.mark.parametrize("kind", FLOODS)
def test_a_flood_costs_little_memory_and_others_play_meanwhile(server, tmp_path, kind):
    process = psutil.Process(server.process.pid)
    calm = server.talk(f"calm-{kind[:5]}", *AGAINST_A_BOT)
    code = calm.table_code()
    server.connect("warm", "watch", code).table_code()
    memory = process.memory_info().rss
    (tmp_path / "flood").write_bytes(FLOODS[kind])

    with (tmp_path / "flood").open("rb") as flood:
        rough = subprocess.Popen(
            [*server.ssh("rough", "-tt", "-enone"), "watch", code],
            stdin=flood,
            stdout=subprocess.DEVNULL,
            env={"PATH": os.environ["PATH"], "TERM": "xterm"},
        )
        try:
            wait_until(lambda: os.lseek(flood.fileno(), 0, os.SEEK_CUR) > 0, [], "the flood")
            for _ in range(10):
                play_a_move(calm)
            size = len(FLOODS[kind])
            wait_until(lambda: os.lseek(flood.fileno(), 0, os.SEEK_CUR) == size, [], "its end")
            assert rough.poll() is None
            assert process.memory_info().rss - memory < 15 * MEGABYTE
        finally:
            rough.kill()
            rough.wait()


def test_a_script_that_never_reads_is_not_answered_without_end(server):
    process = psutil.Process(server.process.pid)
    deaf = server.talk("deaf", *AGAINST_A_BOT)
    watcher = server.connect("frozen", "watch", deaf.table_code())
    watcher.table_code()
    watcher.process.send_signal(signal.SIGSTOP)
    memory = process.memory_info().rss

    deaf.type("help\n1\n" * 8000)
    calm = server.talk("calm", *AGAINST_A_BOT)

    for _ in range(10):
        play_a_move(calm)
    assert process.memory_info().rss - memory < 15 * MEGABYTE


def test_markup_and_controls_in_names_and_chat_stay_text(server):
    forger = server.talk(MARKUP, "new", "marathon")
    code = forger.table_code()
    lobby = server.connect("browser")
    lobby.wait_for(code)
    reader = server.connect("reader", "watch", code)
    reader.wait_for(re.escape(MARKUP))
    forger.type("name [b]x\x1b[31m\u202e\x9b2J[/")
    reader.wait_for(re.escape("[b]x[/"))
    forger.type("bots")
    forger.wait_for(marathon.ASKED)

    forger.type("say \x1b]0;owned\x07[/] [link=x]hi")

    reader.wait_for(re.escape("[/] [link=x]hi"))
    forger.wait_for(re.escape("Chat, [b]x[/: [/] [link=x]hi\n"))
    lobby.press(DOWN, UP, ENTER)
    for client in (reader, lobby, forger):
        client.read()
        assert client.process.poll() is None
        for control in ("\x1b]0;", "owned", "\x1b[31m[", "\u202e", "\x9b"):
            assert control.encode() not in client.output


def test_a_huge_terminal_is_drawn_within_the_limit_and_a_tiny_one_gets_a_notice(server):
    player = server.connect("giant", *AGAINST_A_BOT, size=(500, 130))
    player.wait_for("Your move")
    assert all(not line[400:].strip() for line in player.text.splitlines())

    player.resize(40, 10)

    player.wait_for("80×24")


def test_each_limit_whether_set_or_fixed_gives_a_clear_refusal(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "settings.toml").write_text(
        'public_host = "games.example"\npublic_port = 22\n\n[limits]\ntables_per_player = 1\n'
        "connections = 4\nconnections_per_address = 9\n"
    )
    with Server(tmp_path, "--limit", "connections_per_address=3") as server:
        ann = server.talk("ann", "new", "tic-tac-toe")
        code = ann.table_code()
        ann.wait_for(f"ssh -t -p 22 games.example join {code}")

        assert re.search(r"\b1\b.* table", server.run("ann", "new", "tic-tac-toe").stderr)

        ann.type("say " + "a" * 201)
        ann.wait_for("at most 200 characters")
        ann.type("\n".join(f"say line {number}" for number in range(1, 13)))
        ann.wait_for("too fast")
        assert "line 8" in ann.text
        assert "line 12" not in ann.text

        # One more guess is allowed every 30 seconds, which a slow machine may reach.
        guesses = [server.run("eve", "join", f"{code}-{it}").stderr for it in range(13)]
        assert not any("Too many" in refusal for refusal in guesses[:10])
        assert any("Too many" in refusal for refusal in guesses[10:])

        for name in ("bob", "cat"):
            server.talk(name).wait_for("Lobby")
        assert "already has 3 connections" in server.run("dee").stderr
        # Elsewhere, loopback has only the one address.
        if sys.platform == "linux":
            asyncio.run(fill_the_last_place(server))


async def fill_the_last_place(server):
    def connect(address):
        return asyncssh.connect(
            *("127.0.0.1", server.port),
            local_addr=(address, 0),
            username="eve",
            client_keys=[server.key_of("eve")],
            **dict.fromkeys(("known_hosts", "config", "agent_path", "gss_host")),
        )

    async with connect("127.0.0.2") as last:
        for _ in range(4):
            await last.create_process("plain")
        with pytest.raises(asyncssh.ChannelOpenError, match="4 sessions at most"):
            await last.create_process("plain")
        with pytest.raises(asyncssh.DisconnectError, match="server is full"):
            await connect("127.0.0.3")

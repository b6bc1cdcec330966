"""Replies, editing and closing, with the real server and the real OpenSSH client."""

import subprocess
from contextlib import closing

import pytest

from tests.support.openssh import ENTER, LEFT, Server, Typist, wait_until

HOME = "\x1b[H"
REPLIES = "\x1b]11;rgb:1111/2222/3333\a\x1bP1$r0m\x1b\\\x1b[M 11\x1b[?1;2c"
TABLE = ("new", "tic-tac-toe", "--bots", "1", "--level", "random")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("input")) as server:
        yield server


def test_on_the_screen_a_reply_plays_no_move_and_chat_is_edited_at_the_cursor(server):
    ann = server.connect("ann", *TABLE)
    ann.wait_for("Your move")

    ann.press(REPLIES, "cac", LEFT, "b", REPLIES, HOME, "0", "\x05 no\x17\x7f!", ENTER)

    ann.wait_for("<ann> 0abc! ")
    assert "ann marks" not in ann.text


def test_plain_play_shows_the_line_as_it_is_edited_and_ignores_replies(server):
    bob = server.connect("bob", "plain", *TABLE, size=(30, 60))
    bob.wait_for("Choose 1 to")

    bob.press(REPLIES, "日c語", LEFT, LEFT, "b", HOME, "say 0\x04")
    bob.wait_for("(?m)^say 0bc語 *$")
    assert bob.screen.cursor.x == len("say 0")
    bob.press("\x05", "x" * 40, HOME, "\x06" * 4, "\x1b[3~1", ENTER)

    bob.wait_for(r"(?m)^say 1bc語x{21}\nx{19} *\nChat, bob: 1bc語x")


def test_a_reply_in_a_line_that_the_clients_own_terminal_gathered_is_left_out(server):
    heard = server.run("cat", *TABLE, typed=f"{REPLIES}say hi\n").stdout

    assert "Chat, cat: hi\n" in heard


@pytest.mark.slow
@pytest.mark.parametrize(("name", "lines"), [("few", "head -n 3000"), ("endless", "cat")])
def test_a_piped_client_killed_over_a_control_master_leaves_at_once(server, name, lines):
    socket = server.folder / name
    program, *options = server.ssh(name, "-T")
    ssh = [program, "-S", str(socket), *options]
    with closing(Typist([program, "-MN", *ssh[1:]])):
        wait_until(socket.exists, [], "the master's socket")
        # No line is read until the game starts, which it never does.
        with subprocess.Popen(["sh", "-c", f"yes 1 | {lines}"], stdout=subprocess.PIPE) as source:
            command = [*ssh, "new", "tic-tac-toe"]
            with subprocess.Popen(command, stdin=source.stdout, stdout=subprocess.PIPE) as client:
                assert any(b"The game starts" in line for line in client.stdout)
                client.kill()
                server.wait_for_log(f"'{name}' left")

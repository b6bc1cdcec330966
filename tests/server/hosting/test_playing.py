"""The real server process and the real OpenSSH client."""

import re
import signal

import pytest

from backline_server.terminal.display import LEAVE_SCREEN
from tests.support import marathon
from tests.support.openssh import play_a_move, play_to_the_end, wait_until


def last_words(client):
    """What the player is left looking at, once their terminal is back."""
    _, restored, words = client.output.rpartition(LEAVE_SCREEN.encode())
    assert restored
    return words.decode()


@pytest.mark.slow
def test_two_players_and_a_spectator_see_garage_rock_through_to_the_final_standings(server):
    ann = server.connect("ann", "new", "garage-rock", "--players", "2")
    code = ann.table_code()
    ann.wait_for(f"ssh -t -p {server.port} localhost join {code}")
    bob = server.connect("bob", "join", code, size=(80, 24), guest=True)
    bob.table_code()
    cat = server.connect("cat", "watch", code)

    play_to_the_end([ann, bob], [cat])

    (table,) = server.tables("ann")
    assert (table["code"], table["game"], table["status"]) == (code, "garage-rock", "finished")
    # Each of two bands takes a turn in each of twelve weeks.
    assert table["moves"] >= 24
    assert b"Your move" not in cat.output
    assert server.tables("cat") == []


def test_one_player_plays_a_bot_to_the_end(server):
    ann = server.connect("solo", "new", "tic-tac-toe", "--players", "2", "--bots", "1")

    play_to_the_end([ann])

    (table,) = server.tables("solo")
    assert table["status"] == "finished"
    assert 5 <= table["moves"] <= 9


def game_under_way(server, name):
    """A table where it is this player's move, some way into the game; and their screen."""
    table = ["garage-rock", "--players", "3", "--bots", "2", "--level", "random"]
    server.run(name, "new", *table, typed="1\n" * 8)
    (table,) = server.tables(name)
    player = server.connect(name, "join", table["code"])
    player.wait_for("Your move")
    player.read(0.2)
    return table, player


def assert_returns_to(server, name, table, before):
    back = server.connect(name, "join", table["code"])
    wait_until(lambda: back.text == before, [back], f"this screen:\n{before}\n")
    assert server.tables(name) == [table]
    play_a_move([back])
    wait_until(lambda: server.tables(name)[0]["moves"] > table["moves"], [back], "a move")


def test_a_player_returns_to_the_same_decision_while_a_dead_connection_lingers(server):
    table, dead = game_under_way(server, "lingerer")

    dead.process.send_signal(signal.SIGSTOP)

    assert_returns_to(server, "lingerer", table, dead.text)


def test_two_sessions_of_one_player_both_work(server):
    first = server.talk("twin", "new", "marathon", "--bots", "1", "--level", "random")
    second = server.talk("twin", "join", first.table_code())
    second.wait_for(marathon.ASKED)

    assert "twin throws" in marathon.play_a_move(first, 1)
    second.wait_for("twin throws")
    assert "twin draws" in marathon.play_a_move(second, 2)
    first.wait_for("twin draws")


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_stopping_server_gives_terminals_back_says_why_and_picks_up_where_it_was(own_server, how):
    server = own_server
    table, ann = game_under_way(server, "ann")
    before = ann.text
    lobby = server.connect("cat")
    lobby.wait_for("q leave")
    guest = server.connect("bob", "new", "tic-tac-toe", "--bots", "1", "--level=random", guest=True)
    guest.wait_for("Your move")
    plain = server.talk("dee")
    plain.wait_for("Lobby")

    assert server.stop(how) == 0

    for client in (ann, lobby, guest):
        assert client.exit_status() == 1
        assert "The server is stopping" in last_words(client)
    plain.wait_for("The server is stopping")
    if how == signal.SIGTERM:
        server.start()
        # The client refuses a host key other than the one it first saw.
        assert_returns_to(server, "ann", table, before)
        ticket = re.search(r"join (\S+-\S+)", last_words(guest))[1]
        play_to_the_end([server.connect("bob", "join", ticket, guest=True)])


def test_a_table_follows_the_window_and_leaving_gives_the_terminal_back(server):
    ann = server.connect(
        "sizer", "new", "garage-rock", "--bots", "1", "--level=random", size=(80, 24)
    )
    ann.wait_for("Your move")

    ann.resize(120, 36)
    ann.wait_for(r"(?m)^.{119}╮$")
    ann.press("\x03")

    assert ann.exit_status() == 0
    assert "is kept: ssh -t" in last_words(ann)


def test_plain_play_in_a_terminal_echoes_and_edits_lines_and_draws_no_screen(server):
    table = ["tic-tac-toe", "--bots", "1", "--level", "random"]
    ann = server.connect("listener", "plain", "new", *table, size=(80, 60))
    ann.wait_for("Choose 1 to")

    ann.press("say héllo!", "\x7f", "\r")
    ann.wait_for(r"(?m)^say héllo *\nChat, listener: héllo *$")
    ann.press("1\r")
    ann.wait_for("listener marks")
    ann.press("\x03")

    assert ann.exit_status() == 0
    assert "plain join" in ann.text
    assert b"\x1b" not in ann.output


def test_a_script_saved_on_windows_with_no_last_line_break_is_played_whole(server):
    table = ["marathon", "--bots", "1", "--level", "random"]

    heard = server.run("script", "new", *table, typed="\ufeff1\r\n2\r\n1").stdout

    assert re.findall(r"script (throws|draws)", heard) == ["throws", "draws", "throws"]

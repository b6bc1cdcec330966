import json
import os
import signal
import termios
import tty
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

import backline
from backline.cli import app
from backline_server.terminal.display import LEAVE_SCREEN
from tests.support import dicey
from tests.support.openssh import BACKLINE, ENTER, PATIENCE, Client, play_to_the_end

SCENARIO = """
scenario "Rich from the start" for 2 players:
    given:
        gain 70 coins
    expect coins > 72
"""


@pytest.fixture
def game(tmp_path):
    return dicey.write(tmp_path / "my games" / "dicey", dicey.files(SCENARIO))


def playing(tmp_path, *arguments):
    options = ["--data", tmp_path / "data", "--pace", "0"]
    return closing(Client([BACKLINE, "play", *arguments, *options], (80, 24)))


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["tic-tac-to"], 1, 'did you mean "tic-tac-toe"'),
        (["tic-tac-toe", "--players", "3"], 2, "for 2 players, not 3"),
        (["tic-tac-toe", "--bots", "2"], 2, "room for you and 1 more"),
        (["tic-tac-toe", "--level", "genius"], 2, "the levels are"),
        (["tic-tac-toe", "--force", "centre"], 2, "centre"),
        (["--force", "centre"], 2, "name the game"),
        (["--players", "0"], 2, "name the game"),
        (["pig", "--scenario", "x.rules"], 2, "sets its own game"),
        (["--scenario", "x.rules"], 1, "no such file"),
        (["--content", "nowhere"], 1, "no such folder"),
        (["tic-tac-toe"], 1, "needs a terminal"),
    ],
)
def test_what_cannot_be_played_is_refused_with_the_cause(arguments, status, cause):
    result = CliRunner().invoke(app, ["play", *arguments], catch_exceptions=False)

    assert (result.exit_code, cause in result.output) == (status, True), result.output


@pytest.mark.slow
def test_a_mods_folder_is_enough_to_play_against_a_thinking_bot(tmp_path, game):
    mod = dicey.write(game.parent / "dear", {"mod.toml": 'format = 1\ngame = "dicey"\n'})

    with playing(tmp_path, mod, "--force", "cat") as client:
        client.wait_for(r"(?s)Start the game.*dear +‹ yes.*Force into the deal… +Cat")
        client.press(ENTER)
        play_to_the_end([client])
        client.press("\x03")

        assert client.exit_status() == 0


def test_play_starts_where_a_scenario_ends_and_is_saved_on_leaving(tmp_path, game):
    with playing(tmp_path, "--scenario", game / "scenarios/all.rules") as client:
        client.wait_for(r"(?s)Coins: 7[3-8].*Your move")
        client.press("\x03")

        assert client.exit_status() == 0
        assert b"is saved" in client.output


def modes_of(client):
    return termios.tcgetattr(client.fileno())


def test_neither_a_reply_nor_a_broken_byte_is_a_key(tmp_path):
    with playing(tmp_path, "tic-tac-toe", "--bots", "0") as client:
        client.wait_for("Start the game")
        client.press(ENTER)
        client.wait_for("Top left")

        os.write(client.fileno(), b"\x1b]11;rgb:1111/2222/3333\a\xff\xe95")

        assert client.wait_for(r"marks (\w+)")[1] == "Centre"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGQUIT"])
def test_a_signal_gives_the_terminal_back(tmp_path, name):
    with playing(tmp_path, "tic-tac-toe") as client:
        client.wait_for("Tic-tac-toe")
        assert not modes_of(client)[tty.LFLAG] & termios.ECHO

        client.process.send_signal(signal.Signals[name])

        assert client.exit_status() == 128 + signal.Signals[name]
        assert client.output.endswith(LEAVE_SCREEN.encode())
        assert modes_of(client)[tty.LFLAG] & termios.ECHO


@pytest.mark.slow
def test_a_closed_terminal_ends_the_program_even_with_no_hangup_signal(tmp_path):
    with playing(tmp_path, "tic-tac-toe", "--bots", "1") as client:
        client.wait_for("Start the game")
        client.press(ENTER)
        client.wait_for("Top left")

        # It is not the program's controlling terminal, so no signal is sent.
        with Path(os.devnull).open() as nothing:
            os.dup2(nothing.fileno(), client.fileno())

        assert client.process.wait(PATIENCE) == 128 + signal.SIGHUP


@pytest.mark.slow
def test_a_replay_takes_its_input_and_ends_as_play_does(tmp_path):
    state = backline.load("tic-tac-toe").new(2, 1)
    for _ in range(3):
        state.play(state.moves()[0])
    (file := tmp_path / "game.json").write_text(json.dumps(state.record()))

    with closing(Client([BACKLINE, "replay", file], (80, 24))) as client:
        client.wait_for("Move 1 of 3")
        os.write(client.fileno(), b"\x1b]lq\x1b\\\xff\x1b[C")
        client.wait_for("Move 2 of 3")
        client.process.terminate()

        assert client.exit_status() == 128 + signal.SIGTERM
        assert client.output.endswith(LEAVE_SCREEN.encode())

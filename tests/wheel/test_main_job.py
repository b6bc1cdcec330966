"""The main job, through the installed command alone. .ci/wheel names it in BACKLINE_PROGRAM."""

import json
import shutil
import subprocess
from pathlib import Path

import aiohttp
import asyncssh
import pytest

from tests.support.loopback import in_event_loop
from tests.support.openssh import (
    BACKLINE,
    ENTER,
    PATIENCE,
    Client,
    Server,
    play_to_the_end,
    wait_until,
)
from tests.support.pages import Page

PIG = Path(__file__).parents[2] / "content" / "examples" / "pig"
NEW_OPTION = '[option.snout]\nabout = "Unused."\ndefault = false\n\n[option.goal]'


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), "--web", "0") as server:
        yield server
    assert "Warning" not in server.log


def output_of(command):
    """Of a command that must succeed, with no library's warning."""
    done = subprocess.run(
        [BACKLINE, *command.split()], capture_output=True, text=True, timeout=5 * PATIENCE
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Warning" not in done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("game", "seats"), [("garage-rock", 2), ("rock-and-roll", 2), ("label-legends", 3)]
)
def test_each_main_game_is_played_to_its_end_over_ssh(server, game, seats):
    table = ["--players", str(seats), "--bots", str(seats - 2), "--level", "random"]
    host = server.connect(game, "new", game, *table)
    code = host.table_code()
    guest = server.connect("sam🎸", "join", code, size=(80, 24), guest=True)

    play_to_the_end([host, guest])

    (listed,) = server.tables(game)
    assert (listed["game"], listed["status"]) == (game, "finished")
    assert listed["moves"] >= 7


@in_event_loop
async def test_a_browser_gets_the_emulator_and_a_seat(server):
    code = server.connect("host", "new", "tic-tac-toe").table_code()
    async with aiohttp.ClientSession(server.url, raise_for_status=True) as browser:
        await browser.get("/")
        assert "window.xterm={" in await (await browser.get("/emulator.js")).text()
        page = Page(await browser.ws_connect("/socket", origin=server.url.rstrip("/")))
        await page.send("hello", columns=80, rows=24, table=code)
        await page.sees(f"Table {code}")

    assert server.tables("host")[0]["status"] == "playing"


def test_forty_players_who_connect_at_once_all_get_in(server):
    players = [server.talk(f"fan{number}", "tables", "--json", guest=True) for number in range(40)]

    assert [(it.exit_status(), it.text.strip()) for it in players] == [(0, "[]")] * 40


def test_an_invited_key_gets_in_after_many_others(tmp_path):
    friends = tmp_path / "friends"
    server = Server(tmp_path, "--allowed-keys", str(friends))
    asyncssh.read_private_key(server.key_of("ann")).write_public_key(friends)
    others = [f"-oIdentityFile={server.key_of(f'other{number}')}" for number in range(20)]
    with server:
        done = subprocess.run(
            [*server.ssh("ann", "-T", *others), "tables", "--json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    assert (done.stderr, done.stdout.strip()) == ("", "[]")


def test_a_saved_edit_reaches_a_running_server(tmp_path):
    manifest = shutil.copytree(PIG, tmp_path / "games" / "hog") / "game.toml"
    with Server(tmp_path, "--content", "games") as server:
        manifest.write_text(manifest.read_text().replace("[option.goal]", NEW_OPTION))

        wait_until(lambda: "snout" in server.run("ann", "help").stdout, [], "the new option")


def test_a_game_is_played_with_no_server(tmp_path):
    arguments = ["play", "tic-tac-toe", "--bots", "1", "--data", str(tmp_path), "--pace", "0"]
    player = Client([BACKLINE, *arguments], (80, 24))
    try:
        player.wait_for("Start the game")
        player.press(ENTER)

        assert play_to_the_end([player]) >= 2
    finally:
        player.close()


def test_the_shipped_games_pass_check():
    checked = output_of("check")

    for game in ("garage-rock", "rock-and-roll", "label-legends"):
        assert f"{game}: ok" in checked


def test_the_compiled_engine_is_in_use():
    code = "import backline; assert backline.load('pig').backend.sandbox()"

    subprocess.run([Path(BACKLINE).with_name("python"), "-c", code], check=True)


def test_snapshots_are_read_and_written_alike(tmp_path):
    (kept,) = (shutil.copytree(PIG, tmp_path / "pig") / "__snapshots__").iterdir()
    shipped = kept.read_text()
    output_of("test ./pig")
    kept.unlink()

    output_of("test ./pig --snapshot-update")

    assert kept.read_text() == shipped


def test_simulate_draws_its_report():
    report = output_of("simulate garage-rock --players 3 --games 4 --bots random --seed 1")

    assert "Garage Rock" in report
    assert "█" in report


def test_toml_1_1_is_read(tmp_path):
    manifest = shutil.copytree(PIG, tmp_path / "pig") / "game.toml"
    # A \x escape, and an inline table with line breaks, a comment and a last comma.
    manifest.write_text(
        'format = 1\nname = "H\\x6fg"\nabout = "Roll."\nplayers = [2]\n'
        'option.goal = {\n  about = "To win.", # short\n  values = [20],\n  default = 20,\n}\n'
    )

    report = json.loads(output_of("simulate ./pig --games 1 --jobs 1 --json"))

    assert (report["name"], report["options"]) == ("Hog", {"goal": 20})


@pytest.mark.parametrize("command", ["", "serve", "simulate", "new mod", "admin ban"])
def test_help_is_plain_text(command):
    text = output_of(f"{command} --help")

    assert text.startswith(f"Usage: backline {command}")
    assert "\\[" not in text


def test_help_gives_defaults():
    assert "[default: 200" in " ".join(output_of("simulate --help").split())

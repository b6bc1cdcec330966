"""What `send`, `fetch`, `replay` and `simulate --from` do on the author's own machine."""

import asyncio
import json

import pytest
from typer.testing import CliRunner

from backline.cli import app
from backline_engine.protocol import Preferences
from backline_ui.presenting.replay import Replay
from backline_ui.textual.table.replay import ReplayApp
from tests.support.hall import ladder
from tests.support.uploads import mod_files
from tests.support.visiting import Player


@pytest.fixture
def backline(tmp_path, monkeypatch):
    """No ssh is on the PATH, unless a test puts one in its folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, arguments, env={"PATH": str(tmp_path)})


def record_of(moves, players=2, **more):
    state = ladder().new(players, seed=0)
    for move in moves:
        state.play(move)
    return state.record() | more


def write_mod(folder):
    folder.mkdir()
    (folder / "mod.toml").write_text(mod_files()["mod.toml"])


@pytest.mark.parametrize("command", ["send", "fetch"])
@pytest.mark.parametrize(
    ("host", "cause"), [("-oUser=x", "cannot begin with -"), ("localhost:2222", "--port 2222")]
)
def test_a_host_is_only_a_host(backline, command, host, cause):
    result = backline(command, "--", "tweak", host)

    assert result.exit_code == 2
    assert cause in result.output


def test_a_link_out_of_the_folder_is_not_sent(backline, tmp_path):
    write_mod(tmp_path / "tweak")
    assert "no ssh on the PATH" in backline("send", "tweak", "localhost").output
    (tmp_path / "private.toml").write_text("")
    (tmp_path / "tweak" / "cards.toml").symlink_to(tmp_path / "private.toml")

    assert "link to something outside" in backline("send", "tweak", "localhost").output


def test_a_server_cannot_choose_where_a_record_is_saved(backline, tmp_path):
    answer = json.dumps({"table": "../OUT", "sources": [], "labels": [], "steps": []})
    (tmp_path / "ssh").write_text(f"#!/bin/sh\necho '{answer}'\n")
    (tmp_path / "ssh").chmod(0o700)

    result = backline("fetch", "tweak", "localhost")

    assert (result.exit_code, list(tmp_path.rglob("*.json"))) == (1, [])
    assert "not a game's record" in result.output


def test_the_report_reads_the_largest_group_of_records_and_says_what_it_left_out(
    backline, tmp_path
):
    first_wins = ["leap", "leap", "step", "step"] * 3
    records = [
        record_of(first_wins, bots=[None, "easy"]),
        record_of(first_wins),
        record_of(first_wins[::-1]),
        record_of(["step"] * 6, players=1),
        record_of(["step"]),
        record_of(first_wins, resigned=[1]),
        "nonsense",
    ]
    for number, record in enumerate(records):
        (tmp_path / f"{number}.json").write_text(json.dumps(record))

    report = json.loads(backline("simulate", "--from", ".", "--json").output)

    assert [seat["win_rate"] for seat in report["seats"]] == pytest.approx([2 / 3, 1 / 3])
    assert {it["bot"]: it["mean_score"] for it in report["bots"]} == {"person": 9.6, "easy": 6}
    assert [it["message"][:23] for it in report["left_out"]] == [
        *("not played to the end", "a player resigned"),
        *("6.json: this is not a r", "played with --players 1"),
    ]
    assert "1 game, 1 player" in backline("simulate", "--from", ".", "--players", "1").output
    assert "another version" in backline("simulate", "pig", "--from", ".").output
    assert backline("simulate", "--from", ".", "--games", "5").exit_code == 2
    assert backline("simulate").exit_code == 2


def test_a_replay_shows_each_note_at_its_move():
    notes = [
        {"move": 12, "seat": 0, "text": "All done"},
        {"move": 3, "seat": 1, "text": "[b]Too\x1b slow"},
        *({"move": 2, "seat": 5, "text": "nobody's"}, {"move": "2"}, None),
    ]
    record = record_of(["step"] * 12, notes=notes, labels=["ann", "bob"])

    async def step_through():
        replay = ReplayApp(Replay(record), Preferences())
        async with replay.run_test() as pilot:
            author = Player(replay, pilot)
            await author.sees("Move 1 of 12")
            assert "Note by" not in author.screen
            await author.press("n")
            await author.sees("Move 4 of 12", "Note by bob: [b]Too slow")
            await author.press("n")
            await author.sees("Final standings", "All done")

    asyncio.run(step_through())


def test_fetch_says_why_it_cannot_save(backline, tmp_path):
    answer = json.dumps({"table": "ABCD", "sources": [], "labels": [], "steps": []})
    (tmp_path / "ssh").write_text(f"#!/bin/sh\necho '{answer}'\n")
    (tmp_path / "ssh").chmod(0o700)

    result = backline("fetch", "tweak", "localhost", "--into", "ssh")

    assert "ssh: this cannot be a folder" in result.output

import json

import pytest
from typer.testing import CliRunner

from backline.cli import app
from backline_ui.presenting.replay import Replay
from backline_ui.textual.table.replay import ReplayScreen
from tests.support.fairground import fairground
from tests.support.table_screen import SeededTable, in_a_loop, showing


def record_of(*moves):
    table = SeededTable(fairground(), rivals_move=False)
    for move in moves:
        table.play_once(move)
    return table.record()


WHOLE_GAME = ("visit:tent", "sell", "whistle", "visit:wheel", "visit:tent")


@in_a_loop
async def test_keys_step_by_move_and_by_turn_to_the_standings_and_back():
    async with showing(lambda: ReplayScreen(Replay(record_of(*WHOLE_GAME)))) as viewer:
        await viewer.press("left")
        assert "Move 1 of 5" in viewer.text
        assert "▶ Visit the Tent" in viewer.text
        assert viewer.lit == "[Tent ]"

        await viewer.press("right")
        assert "Moth visits the Tent" in viewer.text

        await viewer.press("down")
        assert "Move 4 of 5" in viewer.text

        await viewer.press("up")
        assert "Move 2 of 5" in viewer.text

        await viewer.press("end", "right")
        assert "Final standings" in viewer.text

        await viewer.press("home", "q")
        assert viewer.app.left


@in_a_loop
async def test_a_game_can_be_seen_as_each_player_saw_it():
    async with showing(lambda: ReplayScreen(Replay(record_of(*WHOLE_GAME)))) as viewer:
        assert "Bear" not in viewer.text

        await viewer.press("p")
        assert "Bear" in viewer.text

        await viewer.press("p")
        assert "Whistle" in viewer.text and "Bear" not in viewer.text


@in_a_loop
async def test_an_unfinished_record_ends_on_its_problem_whatever_its_labels():
    record = {**record_of("visit:tent"), "labels": ["a\x1b[2Jb", 7], "problem": "it got stuck"}
    async with showing(lambda: ReplayScreen(Replay(record))) as viewer:
        await viewer.press("end")

        assert "it got stuck" in viewer.text
        assert "a[2Jb visits" in viewer.text
        assert "Player 2's bag" in viewer.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"\xff\xfe\x00", "a record is a JSON file"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"format": %s}' % (b"9" * 9000), "a number in a record is at most 1,000,000,000"),
        (b" " * 20_000_001, "at most 20,000,000 bytes"),
        (b"[1]", "this is not a record"),
        ({"steps": ["fly"]}, "step 1 of the record does not fit"),
        ({"players": 9}, "2 or 3 players"),
        ({"sources": [{"name": "x", "files": {}}]}, "game does not load"),
        ({}, "needs a terminal"),
    ],
    ids=range(10),
)
def test_the_command_gives_a_one_line_cause(tmp_path, content, cause):
    file = tmp_path / "my game.json"
    if isinstance(content, dict):
        content = json.dumps({**record_of(), **content}).encode("utf-8-sig")
    if content is not None:
        file.write_bytes(content)

    result = CliRunner().invoke(app, ["replay", str(file)])

    assert result.exit_code == 1
    assert cause in result.output
    assert result.output.count("\n") == 1

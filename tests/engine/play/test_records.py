import json

import pytest

import backline
from backline import BadRecord
from tests.support import releases
from tests.support.sketches import SHUFFLED, log, played, turn
from tests.support.steps import step_lines

BODY = """
choose stake from [1, 2]
roll luck from 1..6
gain stake * luck points
say "{you} rolls {luck}"
"""


@pytest.fixture
def state():
    return played(turn(BODY, SHUFFLED), "2", "rest")


def test_a_record_holds_ids_and_outcomes_in_order(state):
    record = state.record()
    shuffle, move, roll, rest = record["steps"]

    assert json.loads(json.dumps(record)) == record
    assert (record["format"], record["players"], move, rest) == (1, 2, "2", "rest")
    assert sorted(shuffle["chance"]) == ["ant", "bee", "cat", "dog", "elk"]
    assert state.scores == [2 * int(*roll["chance"]), 0]


def test_a_replay_takes_its_outcomes_from_the_record(state):
    record = state.record()
    record["steps"][2] = {"chance": ["5"]}

    again = backline.replay(record)

    assert (again.over, again.scores, log(again, 0)) == (True, [10, 0], ["Player 1 rolls 5"])
    assert again.record() == record


def test_a_replay_of_an_unfinished_game_can_be_played_on(state):
    record = state.record()

    again = backline.replay(record | {"steps": record["steps"][:1]})

    assert played(again, "1", "rest").over


def test_a_record_carries_its_rules(tmp_path):
    for path, text in backline.load("pig").sources[0].files.items():
        (tmp_path / path).write_text(text)
    state = played(backline.load(tmp_path).new(2, 3), "throw")
    record = state.record()

    (tmp_path / "game.rules").write_text("broken")

    assert backline.replay(record).view(0) == state.view(0)


RELEASED = [
    pytest.param(release, name, lines, id=f"{release} {name}", marks=releases.marks(release))
    for release in releases.NAMES
    for name, lines in releases.saved_json(release, "steps").items()
]


@pytest.mark.parametrize(("release", "name", "lines"), RELEASED)
def test_an_old_record_replays_at_every_step_as_it_did_in_its_own_release(release, name, lines):
    assert step_lines(releases.saved_json(release, name)) == lines


def with_step(at, step):
    return lambda it: it | {"steps": [*it["steps"][:at], step, *it["steps"][at + 1 :]]}


def with_file(name, text):
    def spoil(record):
        (source,) = record["sources"]
        return record | {"sources": [source | {"files": source["files"] | {name: text}}]}

    return spoil


SPOILT = {
    "a list": (lambda it: [it], "this is not a record"),
    "nothing": (lambda it: None, "this is not a record"),
    "no steps": (lambda it: it | {"steps": None}, "this is not a record"),
    "format 0": (lambda it: it | {"format": 0}, "this is not a record"),
    "a newer format": (lambda it: it | {"format": 2}, "needs a newer Backline"),
    "too many players": (lambda it: it | {"players": 10**9}, "is for 2 or 3 players"),
    "true for players": (lambda it: it | {"players": True}, "is for 2 or 3 players"),
    "an unknown option": (lambda it: it | {"options": {"\x1b[2J": 1}}, "has no option"),
    "a huge format": (lambda it: it | {"format": 10**9000}, "at most 1,000,000,000"),
    "a huge number of players": (lambda it: it | {"players": -(10**9000)}, "at most 1,000,"),
    "a huge option": (lambda it: it | {"options": {"x": 10**9000}}, "at most 1,000,000,000"),
    "a list for an option": (lambda it: it | {"options": {"x": [10**9000]}}, "a whole number"),
    "too many moves": (lambda it: it | {"steps": ["2"] * 1_000_001}, "at most 1,000,000 moves"),
    "no sources": (lambda it: it | {"sources": []}, "this is not a record"),
    "a path for a source": (lambda it: it | {"sources": ["/etc"]}, "a name and the text"),
    "many sources": (lambda it: it | {"sources": it["sources"] * 99}, "at most 50 sources"),
    "a huge file": (with_file("big.rules", "#" * 600_000), "a file holds at most"),
    "a file that is not text": (with_file("x.rules", 7), "a name and the text"),
    "a name with a code": (with_file("\x1b[2J.rules", ""), "something that is not text"),
    "broken rules": (with_file("game.rules", "to play"), r"does not load: sketch/game.rules:1"),
    "Python for rules": (with_file("x.rules", "import os\nos.abort()"), "does not load"),
    "an illegal move": (with_step(1, "3"), 'step 2 .* "3" is not a move on offer'),
    "a number for a move": (with_step(1, 2), "step 2 .* a move is due"),
    "a move for a roll": (with_step(2, "rest"), "step 3 .* a chance outcome"),
    "a face that no die has": (with_step(2, {"chance": ["7"]}), "step 3 .* never 7"),
    "a code for a face": (with_step(2, {"chance": ["\x1b[2J"]}), "step 3 "),
    "two faces for one die": (with_step(2, {"chance": ["1", "1"]}), "step 3 "),
    "a stacked deck": (with_step(0, {"chance": ["elk"] * 5}), "step 1 .* no elk left"),
    "a missing outcome": (lambda it: it | {"steps": it["steps"][:2]}, "step 3 "),
    "a move after the end": (with_step(4, "rest"), "step 5 .* the game is over"),
}


@pytest.mark.parametrize(("spoil", "words"), SPOILT.values(), ids=SPOILT)
def test_a_bad_record_is_refused_in_plain_words(state, spoil, words):
    with pytest.raises(BadRecord, match=words) as caught:
        backline.replay(spoil(state.record()))

    assert str(caught.value).isprintable()


def test_the_names_in_a_record_are_never_opened_as_files(state, tmp_path):
    (tmp_path / "extra.rules").write_text("not rules at all")
    record = with_file(str(tmp_path / "extra.rules"), "")(state.record())
    record = with_file("../" * 9 + str(tmp_path / "made.toml"), "")(record)
    record["sources"][0] |= {"name": str(tmp_path), "folder": str(tmp_path)}

    assert backline.replay(record).scores == state.scores
    assert [path.name for path in tmp_path.iterdir()] == ["extra.rules"]

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import backline
import backline_engine
import backline_rules

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_samples_in_the_docs_run(tmp_path):
    script = "\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL))
    heavy = "{'textual', 'asyncssh', 'sqlite3', 'backline_ui', 'backline_server'}"
    heavy = f"({heavy} | {{'pyspiel', 'pettingzoo', 'gymnasium'}})"
    script += f"\nimport sys\nassert not {heavy} & set(sys.modules)"

    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=200
    )

    assert "assert" in script.partition("import sys")[0]
    assert done.returncode == 0, done.stderr


def test_the_docs_mention_every_public_name():
    assert [name for name in backline.__all__ if f"backline.{name}" not in PAGE.read_text()] == []


@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends"])
def test_a_shipped_game_plays_to_its_end_and_replays(name):
    game = backline.load(name, mods=[])
    state, bot = (
        game.new(players=game.player_counts[0], seed=7, options={}),
        backline.bot("random", seed=1),
    )
    while not state.over:
        assert state.to_act in range(game.player_counts[0])
        state.play(bot.choose(state))

    again = backline.replay(json.loads(json.dumps(state.record())))

    assert (again.scores, again.winners) == (state.scores, state.winners)
    assert {state.scores[seat] for seat in state.winners} == {max(state.scores)}
    assert json.loads(json.dumps(state.view(None))) == again.view(None)
    assert [sum(it.values()) for it in state.review().sources] == state.scores


@pytest.mark.parametrize("move", ["nowhere", "", None, 4, ["centre"], b"centre"])
def test_anything_but_a_move_on_offer_is_illegal_and_changes_nothing(move):
    state = backline.load("tic-tac-toe").new()

    with pytest.raises(backline.IllegalMove):
        state.play(move)

    assert (len(state.moves()), state.record()["steps"]) == (9, [])


def test_changing_what_a_state_returns_does_not_change_the_state():
    state = backline.load("pig").new(2, 1)
    before = json.dumps([state.moves(), state.view(0), state.record()])

    state.moves().clear()
    state.view(0)["options"].clear()
    state.record()["sources"][0]["files"].clear()

    assert json.dumps([state.moves(), state.view(0), state.record()]) == before


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda game: game.new(players=9), "is for 2, 3 or 4 players"),
        (lambda game: game.new(options={"gaol": 20}), 'did you mean "goal"'),
        (lambda game: game.new(options={"goal": 21}), "21"),
        (lambda game: game.new(seed="7"), "a seed is a whole number"),
        (lambda game: game.new().sample(0, seed=0.5), "a seed is a whole number"),
        (lambda game: game.new().view(2), "the seats are 0 to 1"),
        (lambda game: game.new().view(1.0), "the seats are 0 to 1"),
        (lambda game: game.new().sample(None), "the seats are 0 to 1"),
        (lambda game: game.new().worth(-1), "the seats are 0 to 1"),
        (lambda game: game.new().key(5), "the seats are 0 to 1"),
        (lambda game: game.new(options=["goal"]), "a dictionary of names and values"),
        (lambda game: game.new(force=[3]), 'no item is called "3"'),
        (lambda _: backline.bot("easy", seed="x"), "a seed is a whole number"),
    ],
)
def test_a_wrong_argument_is_a_value_error_that_says_what_is_allowed(call, words):
    with pytest.raises(ValueError, match=words):
        call(backline.load("pig"))


@pytest.mark.parametrize("extra", ["openspiel", "pettingzoo"])
def test_an_adapter_whose_library_is_missing_names_its_extra(extra, monkeypatch):
    for library in ("pyspiel", "pettingzoo", "gymnasium"):
        monkeypatch.setitem(sys.modules, library, None)
    for adapter in ("spiel_game", "zoo_environment"):
        monkeypatch.delitem(sys.modules, f"backline.adapters.{adapter}", raising=False)

    with pytest.raises(ImportError, match=rf"pip install 'backline\[{extra}\]'"):
        getattr(backline, extra)("pig")


def test_an_unknown_game_is_a_content_error():
    with pytest.raises(backline.ContentError, match='did you mean "garage-rock"'):
        backline.load("garage-rok")


def test_no_rule_is_ever_run_as_python():
    called = {
        node.id
        for package in (backline_rules, backline_engine)
        for path in Path(package.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Name)
    }

    assert "len" in called
    assert not called & {"eval", "exec", "compile", "__import__"}


def test_the_docs_promise_these_names_of_a_state_and_no_more():
    section = PAGE.read_text().partition("## State")[2].partition("\n## ")[0]
    cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", section))
    names = set(re.findall(r"`(\w+)", cells))

    assert names == {
        *("game", "players", "turn", "over", "to_act", "moves", "play", "view", "scores"),
        *("winners", "worth", "clone", "sample", "record", "review", "deciding", "returns"),
    }
    assert names <= set(dir(backline.State))

import json
import pickle

import pytest

import backline
from backline_engine.loading import opening_with
from backline_engine.scenarios import lesson, run_scenario, save_scenario, scenario_text
from backline_engine.scenarios.scripted_chance import ScriptedChance
from backline_rules.text import plain
from tests.support.dicey import dicey

RICH = """
    scenario "Rich" for 3 players:
        given:
            add cat to hand
            set coins to 30
        chance 2
        play "throw"
        expect coins == 1  # false, which is no reason not to play on
"""


def opened(text):
    game = dicey(text)
    return opening_with(game, game.program.scenarios[0])


def played(state, moves, seed=0):
    bot = backline.bot("random", seed)
    for _ in range(moves):
        if not state.over:
            state.play(bot.choose(state))
    return state


def test_a_game_begins_where_its_scenario_ends():
    state = opened(RICH).new(3)

    assert state.view(0)["seats"][0] == {"coins": 32, "points": 0, "hand": ["cat"]}
    assert "use:cat" in state.moves()
    assert state.steps() == []


def test_chance_is_live_after_the_scenario():
    game, wages = opened(RICH), set()
    for seed in range(20):
        state = game.new(3, seed)
        state.play("rest")
        state.play("throw")
        wages.add(state.view(1)["seats"][1]["coins"])

    assert len(wages) > 1


def test_such_a_game_replays_and_crosses_to_another_process():
    state = played(opened(RICH).new(3, seed=1), 7)

    again = backline.replay(json.loads(json.dumps(state.record())))

    assert again.view(0) == state.view(0)
    assert "Player 1 throws a 2" in plain(again.log(0)[0].text)
    assert pickle.loads(pickle.dumps(state.game)).opening.name == "Rich"


def test_the_table_must_be_the_scenarios():
    with pytest.raises(ValueError, match="its own number of players"):
        opened(RICH).new(2)


@pytest.mark.parametrize(
    ("step", "message"), [("start: gain 1 coins", "nothing left to play"), ('play "fly"', "fly")]
)
def test_a_scenario_that_cannot_be_played_on_is_refused(step, message):
    with pytest.raises(backline.ContentError, match=message):
        opened(f'scenario "It" for 2 players:\n    {step}\n    expect true')


@pytest.mark.parametrize("moves", [0, 1, 2, 9, 99])
def test_a_saved_position_passes_and_comes_back_exactly(moves):
    state = played(dicey().new(3, seed=moves, options={"rich": True}), moves)

    game = dicey(scenario_text(state, 'My "best" game'))

    assert run_scenario(game, game.program.scenarios[0]) is None
    assert lesson(game, game.program.scenarios[0])[-1].state.steps() == state.steps()


def test_a_position_reached_from_a_scenario_is_saved_with_that_scenario():
    state = played(opened(RICH.replace("== 1", "== 32")).new(3, seed=4), 5)

    again = opened(scenario_text(state, "Later")).new(3)

    assert [again.view(seat) for seat in range(3)] == [state.view(seat) for seat in range(3)]


def test_saving_never_overwrites(tmp_path):
    state = dicey().new(2)

    paths = [save_scenario(state, tmp_path) for _ in range(2)]

    assert paths == [tmp_path / "scenarios" / f"saved-{number}.rules" for number in (1, 2)]


def test_a_lesson_has_a_beat_for_each_move_with_its_teaching():
    game = dicey("""
        scenario "Guide" for 2 players:
            teach "Welcome."
            teach "You have {coins} coins."
            chance 3, 1
            play "throw", "draw"
            teach "Your rival has {players[2].coins}."
            play "rest"
            teach "That is all."
    """)

    beats = [([*map(plain, it.text)], it.move, it.yours, it.state.to_act) for it in lesson(game)]

    assert beats == [
        (["Welcome.", "You have 2 coins."], "throw", True, 0),
        ([], "draw", True, 0),
        ([], "throw", False, 1),
        (["Your rival has 3."], "rest", False, 1),
        (["That is all."], None, False, 0),
    ]


def test_the_chance_that_a_scenario_leaves_open_never_changes():
    """Records rely on it. SplitMix64 from 0 gives e220a8397b1dcdaf, 6e789e6aa1b965f4, ..."""
    chance = ScriptedChance()

    assert (
        chance.fork().shuffle(range(8), str)
        == chance.shuffle(range(8), str)
        == [7, 1, 2, 6, 5, 0, 4, 3]
    )
    assert chance.roll(range(1, 7), 4, str) == [6, 3, 2, 5]

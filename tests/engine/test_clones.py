import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import backline
from backline_engine.log import newest_first
from backline_engine.runtime.layout import LOG
from backline_rules import limits
from tests.support.sketches import SHUFFLED, log, played, sketch, turn

GAMBLE = """
choose stake from [1, 2]
for each card in [ant, bee]:
    roll luck from 1..1000
    choose n from [1, 2]
    gain stake * n * luck points
"""


def test_a_clone_made_inside_a_loop_goes_its_own_way():
    state = played(turn(GAMBLE), "2")
    before = state.view(0), state.record()

    one, two = played(state.clone(), "1", "1"), played(state.clone(), "2", "2")

    assert (state.view(0), state.record()) == before
    assert two.scores[0] == 2 * one.scores[0] > 0
    assert played(state, "1", "1").record() == one.record()


def test_a_seed_fixes_a_game_and_no_seed_does_not():
    def score(seed):
        return played(turn(GAMBLE, seed=seed), "1", "1", "1").scores[0]

    assert score(7) == score(7) != score(8)
    assert len({score(None) for _ in range(8)}) > 1


def test_a_state_and_a_sample_survive_pickling():
    state = played(turn(GAMBLE + 'say "done"', SHUFFLED), "2")

    for original in (state, state.sample(0, 1)):
        copy = pickle.loads(pickle.dumps(original))
        assert played(copy, "1", "2").view(0) == played(original, "1", "2").view(0)
    assert log(pickle.loads(pickle.dumps(state)), 0) == ["done"]


def test_a_long_game_can_be_pickled():
    state = sketch("to play:\n    while true:\n        turn of players[1]: choose n from [1]").new(
        2
    )
    played(state, *["1"] * 3000)

    assert pickle.loads(pickle.dumps(state)).record() == state.record()


def test_a_key_tells_positions_apart_but_not_the_ways_to_them():
    state = turn("repeat 2 times:\n    choose n from [1, 2]\n    gain n points\nchoose m from [1]")

    def key(*moves):
        return played(state.clone(), *moves).key(0)

    assert key("1", "2") == key("2", "1") != key("2", "2")
    assert key("2") != key("1", "1")


def test_tables_in_several_threads_share_a_game_that_is_still_being_compiled():
    sources = backline.load("rock-and-roll").sources

    def steps(game, seed):
        state, dice = game.new(3, seed), random.Random(seed)
        for _ in range(60):
            state.decision()
            state.play(dice.choice(state.moves()))
        return state.steps()

    fresh = backline.Game(sources)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(steps, [fresh] * 4, range(4)))

    assert together == [steps(backline.load("rock-and-roll"), seed) for seed in range(4)]


def test_each_clone_reads_its_own_log_though_it_starts_from_its_parent_s(monkeypatch):
    # So that the log lets go of its older half on the way.
    monkeypatch.setattr(limits, "LOG_LINES", 12)
    state, dice = backline.load("label-legends").new(3, seed=1, logged=True), random.Random(1)
    for _ in range(30):
        twins = state.clone(), state.clone()
        for state in twins:
            state.play(dice.choice(state.moves()))
            lines = [*newest_first(state.slots[LOG])][::-1]
            for seat in (None, 0):
                assert state.log(seat) == [it for it in lines if it.only_for in (None, seat)]
    assert state.public_lines > 12

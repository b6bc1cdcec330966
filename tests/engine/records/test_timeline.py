import random
import tracemalloc

import pytest

import backline
from backline_engine.records.timeline import Timeline
from tests.support.sketches import log, played, sketch

ENDLESS = """
{declared}
to play:
    while true:
        turn of players[1]:
            choose one:
                go "Go":
                    gain 1 points
                    {then}
"""


def endless(moves, declared="", then="gain 0 points"):
    state = sketch(ENDLESS.format(declared=declared, then=then)).new(2)
    return state.record() | {"steps": ["go"] * moves}


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("game", ["pig", "label-legends"])
def test_any_position_in_any_order_is_the_one_that_was_played(game):
    state, bot = backline.load(game).new(seed=1, logged=True), backline.bot("random", seed=1)
    seen = [(state.view(0), log(state, 0))]
    while not state.over:
        state.play(bot.choose(state))
        seen.append((state.view(0), log(state, 0)))
    timeline = Timeline(state.record())
    in_order = list(range(len(seen)))

    for moves in [*in_order, *random.Random(1).sample(in_order, len(in_order))]:
        position = timeline.after(moves)
        assert (position.view(0), log(position, 0)) == seen[moves]


def test_a_record_with_no_moves_has_one_position():
    timeline = Timeline(endless(0))

    assert (timeline.turn_starts, timeline.after(0).moves()) == ([0], ["go"])
    assert played(timeline.after(0).clone(), "go").scores == [1, 0]


def test_a_long_game_of_many_values_takes_little_memory():
    spots = ", ".join(f"s{n}" for n in range(800))
    values = "".join(f"    v{n}: number\n" for n in range(60))
    record = endless(2_000, f"kind spot is {spots}\neach spot has:\n{values}")

    # Every position would be 2,000 x 48,000 x 8 bytes, or 768 MB.
    assert peak_bytes(lambda: Timeline(record)) < 30_000_000


def test_a_position_keeps_only_the_end_of_a_huge_log():
    said = f'repeat 100 times: say "{"x" * 1000} {{points}}"'
    timeline = Timeline(endless(300, then=said))

    for moves in (300, 155, 156):
        lines = log(timeline.after(moves), 0)
        assert 500 < len(lines) < 2_000
        assert lines[-1].endswith(f"x {moves}") and lines[-101].endswith(f"x {moves - 1}")

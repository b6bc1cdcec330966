"""What happens at the edges of the sandbox."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

import backline
from backline_engine.wasm import abi, runtime
from backline_engine.wasm.errors import SlowEngineWarning, TooLarge, Trapped
from tests.support.sketches import sketch, turn

PLAY = "to play:\n    turn of players[1]:\n        choose n from 1..2\n"


def test_threads_share_a_game():
    game = sketch(PLAY + "        roll luck from 1..3\n        gain luck - n points\n")

    with ThreadPoolExecutor(4) as threads:
        batches = list(threads.map(lambda _: game.playouts(2_000, seed=1), range(8)))

    assert batches == [game.playouts(2_000, seed=1)] * 8


def test_a_system_that_refuses_the_memory_gets_the_slower_engine(monkeypatch):
    monkeypatch.setattr(abi, "MEMORY_BYTES", 1 << 20)
    game = sketch(PLAY + "        gain 3 points\n")

    with pytest.warns(SlowEngineWarning, match="could not be started") as warnings:
        assert game.playouts(3).returns == [[1, 0]] * 3
    assert len(warnings) == 1


def test_a_sandbox_that_is_stopped_gives_way_to_the_slower_engine(monkeypatch):
    def stopped(*_):
        raise Trapped("wasm trap: interrupt")

    monkeypatch.setattr(runtime.Instance, "call", stopped)

    with pytest.warns(SlowEngineWarning, match=r"were stopped \(wasm trap: interrupt\)"):
        assert sketch(PLAY + "        gain 4 points\n").playouts(1) == (1, [[1, 0]])


def test_rules_that_are_too_large_to_compile_are_still_played():
    limit = f"sum([{', '.join(['points * coins'] * 300)}])"
    game = sketch(
        PLAY
        + "        gain 1 fame\n" * 9
        + f"each player has:\n    fame: number from 0 to 9 + {limit}"
    )

    with pytest.warns(SlowEngineWarning, match="too large to compile"):
        assert game.playouts(2).moves == 2


def test_rules_that_fill_the_memory_are_played_on_the_closures():
    rules = (
        "the table has:\n    heaps: pile of card per 1..2000\n    more: pile of card per 1..2000\n"
    )
    filling = "        set heaps to [ant] * 2000\n        set more to heaps[1]\n"
    waste = "        repeat 30 times:\n            let spare = row + [ant] * 2000\n"
    game = sketch(PLAY + filling + waste + "        choose m from 1..2\n" + rules)
    (state := game.new()).play("1")

    assert game.playouts(2).moves == 4
    with pytest.raises(TooLarge):
        game.backend.sandbox().place(state.slots)


def test_reading_a_spoilt_position_fails_cleanly():
    state, random, refused = backline.load("liars-dice").new(seed=1), Random(1), 0
    sandbox = state.game.backend.sandbox()
    words = (sandbox.rules.emitted.slots.frames - abi.STATE_AT) // 4 + 3
    spoilers = [-1, 0, 5, abi.NOTHING, abi.VEIL, abi.HIDDEN - 1, abi.GAME_AT, abi.RUN_AT + 8]

    for at in range(words):
        sandbox.place(state.slots)
        sandbox.write(abi.STATE_AT + 4 * at, [random.choice(spoilers)])
        try:
            sandbox.slots()
        except (Trapped, TooLarge):
            refused += 1
    assert refused > 3


@pytest.mark.parametrize(
    "line",
    [
        "gain 1 marks[coins * 100000]",
        "gain 1 marks[0 - coins]",
        "gain 1 picked.uses",
        "gain 1 first(every p in players where p.coins > 5).coins",
        "set points to [1, 2][coins * 100000]",
        "move entry(0 - coins) from row to deck",
    ],
)
def test_rules_cannot_reach_outside_their_places(line):
    rules = "the table has:\n    marks: number per 1..3\neach card has:\n    uses: number"
    state = turn(f"choose n from [1]\n{line}", rules)
    sandbox = state.game.backend.sandbox()
    sandbox.place(state.slots)
    before = sandbox.read(abi.SLOTS_AT, sandbox.rules.emitted.game.first_local)
    sandbox.call("list_as_steps")

    sandbox.call("play_step", abi.STEPS_AT)

    assert sandbox.register("fault") == abi.BROKEN
    assert sandbox.read(abi.SLOTS_AT, abi.SLOTS_AT + 4 * len(before)) == before

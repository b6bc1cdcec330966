"""Random playouts through the public names, beside OpenSpiel's hand-written tic-tac-toe."""

import random
import statistics
import time

import pytest

import backline
from tests.benchmarks.baselines import hold, sized

pyspiel = pytest.importorskip("pyspiel")
pytest.importorskip("open_spiel.python.games.tic_tac_toe")

ROUNDS = sized(15, quick=1)
SECONDS = sized(0.3, quick=0.05)
WARMING_SECONDS = sized(2, quick=0.05)


def ours(name, players):
    game, dice = backline.load(name), random.Random(1)

    def playout():
        # No game is played twice, so nothing remembered from one gives away the next.
        state, moves = game.new(players=players, seed=dice.getrandbits(60)), 0
        while not state.over:
            state.play(dice.choice(state.moves()))
            moves += 1
        return moves

    return playout


def theirs(name):
    game, dice = pyspiel.load_game(name), random.Random(1)

    def playout():
        state, moves = game.new_initial_state(), 0
        while not state.is_terminal():
            state.apply_action(dice.choice(state.legal_actions()))
            moves += 1
        return moves

    return playout


def rate(work, seconds=SECONDS):
    """How many things `work` does in a second of this process's time."""
    began, done = time.process_time(), 0
    while (taken := time.process_time() - began) < seconds:
        done += work()
    return done / taken


@pytest.mark.parametrize(
    ("name", "players"),
    [("tic-tac-toe", 2), ("garage-rock", 4), ("rock-and-roll", 3), ("label-legends", 4)],
)
def test_moves_a_second(name, players):
    playout, yardstick = ours(name, players), theirs("python_tic_tac_toe")
    first = rate(playout, 1)
    rate(playout, WARMING_SECONDS)
    # Taking turns puts both under the same load.
    rounds = [(rate(playout), rate(yardstick)) for _ in range(ROUNDS)]
    own, other = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(a / b for a, b in rounds)

    print(
        f"\n{name}: {own:,.0f} moves/s ({first:,.0f} in the first second); python_tic_tac_toe"
        f" {other:,.0f}; C++ {rate(theirs('tic_tac_toe')):,.0f}"
    )
    hold(f"{name}: times OpenSpiel's rate", ratio)


def test_the_cost_of_a_clone_a_sample_and_a_view():
    game, dice = backline.load("garage-rock"), random.Random(1)
    state, positions = game.new(players=4, seed=1), []
    while not state.over:
        positions.append(state.clone())
        state.play(dice.choice(state.moves()))

    def microseconds(action):
        return 1e6 / rate(lambda: len([action() for _ in range(50)]))

    playout, middle = ours("garage-rock", 4), positions[len(positions) // 2]
    rate(playout, WARMING_SECONDS)
    move = 1e6 / rate(playout, WARMING_SECONDS)
    clones = [microseconds(it.clone) for it in (positions[0], middle, positions[-1])]
    sample = microseconds(lambda: middle.sample(0, 1))
    view = microseconds(lambda: middle.view(0))

    print(
        f"\nGarage Rock, in microseconds: a move {move:.0f}; a clone at the start, middle and end"
        f" {', '.join(f'{it:.1f}' for it in clones)}; a sample {sample:.0f}; a view {view:.0f}"
    )
    hold("a clone, in moves", max(clones) / move)
    hold("a late clone, in early ones", clones[-1] / clones[0])
    hold("a sample, in moves", sample / move)
    hold("a view, in moves", view / move)

"""Whether pressing on is a real dilemma in Rock & Roll, and how long a game lasts.

The figures in docs/measurements.md come from here.
"""

from collections import Counter
from functools import cache

import pytest

import backline
from tests.benchmarks.baselines import hold, sized
from tests.support.press_your_luck import Reckless, Solver, Timid

GAMES = sized(100, quick=1)
# Assumed, not timed with people. A roll includes watching it land.
SECONDS = {"decisions": 10, "rolls": 3}


@cache
def game():
    return backline.load("rock-and-roll")


def play(players, seed):
    """The winners of one game, and a count of what happened in it."""
    state = game().new(players=len(players), seed=seed)
    tally, risky, cautious = Counter(), set(), set()
    while not state.over:
        moves = state.moves()
        move = players[state.to_act].choose(state)
        tally["decisions"] += len(moves) > 1
        # Matching dice lock by force, so the next note is never kept back: any roll can fail.
        if move in ("again", "keep", "pick"):
            risky.add(state.turn)
        elif move == "bow" and "again" in moves:
            cautious.add(state.turn)
        state.play(move)
    log = ["".join(span.text for span in line.text) for line in state.log(None)]
    tally.update(
        turns=state.turn,
        risky=len(risky),
        stopped=len(cautious),
        rolls=sum(" rolls " in line for line in log),
        failed=sum("booed off" in line for line in log),
        finished=sum("plays all of" in line for line in log),
        stolen=sum("outperforms" in line for line in log),
        emptied=state.view(None)["table"]["crowd"] == 0,
    )
    return state.winners, tally


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_how_often_good_play_takes_a_risk_and_how_long_it_lasts(count):
    total = sum((play([Solver()] * count, seed)[1] for seed in range(GAMES)), Counter())

    turns = total["turns"]
    minutes = sum(total[what] * seconds for what, seconds in SECONDS.items()) / 60 / GAMES
    shares = ("risky", "stopped", "failed", "finished", "stolen")
    print(
        f"\n{count} players: {minutes:.0f} minutes,",
        *(f"{total[what] / GAMES:.0f} {what}," for what in ("turns", "decisions", "rolls")),
        *(f"{what} {total[what] / turns:.0%}" for what in shares),
        f"crowd emptied in {total['emptied']} of {GAMES}",
    )
    hold("rock-and-roll: turns with a risky reroll", total["risky"] / turns)
    hold("rock-and-roll: minutes", minutes)
    hold("rock-and-roll: games that leave a crowd", (GAMES - total["emptied"]) / GAMES)


@pytest.mark.parametrize("rival", [Timid, Reckless])
def test_neither_always_stopping_nor_always_rolling_is_as_good(rival):
    games, wins = 2 * GAMES, 0
    for seed in range(games):
        seat = seed % 2
        winners, _ = play([Solver(), rival()][:: -1 if seat else 1], seed)
        wins += (seat in winners) / len(winners)

    print(
        f"\nthe solver beats {rival.__name__.lower()} play in {wins / games:.0%} of {games} games"
    )
    hold(f"rock-and-roll: wins against {rival.__name__}", wins / games)

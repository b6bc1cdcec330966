"""How well the bots play and how long they think. docs/measurements.md has the figures.

BENCH_GAMES sets the length of a match, and BENCH_JOBS its processes (every core unless set).
"""

import math
import os
import random
import time
from collections import Counter
from functools import cache, partial
from statistics import fmean, stdev
from typing import NamedTuple

import pytest

import backline
from backline_engine.lab.batches import batches, on_cores
from backline_engine.lab.statistics import critical_for_mean, wilson
from backline_engine.processes import core_count
from tests.benchmarks.baselines import hold, sized
from tests.support import unseen_games

JOBS = int(os.environ.get("BENCH_JOBS", core_count()))
BELOW = {"easy": "random", "medium": "easy", "hard": "medium"}
GAMES = {it: sized(120 if it == "hard" else 600, quick=2) for it in ("random", *BELOW)}
OTHER_GAMES = {
    **{"sowing": 2, "columns": 2, "runs": 3, "sets": 3, "partners": 4},
    **{"connect-four": 2, "goofspiel": 2, "liars-dice": 2, "spades": 4},
}
OPTIONS = {"spades": {"length": "one_hand"}}
TIME_CAP = sized(None, quick=0.002)
GOAL = 100


@cache
def pig_odds():
    """By value iteration, the chance to win from (own score, rival's score, points at stake).

    Banking only raises the sum of the scores, so each pair of scores is solved after all higher.
    """
    odds = {}
    for total in range(2 * GOAL - 2, -1, -1):
        for own in range(max(0, total - GOAL + 1), total // 2 + 1):
            pair = ((own, total - own), (total - own, own))
            for scores in pair:
                odds[scores] = [0.5] * (GOAL - scores[0]) + [1.0] * 6
            change = 1
            while change > 1e-9:
                before = odds[pair[0]][0]
                for scores in pair:
                    row = odds[scores]
                    for stake in reversed(range(GOAL - scores[0])):
                        row[stake] = max(pig_choices(odds, *scores, stake))
                change = abs(odds[pair[0]][0] - before)
    return odds


def pig_choices(odds, own, rival, stake):
    """The chance to win by rolling, and by holding."""
    roll = (1 - odds[rival, own][0] + sum(odds[own, rival][stake + 2 : stake + 7])) / 6
    return roll, 1 - odds[rival, own + stake][0]


def pig_chances(state):
    """For each move on offer, the chance to win with best play after it."""
    if state.moves() == ["hold"]:
        return {"hold": 1.0}
    seat, scores, banked = state.to_act, state.scores, state.clone()
    banked.play("hold")
    stake = banked.scores[seat] - scores[seat]
    chances = pig_choices(pig_odds(), scores[seat], scores[1 - seat], stake)
    return dict(zip(("throw", "hold"), chances, strict=True))


class OptimalPig:
    def choose(self, state):
        chances = pig_chances(state)
        return max(chances, key=chances.get)


class Result(NamedTuple):
    share: float
    lead: float
    """In points, over the mean of the rivals. With none, it is the score."""
    thinking: list
    given_away: float
    """At pig, how much of its chance to win the bot's moves cost it."""


@cache
def load(name):
    game = unseen_games.GAMES[name]() if name in unseen_games.GAMES else backline.load(name)
    game.backend.sandbox()
    return game


def play(name, players, level, rivals, numbers):
    """The bot's whole side is of its level. Each deal is played from every seat."""
    results = {}
    for number in numbers:
        dice, seat, thinking, given_away = random.Random(number), number % players, [], 0
        state = load(name).new(players, number // players, OPTIONS.get(name, {}))
        side = [it == state.sides[seat] for it in state.sides]
        bots = [
            OptimalPig()
            if it == "optimal"
            else backline.bot(it, dice.getrandbits(64), time_cap=TIME_CAP)
            for it in (level if is_own else rivals for is_own in side)
        ]
        while not state.over:
            is_timed = side[state.to_act] and len(state.moves()) > 1
            began = time.process_time()
            move = bots[state.to_act].choose(state)
            if is_timed:
                thinking.append(time.process_time() - began)
            if is_timed and rivals == "optimal":
                chances = pig_chances(state)
                given_away += max(chances.values()) - chances[move]
            state.play(move)
        others = [score for score, is_own in zip(state.scores, side, strict=True) if not is_own]
        lead = state.scores[seat] - fmean(others or [0])
        results[number] = Result(state.returns[seat], lead, thinking, given_away)
    return results


def play_match(name, players, level, rivals):
    games = math.ceil(int(os.environ.get("BENCH_GAMES", GAMES[level])) / players) * players
    with on_cores(JOBS) as workers:
        played = batches(partial(play, name, players, level, rivals), games, workers)
        results = [it for _, batch in played for it in batch.values()]
    times = [1000 * seconds for it in results for seconds in it.thinking]
    lead, reach = mean_and_reach([it.lead for it in results])
    print(
        f"\n{name} for {players}, {level} against {rivals}: {len(results)} games;"
        f" lead {lead:+.1f} ± {reach:.1f}; thinks {fmean(times):.1f} ms, at most {max(times):.0f}"
    )
    return results, times


def mean_and_reach(values):
    return fmean(values), critical_for_mean(len(values)) * stdev(values) / len(values) ** 0.5


def hold_thinking(level, times):
    hold(f"{level}: mean thought, ms", fmean(times))
    hold("bots: longest thought, ms", max(times))


def against_the_level_below(name, players, level):
    """The top of the interval of its win rate."""
    results, times = play_match(name, players, level, BELOW[level])
    wins = sum(it.share for it in results)
    low, high = wilson(wins, len(results))
    print(f"  wins {wins / len(results):.1%} ({low:.1%} to {high:.1%})")
    return high, times


@pytest.mark.parametrize("level", BELOW)
@pytest.mark.parametrize(
    ("name", "players"), [("garage-rock", 4), ("rock-and-roll", 3), ("label-legends", 4)]
)
def test_each_level_beats_a_table_of_the_one_below(name, players, level):
    high, times = against_the_level_below(name, players, level)
    hold("a level in a main game: top of the interval, in even shares", high * players)
    hold_thinking(level, times)


@pytest.mark.parametrize("level", BELOW)
@pytest.mark.parametrize(("name", "players"), OTHER_GAMES.items())
def test_more_time_gives_more_strength(name, players, level):
    high, _ = against_the_level_below(name, players, level)
    sides = len(set(load(name).new(players).sides))
    hold("a level in another game: top of the interval, in even shares", high * sides)


@pytest.mark.parametrize("level", BELOW)
def test_more_time_raises_a_common_score(level):
    own, below = (
        mean_and_reach([it.lead for it in play_match("fireworks", 2, who, who)[0]])
        for who in (level, BELOW[level])
    )
    gain = own[0] - below[0] + math.hypot(own[1], below[1])
    hold("a level's gain in a common score: top of the interval", gain)


def test_hard_is_near_the_best_possible_at_pig():
    """An even chance, less what was given away, is the win rate with the dice taken out."""
    results, times = play_match("pig", 2, "hard", "optimal")
    rate, reach = mean_and_reach([0.5 - it.given_away for it in results])
    print(f"  wins {rate:.1%} ({rate - reach:.1%} to {rate + reach:.1%}), from its mistakes")
    hold("pig, hard against the best possible: top of the interval", rate + reach)
    hold_thinking("hard", times)


def test_the_optimal_pig_policy_is_the_published_one():
    # The well-known result: between two optimal players, the first wins 53.06% of games.
    assert pig_odds()[0, 0][0] == pytest.approx(0.5306, abs=1e-4)


def test_hard_never_loses_at_tic_tac_toe():
    """Against every sequence of moves that a rival could make, from both seats."""
    results = Counter()

    def explore(state, seat, bot):
        if state.over:
            results["lost" if seat not in state.winners else "won or drew"] += 1
            return
        for move in [bot.choose(state)] if state.to_act == seat else state.moves():
            after = state.clone()
            after.play(move)
            explore(after, seat, bot)

    for seed in range(sized(5, quick=1)):
        for seat in range(2):
            explore(backline.load("tic-tac-toe").new(2, 0), seat, backline.bot("hard", seed))

    print(f"\ntic-tac-toe, hard against every line of play: {dict(results)}")
    assert not results["lost"]

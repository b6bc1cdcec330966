"""How well the bots play and how long they think. docs/measurements.md has the figures.

Each match lasts BENCH_MINUTES (15 unless set) on BENCH_JOBS processes (every core unless set).
"""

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
from tests.benchmarks.baselines import MATCHES, hold, match_name, sized

MINUTES = float(os.environ.get("BENCH_MINUTES", sized(15, quick=0)))
JOBS = int(os.environ.get("BENCH_JOBS", core_count()))
MOST_GAMES = sized(4_000, quick=4)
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
    """In points, over the mean of the others."""
    thinking: list
    given_away: float
    """At pig, how much of its chance to win the bot's moves cost it."""


def play(name, players, level, rivals, numbers):
    game, results = backline.load(name), {}
    for number in numbers:
        dice, seat, thinking, given_away = random.Random(number), number % players, [], 0
        state = game.new(players, dice.getrandbits(64))
        bots = [
            OptimalPig()
            if it == "optimal"
            else backline.bot(it, dice.getrandbits(64), time_cap=TIME_CAP)
            for it in (level if at == seat else rivals for at in range(players))
        ]
        while not state.over:
            is_timed = state.to_act == seat and len(state.moves()) > 1
            began = time.process_time()
            move = bots[state.to_act].choose(state)
            if is_timed:
                thinking.append(time.process_time() - began)
            if is_timed and rivals == "optimal":
                chances = pig_chances(state)
                given_away += max(chances.values()) - chances[move]
            state.play(move)
        lead = (state.scores[seat] - fmean(state.scores)) * players / (players - 1)
        share = (seat in state.winners) / len(state.winners)
        results[number] = Result(share, lead, thinking, given_away)
    return results


def play_for_a_while(name, players, level, rivals):
    deadline, results = time.monotonic() + 60 * MINUTES, {}
    with on_cores(JOBS) as workers:
        for _, batch in batches(partial(play, name, players, level, rivals), MOST_GAMES, workers):
            results |= batch
            if time.monotonic() > deadline and all(it in results for it in range(players)):
                break
    # Whole rotations only, with no game skipped for having been slow.
    games = next(it for it in range(MOST_GAMES + 1) if it not in results) // players * players
    return [results[number] for number in range(games)]


def mean_and_reach(values):
    return fmean(values), critical_for_mean(len(values)) * stdev(values) / len(values) ** 0.5


@pytest.mark.parametrize(("name", "players", "level", "rivals"), MATCHES)
def test_a_level_is_as_strong_and_as_quick_as_its_baseline(name, players, level, rivals):
    """One bot against a table of others, taking each seat in turn."""
    results = play_for_a_while(name, players, level, rivals)
    rate = fmean(it.share for it in results)
    low, high = wilson(rate * len(results), len(results))
    lead, reach = mean_and_reach([it.lead for it in results])
    times = [1000 * seconds for it in results for seconds in it.thinking]
    print(
        f"\n{name}, {players} players, {level} against {rivals}: {rate:.1%}"
        f" ({low:.1%} to {high:.1%}) of {len(results)} games; lead {lead:+.1f} ± {reach:.1f};"
        f" thinks {fmean(times):.1f} ms a decision, at most {max(times):.0f} ms"
    )
    if rivals == "optimal":
        # An even chance, less what was given away, is the same win rate with the dice taken out.
        rate, reach = mean_and_reach([0.5 - it.given_away for it in results])
        low, high = rate - reach, rate + reach
        print(f"  from its mistakes: {rate:.1%} ({low:.1%} to {high:.1%})")
    match = match_name(name, players, level, rivals)
    hold(f"{match}: top of the interval", high)
    hold(f"{match}: mean thought, ms", fmean(times))
    hold("bots: longest thought, ms", max(times))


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

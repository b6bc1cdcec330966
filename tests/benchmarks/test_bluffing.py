"""What a best response takes from `hard`, and what bots gain from the past.

docs/measurements.md has the figures.
"""

import random
import time
from collections import Counter
from statistics import fmean, stdev

import pytest

import backline
from backline_engine.lab.statistics import critical_for_mean
from tests.benchmarks.baselines import hold, sized
from tests.support import secretive_games
from tests.support.bluffing import solved_odds
from tests.support.drafting import game_of

LEDUC = """
each player has:
    hand: group of number, seen by owner
    shown: number
    stake: number, starting at 1
    winnings: number
the table has:
    deck: pile of number, seen by nobody
    board: pile of number
    raises: number
define rival = next(you)
define strength = shown + (10 if shown in board else 0)
to play:
    add [1, 1, 2, 2, 3, 3] to deck
    shuffle deck
    for each p in players:
        deal 1 from deck to p.hand
    betting(2)
    deal 1 from deck to board
    betting(4)
    for each p in players:
        set p.shown to first(p.hand)
    for each p in players where p.strength < p.rival.strength:
        as p: give_up
to betting(size: number):
    clear raises
    while true:
        for each p in players:
            turn of p:
                choose one:
                    fold "Fold" if stake < rival.stake:
                        give_up
                    call "Check or call":
                        set stake to rival.stake
                        say "{you} calls"
                        if raises > 0 or you is last(players): stop
                    raise "Raise" if raises < 2:
                        gain 1 raises
                        set stake to rival.stake + size
                        say "{you} raises"
to give_up:
    lose stake winnings
    gain stake rival.winnings
    end the game
rank players by winnings
"""


def spiel_states(state):
    """One of OpenSpiel's states for each thing that a player can know."""
    found, waiting = {}, [state]
    while waiting:
        state = waiting.pop()
        if state.is_player_node():
            found[state.information_state_string()] = state
        waiting += map(state.child, state.legal_actions())
    return found


def ours_at(game, theirs, cards, actions):
    """Our game where OpenSpiel's is. `actions` gives the numbers of our moves."""
    history = theirs.full_history()
    dealt = [it.action for it in history if it.player < 0]
    deck = [cards[it] for it in (*dealt, *(it for it in range(len(cards)) if it not in dealt))]
    state = game.resume(2, {}, [{"chance": deck}])
    for action in (it.action for it in history if it.player >= 0):
        state.play(next(it for it in state.moves() if actions[it] == action))
    return state


def exploitability(spiel, odds, actions):
    from open_spiel.python import policy
    from open_spiel.python.algorithms import exploitability

    table = policy.TabularPolicy(spiel)
    for known, weights in odds.items():
        row = table.policy_for_key(known)
        row[:] = 0
        for move, weight in weights.items():
            row[actions[move]] = weight / sum(weights.values())
    return exploitability.exploitability(spiel, table)


def test_kuhn_poker():
    """The bot is only asked for moves, so the figure includes the noise of counting them."""
    spiel = pytest.importorskip("pyspiel").load_game("kuhn_poker")
    game, actions = backline.load("kuhn-poker"), {"check": 0, "fold": 0, "bet": 1, "call": 1}
    tries, dice, counts, longest = sized(2_000, quick=20), random.Random(1), {}, 0
    game.backend.sandbox()
    for known, theirs in spiel_states(spiel.new_initial_state()).items():
        state, bot = (
            ours_at(game, theirs, ["jack", "queen", "king"], actions),
            backline.bot("hard", dice.getrandbits(64)),
        )
        counts[known] = Counter()
        for _ in range(tries):
            began = time.process_time()
            counts[known][bot.choose(state)] += 1
            longest = max(longest, time.process_time() - began)

    def drawn_again():
        return {
            known: Counter(dice.choices(list(it), list(it.values()), k=tries))
            for known, it in counts.items()
        }

    again = sorted(exploitability(spiel, drawn_again(), actions) for _ in range(200))
    print(
        f"\nkuhn-poker: {exploitability(spiel, counts, actions):.4f} a hand"
        f" ({again[5]:.4f} to {again[-6]:.4f}); thinks at most {1000 * longest:.0f} ms"
    )
    hold("kuhn-poker: exploitability, top of the interval", again[-6])
    hold("bluffing: longest thought, ms", 1000 * longest)


def test_leduc_poker():
    """It has too many situations to count moves in, so this reads the odds that the bot uses."""
    spiel = pytest.importorskip("pyspiel").load_game("leduc_poker")
    game, actions = game_of(LEDUC), {"fold": 0, "call": 1, "raise": 2}
    game.backend.sandbox()
    began = time.process_time()
    backline.bot("hard", 0).choose(game.new(2, 0))
    hold("bluffing: longest thought, ms", 1000 * (time.process_time() - began))
    odds = {
        known: solved_odds(ours_at(game, theirs, list("112233"), actions))
        for known, theirs in spiel_states(spiel.new_initial_state()).items()
    }
    hold("leduc poker: exploitability", exploitability(spiel, odds, actions))


def scores_with_past_for(seats, game, players, options, seed):
    """Between `medium` bots. The other seats' are given a sample that has no past."""
    state, dice = game.new(players, seed, options), random.Random(seed)
    while not state.over:
        seat, bot = state.to_act, backline.bot("medium", dice.getrandbits(64))
        forgetful = state.dealt_afresh(seat, dice.getrandbits(64))
        state.play(bot.choose(state if seat in seats else forgetful))
    return state.scores


@pytest.mark.parametrize(("name", "deals"), [("spades", 300), ("tricks", 600), ("fireworks", 100)])
def test_what_the_past_is_worth(name, deals):
    """Each deal is played with the past and without it, in the same seats."""
    game, players, options, seats = {
        "spades": lambda: (backline.load("spades"), 4, {"length": "one_hand"}, {0, 2}),
        "tricks": lambda: (secretive_games.tricks("abcd", ranks=5, each=6), 3, {}, {0}),
        "fireworks": lambda: (secretive_games.fireworks(), 2, {}, {0, 1}),
    }[name]()
    pairs = [
        [scores_with_past_for(it, game, players, options, seed)[0] for it in (seats, ())]
        for seed in range(sized(deals, quick=2))
    ]
    gains = [informed - forgetful for informed, forgetful in pairs]
    reach = critical_for_mean(len(gains)) * stdev(gains) / len(gains) ** 0.5
    print(
        f"\n{name}: {fmean(gains):+.2f} ± {reach:.2f} points, from"
        f" {fmean(it[1] for it in pairs):.2f} without the past, over {len(gains)} deals"
    )
    hold("points gained from the past, top of the interval", fmean(gains) + reach)

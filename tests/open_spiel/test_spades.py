"""Plays Spades in step with OpenSpiel's. We shuffle, and it is told.

Its game is one hand, so each hand of ours is a game of its own. It never breaks spades, which is
our option `spades_last`.
"""

from itertools import count, product
from random import Random

import pytest

import backline

pyspiel = pytest.importorskip("pyspiel", reason="run: make test-openspiel")

RANKS = "two three four five six seven eight nine ten jack queen king ace"
SUITS = "clubs diamonds hearts spades"
CARDS = [f"{rank}_of_{suit}" for suit, rank in product(SUITS.split(), RANKS.split())]
BIDS = [str(bid) for bid in range(14)]
# In the order of OpenSpiel's numbers for them.
MOVES = CARDS + BIDS


def play_a_hand(ours, opener, bags, random, spades_last):
    """What OpenSpiel gives each side. The opener is its first player."""
    other = pyspiel.load_game("spades").new_initial_state()
    # It reads a side's bags from the last digit of its score.
    other.set_current_scores([bags[opener % 2], bags[1 - opener % 2]])
    deck = ours.steps()[-1]["chance"]
    for card, player in product(range(13), range(4)):
        other.apply_action(MOVES.index(deck[(opener + player) % 4 * 13 + card]))

    played = []
    while not other.is_terminal():
        seat = (opener + other.current_player()) % 4
        assert ours.deciding == [seat]
        legal = [MOVES[it] for it in other.legal_actions()]
        if not spades_last and len(played) % 4 == 0 and any("spades" in it for it in played):
            assert ours.moves() == [
                it for it in CARDS if it in deck[seat * 13 :][:13] and it not in played
            ]
        else:
            assert sorted(ours.moves()) == sorted(legal)
        # Mostly low bids, so that contracts are made and bags pile up.
        move = random.choice(legal[:5] if legal[0] in BIDS and random.random() < 0.9 else legal)
        played += [move] if move in CARDS else []
        ours.play(move)
        other.apply_action(MOVES.index(move))
    return [int(other.returns()[(side - opener) % 2]) for side in range(2)]


@pytest.mark.parametrize(
    ("length", "spades_last", "games"),
    [("one_hand", True, 200), ("one_hand", False, 50), ("to_250", True, 20), ("to_500", True, 20)],
)
def test_both_offer_the_same_moves_and_give_the_same_scores(length, spades_last, games):
    game, options = backline.load("spades"), {"length": length, "spades_last": spades_last}
    for seed in range(games):
        ours, random = game.new(4, seed, options), Random(seed)
        scores = [0, 0]
        for hand in count():
            bags = [score % 10 for score in scores]
            gains = play_a_hand(ours, hand % 4, bags, random, spades_last)
            scores = [score + gain for score, gain in zip(scores, gains, strict=True)]
            assert ours.scores == scores * 2
            if ours.over:
                break

        assert ours.winners == [seat for seat in range(4) if scores[seat % 2] == max(scores)]

"""A game of one sealed bid, in two choices, for testing screens and plain play."""

from tests.support.drafting import game_of

RULES = """
kind lot is vase, lamp, rug
each player has:
    bid: number, seen by owner
to play:
    as each of players:
        choose lot from every lot asking "Which lot?"
        choose amount from 2..13 asking "How much?" showing "Bid {amount}"
        set bid to amount
    for each p in players:
        reveal(p.bid)
        say "{p} bids {p.bid}"
rank players by bid
"""


def auction():
    return game_of(RULES, players=3)

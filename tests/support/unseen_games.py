"""One small game of each kind. None has a `worth`, and no search was written with them in mind."""

from tests.support.drafting import game_of
from tests.support.secretive_games import TRICKS, cards_of, fireworks

_SOWING = """
kind pit is p1, p2, p3, p4, p5
each player has:
    seeds: number per pit
    store: number
the table has:
    mover: player
    again: truth
define pits = every pit
to play:
    for each p in players:
        for each pit in pits: set p.seeds[pit] to 4
    set mover to first(players)
    while all(sum(p.seeds) > 0 for each p in players):
        turn of mover:
            choose pit from pits where seeds[pit] > 0
            sow(pit)
        if not again: set mover to next(mover)
    for each p in players: gain sum(p.seeds) p.store
to sow(start: pit):
    let first_place = position(start, pits)
    let held = seeds[start]
    set seeds[start] to 0
    for each step in 1..held:
        let place = (first_place + step - 1) % 11 + 1
        if place <= 5: gain 1 seeds[pits[place]]
        if place == 6: gain 1 store
        if place > 6: gain 1 next(you).seeds[pits[place - 6]]
    let end_place = (first_place + held - 1) % 11 + 1
    set again to end_place == 6
    if end_place <= 5 and seeds[pits[end_place]] == 1:
        gain next(you).seeds[pits[6 - end_place]] store
        set next(you).seeds[pits[6 - end_place]] to 0
rank players by store
"""

_COLUMNS = """
kind lane is left_lane, middle_lane, right_lane
each player has:
    dice: pile of number per lane
the table has:
    mover: player
    face: number
define is_full = all(count(dice[lane]) == 3 for each lane in every lane)
define lane_points(lane: lane) = sum(die * copies(die, dice[lane]) for each die in dice[lane])
to play:
    set mover to first(players)
    while not any(p.is_full for each p in players):
        turn of mover:
            roll pips from 1..6
            set face to pips
            choose lane from every lane where count(dice[lane]) < 3
            add face to dice[lane]
            remove [face] * copies(face, next(you).dice[lane]) from next(you).dice[lane]
        set mover to next(mover)
rank players by sum(lane_points(lane) for each lane in every lane)
"""

_RUNS = """
each player has:
    cards: group of number
    chips: number, starting at 7
the table has:
    deck: pile of number, seen by nobody
    offer: pile of number
    pot: number
    mover: player
to play:
    add 3..22 to deck
    shuffle deck
    set mover to first(players)
    repeat 14 times:
        deal 1 from deck to offer
        while offer is not empty:
            turn of mover:
                choose one:
                    take "Take it":
                        move offer to cards
                        gain pot chips
                        clear pot
                    refuse "Pay to refuse it" if chips > 0:
                        lose 1 chips
                        gain 1 pot
                        set mover to next(you)
rank players by chips - sum(card for each card in cards where card - 1 not in cards)
"""

_SETS = """
kind dish is pair_dish, trio_dish, heap_dish, plain_dish, most_dish
each player has:
    hand: group of dish, seen by owner
    passed: group of dish, seen by owner
    plate: group of dish
the table has:
    deck: pile of dish, seen by nobody
define most = copies(most_dish, plate)
to play:
    add (every dish) * 7 to deck
    shuffle deck
    for each player in players:
        deal 8 from deck to player.hand
    repeat 8 times:
        as each of players:
            choose dish from your hand
            move dish from your hand to your plate
        for each player in players:
            move player.hand to next(player).passed
        for each player in players:
            move player.passed to player.hand
rank players by (
    5 * (copies(pair_dish, plate) / 2) + 10 * (copies(trio_dish, plate) / 3)
    + copies(heap_dish, plate) * (copies(heap_dish, plate) + 1) / 2
    + 2 * copies(plain_dish, plate)
    + (6 if most > 0 and most == max(p.most for each p in players) else 0)
)
"""


def sowing():
    """Kalah with five pits a side: nothing hidden, no chance, and some moves earn another."""
    return game_of(_SOWING, 2)


def columns():
    """Chance. A die multiplies its like in a lane, and knocks them out of the rival's."""
    return game_of(_COLUMNS, 2)


def runs():
    """A hidden deck. Take the card or pay to refuse it; only the lowest of a run counts against."""
    return game_of(_RUNS, 3)


def sets():
    """A draft: all pick at once from secret hands, and pass them on."""
    return game_of(_SETS, 3)


def partners():
    """Tricks for two teams of two."""
    suits = {it: f'"suit_{it}"' for it in "abcd"}
    rules = TRICKS.format(suits=", ".join(f"suit_{it}" for it in suits), each=7)
    rules = rules.replace("rank players", "define team = position(you, players) % 2\nrank teams")
    return game_of(rules, 4, cards_of("suit", suits, 7))


GAMES = {it.__name__: it for it in (sowing, columns, runs, sets, partners, fireworks)}

"""Small games in which the past tells a seat about what it cannot see."""

from tests.support.drafting import game_of

TRICKS = """
kind suit is {suits}
kind card:
    suit: suit
    rank: number
each player has:
    hand: group of card, seen by owner
    tricks: number
the table has:
    deck: pile of card, seen by nobody
    trick: pile of card
    leader: player
define follows(card: card) = trick is empty or card.suit is first(trick).suit
define can_follow = any(follows(card) for each card in your hand)
define power(card: card) = card.rank if follows(card) else 0
to play:
    add every card to deck
    shuffle deck
    for each player in players:
        deal {each} from deck to player.hand
    set leader to first(players)
    repeat {each} times:
        for each player in starting_with(leader, players):
            turn of player:
                choose card from your hand where follows(card) or not can_follow
                move card from your hand to trick
        let best = last(every card in trick ordered by power(card))
        set leader to starting_with(leader, players)[position(best, trick)]
        gain 1 leader.tricks
        clear trick
rank players by tricks
"""

_FIREWORKS = """
kind hue is red, green, blue
kind card:
    hue: hue
    rank: number
each player has:
    hand: pile of card, seen by others
each hue has:
    height: number
the table has:
    deck: pile of card, seen by nobody
    spent: pile of card
    matches: number
define mate = next(you)
to play:
    add (every card) * 2 to deck
    shuffle deck
    for each player in players:
        deal 4 from deck to player.hand
    while deck is not empty:
        for each player in players:
            turn of player:
                take_turn
to take_turn:
    choose one:
        name "Name {hue}" for each hue in every hue:
            say "{mate} has {hue} at {every n in 1..count(mate.hand) where mate.hand[n].hue is hue}"
        tally "Count {rank}" for each rank in 1..4:
            set matches to count(every card in mate.hand where card.rank == rank)
            say "{you} counts the cards of rank {rank}"
        lay "Lay {slot}" for each slot in 1..count(your hand):
            move entry(slot) from your hand to spent
            say "{you} lays card {slot}"
            if last(spent).rank == last(spent).hue.height + 1:
                gain 1 last(spent).hue.height
            deal 1 from deck to your hand
rank players by sum(hue.height for each hue in every hue)
"""

_DRAFT = """
kind card:
    suit: number
    rank: number
each player has:
    hand: group of card, seen by owner
    passed: group of card, seen by owner
    kept: group of card, seen by owner
the table has:
    deck: pile of card, seen by nobody
to play:
    add every card to deck
    shuffle deck
    for each player in players:
        deal 5 from deck to player.hand
    repeat 5 times:
        as each of players:
            choose card from your hand
            move card from your hand to your kept
        for each player in players:
            move player.hand to next(player).passed
        for each player in players:
            move player.passed to player.hand
rank players by sum(card.rank for each card in kept)
"""

_MISSIONS = """
kind side is crew, mole
kind deed is help, wreck
each player has:
    role: side, seen by owner
    done: deed, seen by owner
the table has:
    badges: pile of side, seen by nobody
    party: group of player
    wrecked: number
to play:
    add [mole] * 2 + [crew] * (count(players) - 2) to badges
    shuffle badges
    for each p in players:
        deal 1 from badges to p.role
    for each leader in players:
        turn of leader:
            choose 2..2 members from players
            set party to members
        as each of party:
            choose deed from every deed where deed is help or your role is mole
            set done to deed
        say "{count(every p in party where p.done is wreck)} wrecked it"
        if any(p.done is wreck for each p in party):
            gain 1 wrecked
rank players by (wrecked if role is mole else 0)
"""

_CODE = """
each player has:
    tries: number
the table has:
    code: pile of number, seen by nobody
    guess: pile of number
to play:
    roll 4 pegs from 1..6
    add pegs to code
    repeat 6 times:
        clear guess
        repeat 4 times:
            turn of first(players):
                choose peg from 1..6
                add peg to guess
        say "{count(every n in 1..4 where guess[n] == code[n])} in place"
rank players by tries
"""


def cards_of(field, sorts, ranks):
    return "".join(
        f"[card.{name}{rank}]\n{field} = {value}\nrank = {rank}\n"
        for name, value in sorts.items()
        for rank in range(1, ranks + 1)
    )


def tricks(suits="abc", ranks=3, each=3):
    """For three, who must follow suit. A card is called by its suit and rank, as in `a1`."""
    rules = TRICKS.format(suits=", ".join(f"suit_{it}" for it in suits), each=each)
    return game_of(rules, 3, cards_of("suit", {it: f'"suit_{it}"' for it in suits}, ranks))


def fireworks():
    """Each sees only the other's hand. One clue is a line of the log, the other a public count."""
    hues = {it: f'"{it}"' for it in ("red", "green", "blue")}
    return game_of(_FIREWORKS, 2, cards_of("hue", hues, 4))


def draft():
    return game_of(_DRAFT, 3, cards_of("suit", {"a": 1, "b": 2, "c": 3}, 7))


def missions():
    """Two of the five are moles, and only they can wreck a mission."""
    return game_of(_MISSIONS, 5)


def code_breaking():
    return game_of(_CODE, 1)

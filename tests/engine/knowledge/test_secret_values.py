"""Secrets of any kind: who sees them, `reveal`, and what samples make of them."""

from collections import Counter
from textwrap import indent

import pytest

import backline
from tests.support.sketches import mistake_in, played, whole_game

DECLARATIONS = """
kind role is wolf, seer, farmer
kind side is red, blue
each player has:
    team: side
    role: role, seen by owner
    bid: number from 0 to 9, seen by owner
    coins: number from 0 to 9, starting at 5, seen by owner
    target: player, seen by owner
    is_marked: truth, seen by nobody
    badge: number, seen by others
    hand: pile of number, seen by others
    plan: group of number, seen by team
    stash: group of number per side, seen by owner
    cards: group of number, seen by owner
    points: number
the table has:
    roles: pile of role, seen by nobody
    deck: pile of number, seen by nobody
    row: pile of number
    code: number per 1..2, seen by nobody
rank players by points
to set_up:
    add every role to roles
    shuffle roles
    add 1..20 to deck
    shuffle deck
    for each p in players:
        deal 1 from roles to p.role
        deal 1 from deck to p.badge
        deal 2 from deck to p.hand
        deal 1 from deck to p.plan
        deal 1 from deck to p.stash[blue]
        deal 2 from deck to p.cards
        set p.team to blue if p is players[2] else red
"""


def rules(body):
    """Seat 0 does `body`, from line 3. Then seat 1 chooses."""
    rest = "    turn of players[2]:\n        choose n from 1..2\n"
    return f"to play:\n    turn of players[1]:\n{indent(body, ' ' * 8)}\n{rest}{DECLARATIONS}"


def new(body="gain 0 points", seed=1):
    return whole_game(rules(body)).new(3, seed)


def seen(state, viewer, name):
    return [seat[name] for seat in state.view(viewer)["seats"]]


def own(state, name):
    return [seen(state, seat, name)[seat] for seat in range(3)]


def who_sees(state, name, owner):
    def is_seen(value):
        return value is not None and not (isinstance(value, list) and None in value)

    return [it for it in (0, 1, 2, None) if is_seen(seen(state, it, name)[owner])]


@pytest.mark.parametrize(
    ("name", "viewers"),
    [
        ("role", [0]),
        ("coins", [0]),
        ("is_marked", []),
        ("badge", [1, 2]),
        ("hand", [1, 2]),
        ("plan", [0, 2]),
    ],
)
def test_a_place_is_seen_by_those_that_it_names_and_never_by_spectators(name, viewers):
    assert who_sees(new(), name, 0) == viewers


def test_a_secret_zone_may_have_keys():
    state = new()

    assert seen(state, 1, "stash")[0] == {"red": [], "blue": [None]}
    assert seen(state, 1, "stash")[1]["blue"][0] in range(1, 21)


def test_a_secret_counter_keeps_its_limits():
    state = new("choose n from 4..6\npay n coins\ngain 9 - n bid\nlose 9 bid\ngain n bid")

    assert state.moves() == ["4", "5"]
    state.play("4")
    assert (own(state, "coins")[0], own(state, "bid")[0]) == (1, 4)


def test_look_ahead_stops_at_a_secret_that_its_player_cannot_see():
    state = new('choose n from 1..2\nrequire n < 2 or players[2].coins > 9 because "no"')
    shown = new(
        "reveal(players[2].coins, you)\nchoose n from 1..2\n"
        'require n < 2 or players[2].coins > 9 because "no"'
    )

    assert (state.moves(), shown.moves()) == (["1", "2"], ["1"])


@pytest.mark.parametrize(
    ("line", "name", "viewers"),
    [
        ("reveal(your role)", "role", [0, 1, 2, None]),
        ("reveal(your role, players[3])", "role", [0, 2]),
        ("reveal(your coins, [players[2], players[3]])", "coins", [0, 1, 2]),
        ("reveal(p.coins for each p in players)", "coins", [0, 1, 2, None]),
        ("reveal(your cards, players[2])", "cards", [0, 1]),
        ("reveal(your hand, you)", "hand", [0, 1, 2]),
        ("reveal(your bid)\nset your bid to 3", "bid", [0]),
        ("reveal(your hand)\nshuffle your hand", "hand", [1, 2]),
        ("reveal(your bid, players[2])\nif your coins > 5: gain 1 bid", "bid", [0, 1]),
    ],
)
def test_what_is_revealed_stays_on_the_screen_until_it_changes(line, name, viewers):
    state = new(line)

    assert who_sees(state, name, 0) == viewers
    for seat in range(3):
        assert all(state.sample(seat, seed).view(seat) == state.view(seat) for seed in range(5))


def test_a_revealed_card_of_a_group_says_nothing_of_the_rest():
    state = new("reveal(max(your cards))")

    assert seen(state, 1, "cards")[0] == [max(own(state, "cards")[0]), None]


def test_a_card_that_its_owner_cannot_see_is_played_by_position():
    state = new("choose slot from 1..count(your hand)\nmove entry(slot) from your hand to row")
    held = seen(state, 1, "hand")[0]

    assert state.preview("2").view(0)["table"]["row"] == []
    assert played(state, "2").view(0)["table"]["row"] == held[1:]


def test_a_sample_deals_the_roles_afresh_among_those_unseen():
    state = new()
    deals = {tuple(own(state.sample(1, seed), "role")) for seed in range(30)}

    first, second, third = own(state, "role")
    assert deals == {(first, second, third), (third, second, first)}


def test_a_sample_guesses_a_sealed_bid_among_those_on_offer():
    state = played(new("choose n from 2..4\nset your bid to n"), "3")

    assert {own(state.sample(1, seed), "bid")[0] for seed in range(40)} == {2, 3, 4}
    assert {own(state.sample(0, seed), "bid")[0] for seed in range(10)} == {3}


def test_a_sample_keeps_what_anyone_could_have_counted():
    state = new("gain 2 coins")

    assert {own(state.sample(1, seed), "coins")[0] for seed in range(10)} == {7}


def whole(state):
    """Every secret, as those who may see it do, and as the rules hold it."""
    layout = state.machine.layout
    return [state.view(seat) for seat in range(3)], state.slots[layout.secret], state.key(0)


@pytest.mark.parametrize(
    ("body", "one", "other"),
    [
        ("choose n from 1..3\npay n coins", "1", "3"),
        ("choose n from 1..3\nif n == 2: gain 1 coins", "1", "2"),
        ("choose n from 1..3\nif n == 2: stop\nset your bid to 4\nstop", "1", "2"),
        ("choose n from 1..3\nrepeat n times: gain 1 bid", "1", "3"),
        ("choose n from 1..2\nset code[n] to 7", "1", "2"),
        ("choose p from players\nset p.is_marked to true", "seat0", "seat2"),
        ("choose p from players\nas p: set is_marked to true", "seat0", "seat2"),
        ("may choose p from players\nset your target to p", "nothing", "seat2"),
        ("choose p from players\nreveal(p.role, you)", "seat1", "seat2"),
        ("choose n from 1..2\nif n == 1: reveal(players[3].role, you)", "1", "2"),
        ('choose one:\n    a "A": set your bid to 1\n    b "B": gain 1 coins', "a", "b"),
    ],
)
def test_samples_are_the_same_whatever_was_done_in_private(body, one, other):
    game = whole_game(rules("act") + f"to act:\n{indent(body, '    ')}\n")
    games = [played(game.new(3, 1), move) for move in (one, other)]

    assert games[0].view(1) == games[1].view(1)
    for seed in range(8):
        assert whole(games[0].sample(1, seed)) == whole(games[1].sample(1, seed))


def test_a_sample_agrees_with_who_a_seat_can_tell_is_in_its_secret_team():
    game = whole_game(
        """
        kind side is red, blue
        each player has:
            team: side, seen by team
        the table has:
            sides: pile of side, seen by nobody
        to play:
            add [red, blue] * 3 to sides
            shuffle sides
            for each p in players: deal 1 from sides to p.team
            as players[1]: choose n from 1..2
        rank teams by 0
        """
    )
    mates = Counter()
    for seed in range(12):
        state = game.new(3, seed)
        teams = own(state, "team")
        assert seen(state, 0, "team") == [it if it == teams[0] else None for it in teams]
        assert state.sample(0, seed).view(0) == state.view(0)
        mates[teams.count(teams[0])] += 1
    assert len(mates) > 1


def test_a_game_with_secret_values_replays():
    state = played(new("choose p from players\nset your target to p\nreveal(p.role, you)"), "seat2")

    assert whole(backline.replay(state.record())) == whole(state)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("reveal(points)", '3:16: this is no secret; to put it in the log, use "say"'),
        ("reveal(your bid + 1)", "3:16: this is worked out from a secret"),
        ("reveal(your role.name)", "3:16: this is worked out from a secret"),
        ("reveal()", "3:9: say what to reveal, as in reveal(your hand)"),
        ("reveal(your bid, 2)", "3:26: this is a number, not a player or a list of them"),
        ("reveal your bid", "3:9: write reveal(your hand)"),
        ("choose card from your hand", "3:9: choosing among the cards of hand would show them"),
    ],
)
def test_misuse_is_explained(body, words):
    assert mistake_in(rules(body)).startswith(words)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("gain your bid points", "everyone sees points, and this works it out from bid"),
        ("as each of every p in players where p.is_marked: gain 1 points", "gives is_marked away"),
        ("reveal(your bid)\ngain your bid points", None),
    ],
)
def test_a_likely_leak_gets_a_warning(body, words):
    messages = [it.message for it in whole_game(rules(body)).program.warnings]

    assert [words in it for it in messages] == ([True] if words else [])


@pytest.mark.parametrize("pick", ["roll", "choose"])
def test_a_pick_among_secret_values_does_not_tell_whose_it_was(pick):
    state = new(
        f"{pick} n from [p.badge for each p in players where p.role is wolf]\n"
        "set code[1] to n\nreveal(code[1])"
    )
    if pick == "choose":
        state.play(state.moves()[0])

    assert state.view(None)["table"]["code"]["1"] in range(1, 21)
    assert seen(state, None, "badge") == [None] * 3


@pytest.mark.parametrize(
    "body",
    [
        "choose n from 1..9\nset bid to n\nadd n to deck\nshuffle deck\nreveal(deck)",
        "choose n from your cards\nset code[1] to n\nreveal(your cards)",
    ],
)
def test_to_see_a_card_is_not_to_see_a_value_that_was_set_to_it(body):
    state = new(body)
    state.play(state.moves()[0])

    assert seen(state, None, "bid")[0] is None
    assert state.view(None)["table"]["code"]["1"] is None

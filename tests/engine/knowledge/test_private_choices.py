"""What nobody saw being chosen or rolled stays unknown, however it reaches a secret zone."""

from collections import Counter
from textwrap import dedent, indent

import pytest

from backline_engine.bots import bot
from backline_engine.loading import load_game
from backline_engine.testing.conformance.suite import Suite
from backline_rules.content.sources import Source

SIGNS = ["rock", "paper", "scissors"]
SEEDS = range(60)
ITEMS = """
[sign]
rock = { beats = "scissors", worth = 1, show = "add rock to pick" }
paper = { beats = "rock", worth = 2, show = "add paper to pick" }
scissors = { beats = "paper", worth = 3, show = "add scissors to pick" }
"""
RULES = """
kind sign:
    beats: sign
    worth: number
    show: effect
each player has:
    points: number
    pick: group of sign, seen by owner
    box: pile of sign, seen by nobody
    hand: group of sign, seen by owner
    bid: group of number, seen by owner
    coins: number, starting at 9
    shown: group of sign
the table has:
    held: sign
    tray: group of sign
    market: group of sign
    bag: pile of sign, seen by nobody
rank players by points
to set_up:
    add every sign to market
    add every sign to bag
    for each player in players: add every sign to player.hand
to keep(sign: sign): add sign to pick
to keep_held:
    add held to pick
    clear held
to play:
    turn of players[1]:
FIRST
    turn of players[2]:
        choose reply from every sign
        move players[1].box to players[1].shown
        move players[1].pick to players[1].shown
        if reply.beats is first(players[1].shown): gain 1 points
        if first(players[1].shown).beats is reply: gain 1 players[1].points
"""
CHOOSE = "choose sign from every sign\n"


def menu(deed):
    lines = [f'    {sign} "{sign}": {deed.format(sign)}' for sign in SIGNS]
    return "\n".join(["choose one:", *lines])


WAYS = {
    "added": CHOOSE + "add sign to pick",
    "to a pile that nobody sees": CHOOSE + "add sign onto box",
    "set": CHOOSE + "set pick to [sign]",
    "through a name": CHOOSE + "let mine = sign\nadd mine to pick",
    "through a procedure": CHOOSE + "keep(sign)",
    "by a field": CHOOSE + "add sign.beats to pick",
    "by an effect": CHOOSE + "do sign.show",
    "by a number": "choose n from 1..3\nadd (every sign)[n] to pick",
    "by conditions": CHOOSE
    + "if sign is rock: add rock to pick\nelse if sign is paper: add paper to pick\n"
    + "else: add scissors to pick",
    "by a loop": CHOOSE + "for each other in every sign where other is sign: add other to pick",
    "by a name set again": CHOOSE
    + "let mine = rock\nif sign is paper: set mine to paper\n"
    + "if sign is scissors: set mine to scissors\nadd mine to pick",
    "by a menu": menu("add {} to pick"),
    "by a menu and a procedure": menu("keep({})"),
    "by a menu and a name": "let mine = rock\n" + menu("set mine to {}") + "\nadd mine to pick",
    "by a menu entry": 'choose one:\n    go "{sign}" for each sign in every sign: add sign to pick',
    "as a list": "choose 1 signs from every sign\nadd signs to pick",
    "perhaps": "may choose sign from every sign\nrequire sign is not nothing because 'no'\n"
    + "add sign to pick",
    "through the open": CHOOSE + "set held to sign\nadd held to pick\nclear held",
    "through the open and a procedure": CHOOSE + "set held to sign\nkeep_held",
    "through an open zone": CHOOSE + "add sign to tray\nmove tray to pick",
    "from a supply that is filled again": "choose sign from market\n"
    + "move sign from market to pick\nadd sign to market",
    "from a known hand": "choose sign from hand\nmove sign from hand to pick",
    "copied from a known hand": "choose sign from hand\nadd sign to pick",
    "set from a known hand": "choose sign from hand\nset pick to [sign]\nset hand to hand - [sign]",
    "from a known bag": "choose sign from bag\nmove sign from bag to pick",
    "named from a known bag": CHOOSE + "move sign from bag to pick",
    "by a menu from a known bag": menu("move {} from bag to pick"),
    "by position": "choose n from 1..3\nmove entry(n) from bag to pick",
    "after another choice": CHOOSE + "choose n from [1]\nadd sign.beats to pick",
    "while the rival chooses": CHOOSE
    + "let mine = sign.beats\nas players[2]: choose n from [1]\nadd mine to pick",
}


def game(first):
    rules = RULES.replace("FIRST", indent(dedent(first), " " * 8))
    manifest = 'format = 1\nname = "Signs"\nplayers = [2]\n'
    return load_game([Source("signs", {"game.toml": manifest, "a.toml": ITEMS, "a.rules": rules})])


def before_reply(first, number, seed=0):
    state = game(first).new(2, seed)
    state.play(state.moves()[number])
    while state.moves() == ["1"]:
        state.play("1")
    return state


def picked(state):
    state = state.clone()
    state.play("rock")
    return tuple(state.view(0)["seats"][0]["shown"])


def guesses(state, seat=1):
    return [picked(state.sample(seat, seed)) for seed in SEEDS]


@pytest.mark.parametrize("way", WAYS)
def test_the_rival_is_given_the_same_whatever_was_chosen(way):
    states = [before_reply(WAYS[way], number) for number in range(3)]
    assert len(set(map(picked, states))) == 3

    assert guesses(states[0]) == guesses(states[1]) == guesses(states[2])
    assert set(guesses(states[0])) == {(sign,) for sign in SIGNS}
    previews = [[it.preview(move).view(1) for move in SIGNS] for it in states]
    assert previews[0] == previews[1] == previews[2]


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_the_conformance_suite_finds_no_leak(way):
    assert list(Suite(game(WAYS[way])).failures(4)) == []


@pytest.mark.parametrize("way", WAYS)
def test_the_chooser_knows_its_own_choice(way):
    state = before_reply(WAYS[way], 1)

    assert set(guesses(state, 0)) == {picked(state)}


def test_a_bot_wins_a_third_of_its_games_of_rock_paper_scissors():
    winners = Counter()
    for seed in range(90):
        state = before_reply(WAYS["added"], seed % 3)
        state.play(bot("easy", seed).choose(state))
        winners[tuple(state.winners)] += 1

    assert 15 < winners[1,] < 45


@pytest.mark.parametrize(
    "first",
    [
        CHOOSE + 'say "{you} picks {sign}"\nadd sign to pick',
        CHOOSE + 'add sign to pick\nsay "{you} picks {sign}"',
        CHOOSE + "set held to sign\nadd sign to pick",
        CHOOSE + "set held to sign\nadd held to pick",
        CHOOSE + "set held to sign\nadd sign.beats to pick",
        CHOOSE + 'add sign to pick\ntell players[2] "{sign}"',
        "choose sign from market\nmove sign from market to pick",
        "choose sign from market\nremove sign from market\nadd sign to pick",
        "choose n from 1..3\npay n coins\nadd (every sign)[n] to pick",
        "choose n from 1..3\nadd paper to pick",
        menu('\n        say "{{you}} picks {0}"\n        add {0} to pick'),
    ],
)
def test_what_was_shown_stays_known(first):
    state = before_reply(first, 1)

    assert set(guesses(state)) == {picked(state)}


def bids(state, seat):
    return {tuple(state.sample(seat, seed).view(0)["seats"][0]["bid"]) for seed in range(200)}


@pytest.mark.parametrize(
    ("first", "possible"),
    [
        ("choose n from [2, 5, 7]\nadd n to bid", {(2,), (5,), (7,)}),
        ("choose n from 8..coins\nadd n to bid", {(8,), (9,)}),
        ("choose n from 1..3\nadd n * 10 to bid", {(10,), (20,), (30,)}),
        (CHOOSE + "add sign.worth to bid", {(1,), (2,), (3,)}),
        ("choose 2 ns from 1..3\nadd ns to bid", {(1, 2), (1, 3), (2, 3)}),
        ("choose n from 1..2\nadd [n, n] to bid", {(1, 1), (2, 2)}),
        ("choose n from [1, 2]\nroll 2 dice from 1..2\nadd dice to bid", {(1, 1), (1, 2), (2, 2)}),
        ("choose n from [1, 2]\nroll die from 1..3\nadd die + 3 to bid", {(4,), (5,), (6,)}),
        ("choose n from [1, 2]\nshuffle bag\nadd first(bag).worth to bid", {(1,), (2,), (3,)}),
    ],
)
def test_a_sample_holds_only_what_could_have_been(first, possible):
    state = before_reply(first, 0)

    assert bids(state, 1) == possible
    assert bids(state, 0) == {tuple(state.view(0)["seats"][0]["bid"])}


def test_a_choice_shuffled_into_a_deck_is_known_to_its_chooser_alone():
    first = CHOOSE + "add every sign to box\nadd sign to box\nshuffle box"
    state = before_reply(first, 1)

    assert set(guesses(state, 0)) == {("rock", "paper", "paper", "scissors")}
    assert len(set(guesses(state, 1))) == 3


def test_what_is_no_longer_anywhere_is_forgotten():
    state = game("repeat 400 times:\n    " + CHOOSE + "    set pick to [sign]").new(2, 0)
    for _ in range(400):
        state.play("paper")

    assert len(str(state.slots).split("Guess")) < 70
    assert set(guesses(state)) == {(sign,) for sign in SIGNS}


def test_the_suite_catches_an_engine_that_takes_a_choice_for_known(monkeypatch):
    monkeypatch.setattr("backline_engine.knowledge.hiding.Hider.guessed", lambda *given: given[2])
    # Or the compiled engine, which has no such fault, would be the first to object.
    monkeypatch.setattr("backline_engine.wasm.backend.Backend.sandbox", lambda _: None)

    (failure, *_) = Suite(game("choose own from every sign\nadd own to pick")).failures(4)

    assert "nothing shows the next player whether it was" in failure.message


def test_the_suite_catches_a_choice_that_is_kept_only_in_a_name():
    first = CHOOSE + "as players[2]: choose n from 1..2\nadd sign to shown"

    (failure, *_) = Suite(game(first)).failures(4)

    assert failure.message.endswith("say it, or keep it in a secret zone")

"""Each promise is shown to fail, with a broken game or, where no game can break it, engine."""

import pytest

from backline_engine.chance import SeededChance
from backline_engine.errors import RuleError
from backline_engine.runtime.layout import TURN
from backline_engine.state import State
from backline_engine.testing.conformance.suite import Suite
from backline_engine.view import View
from tests.support.dicey import dicey

REST = 'say "{you} rests"'
DRAW = "deal 1 from deck to your hand"
NEXT = "\n" + " " * 20
USE = f"pay card.price coins{NEXT}remove card from your hand{NEXT}do card.effect"


def failures(game):
    return list(Suite(game).failures(6))


def assert_breaks(promise, words, game, draw=None):
    for failure in Suite(game, draw, most_moves=300).failures(20):
        assert failure.promise == promise, failure
        if words in failure.message:
            return
    pytest.fail("it was not caught")


def test_a_sound_game_passes():
    assert failures(dicey()) == []


@pytest.mark.parametrize(
    ("old", "new", "promise", "words"),
    [
        (
            "to play:\n",
            "to play:\n    while true:\n        turn of first(players): choose n from 1..2\n",
            "games end",
            "not over after 300 random moves; it was last at this decision",
        ),
        ("by points", "by points / (coins * 0)", "games end", "divides by zero"),
        (
            "shuffle deck",
            "remove cat from players[1].hand",
            "set-up can be completed",
            "not in hand",
        ),
        ('"Throw the die"', '"Throw" if coins < 5', "there is always a move", "the game is stuck"),
        (
            "gain wage coins",
            "pay wage coins",
            "every move on offer can be completed",
            "where look-ahead cannot reach",
        ),
        ("points < 100", "coins < 9", "the invariants hold", "nobody has 100 points"),
    ],
)
def test_a_broken_game_is_caught(old, new, promise, words):
    assert_breaks(promise, words, dicey(game_rules=(old, new)))


def test_a_broken_move_is_found_even_in_a_game_that_does_not_take_it():
    rare = f"choose n from 1..30{NEXT}roll wage from [n]{NEXT}gain 1 / (wage - 30) coins{NEXT}stop"
    game = dicey(game_rules=("roll wage from 1..6", rare))

    found = [Suite(game).check(2, {}, seed) for seed in range(5)]

    assert {it.promise for it in found} == {"every move on offer can be completed"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"Draw"', '"Draw the {first(deck)}"', "the wording of a choice"),
        ('"Rest"', '"Rest" if first(deck) is not cat', "the list of moves"),
        (REST, 'say "{you} rests, holding {hand}"', "rests, holding"),
        (REST, 'say "Next is {first(deck)}"', '"Next is'),
        (DRAW, f'{DRAW}{NEXT}say "{{you}} now has {{hand}}"', "now has"),
        (USE, f'move card from your hand to deck{NEXT}say "{{card}} goes back"', "back"),
        (
            "shuffle deck",
            'shuffle deck\n    say "On top: {first(deck)}"',
            "game.rules:16: the log line",
        ),
        (REST, f"if cat in hand:{NEXT}    choose n from 1..2", "what is asked next"),
        (
            REST,
            f'let cost = first(deck).price{NEXT}choose n from 1..2 asking "{{cost}}"',
            "the wording of a choice",
        ),
        (
            REST,
            f'let top = first(deck){NEXT}choose n from 1..2 asking "{{top}}"',
            "the wording of a choice",
        ),
    ],
)
def test_a_game_that_gives_a_secret_away_is_caught(old, new, words):
    assert_breaks("secrets stay secret", words, dicey(game_rules=(old, new)))


@pytest.mark.parametrize(
    "showing",
    [
        'tell you "Next is {first(deck)}"',
        f'set shown to first(deck){NEXT}say "Next is {{shown}}"',
        f'deal 1 from deck to shown{NEXT}say "{{shown}} is burnt"{NEXT}clear shown',
        "gain sum(card.price for each card in hand) points",
    ],
)
def test_a_card_that_the_rules_mean_to_show_is_no_leak(showing):
    extra = f"{showing}\n\nthe table has:\n    shown: card"

    assert failures(dicey(game_rules=(REST, extra))) == []


def test_a_view_with_a_hidden_card_is_caught(monkeypatch):
    view = State.view
    monkeypatch.setattr(State, "view", lambda it, seat: view(it, seat) | {"spy": hands(it)})

    assert_breaks("secrets stay secret", "the view depends", dicey())


def test_a_leak_to_spectators_alone_is_caught(monkeypatch):
    view = State.view_for
    monkeypatch.setattr(State, "view_for", lambda it, seat: view(it, seat or 0))

    assert_breaks("secrets stay secret", "a spectator has not seen", dicey())


def test_a_preview_that_draws_the_card_is_caught(monkeypatch):
    def preview(state, move, seat):
        ahead = state.clone()
        ahead.play(move)
        return ahead

    monkeypatch.setattr(State, "preview", preview)

    assert_breaks("secrets stay secret", "the preview of a move", dicey())


def test_a_move_forced_by_a_secret_is_caught(monkeypatch):
    monkeypatch.setattr(State, "forced_move", lambda it, _: "use:ant" * ("use:ant" in it.moves()))

    assert_breaks("secrets stay secret", "played automatically", dicey())


def test_a_screen_with_a_hidden_card_is_caught():
    assert_breaks("secrets stay secret", "the screen depends", dicey(), lambda it, _: hands(it))


def test_a_screen_that_cannot_be_drawn_is_caught():
    def draw(state, viewer):
        raise RuleError("no ink")

    assert_breaks("the screen can be drawn", "no ink", dicey(), draw)


def test_a_clone_that_shares_its_position_is_caught(monkeypatch):
    monkeypatch.setattr(State, "clone", lambda it: State(it.game, it.players, it.options, it.slots))

    assert_breaks("a clone is independent", "changed the game", dicey())


def test_a_clone_that_shares_its_dice_is_caught(monkeypatch):
    monkeypatch.setattr(SeededChance, "fork", lambda chance: chance)

    assert_breaks("a clone is independent", "different results", dicey())


@pytest.mark.parametrize(
    ("spoil", "words"),
    [(lambda steps: steps[1:], "does not fit"), (lambda steps: steps[:-1], "a different game")],
)
def test_a_record_that_loses_a_step_is_caught(monkeypatch, spoil, words):
    record = State.record
    monkeypatch.setattr(State, "record", lambda it: record(it) | {"steps": spoil(it.steps())})

    assert_breaks("a record replays", words, dicey())


def test_every_player_count_and_option_is_played():
    only_there = "count(players) < 3 or not rich"
    game = dicey(game_rules=("always all(", f"always {only_there}\nalways all("))

    (failure,) = Suite(game).failures(1)

    assert "(3 players, rich = true, seed 1, move 0)" in str(failure)


def hands(state):
    views = [View(state.machine, state.slots, seat, (), None) for seat in range(state.players)]
    return [view.to_json()["seats"] for view in views]


def test_engines_that_disagree_are_caught(monkeypatch):
    moves = State.moves
    monkeypatch.setattr(State, "moves", lambda *given: moves(*given)[::-1])

    assert_breaks("both engines play the same game", "they differ in the moves", dicey())


def test_a_position_that_differs_between_the_engines_is_caught(monkeypatch):
    play = State.play

    def skipping_a_turn(state, *move):
        play(state, *move)
        state.slots[TURN] += 1

    monkeypatch.setattr(State, "play", skipping_a_turn)

    assert_breaks("both engines play the same game", "they differ in where play is", dicey())

"""`as each of`: everyone answers from the same position, and no answer shows until all are in."""

import json
import pickle
from itertools import permutations
from textwrap import indent

import pytest

import backline
from backline_engine.records.timeline import Timeline
from backline_rules.text import plain
from tests.support.sketches import log, mistake_in, whole_game

DECLARATIONS = """
kind card is ant, bee, cat
each player has:
    coins: number from 0, starting at 3
    points: number
    hand: group of card, seen by owner
    stock: pile of card, seen by nobody
    kept: group of card
    is_spy: truth, seen by owner
the table has:
    pot: number
    market: group of card
    trick: pile of card
rank players by points
to set_up:
    for each p in seats:
        add every card to p.hand
        add every card to p.stock
        shuffle p.stock
    add every card to market
    set players[2].is_spy to true
"""


def rules(block, after="choose last from [1, 2]", more=""):
    """The block begins on line 3."""
    return (
        f"to play:\n    as each of players:\n{indent(block, ' ' * 8)}\n"
        f"    as players[1]:\n{indent(after, ' ' * 8)}\n{more}{DECLARATIONS}"
    )


def new(block, *args, seed=1, **named):
    return whole_game(rules(block, *args, **named)).new(3, seed)


def answered(state, *moves):
    for seat, move in moves:
        state.play(move, seat)
    return state


BID = 'choose bid from 0..4\npay bid coins\ngain bid pot\nsay "{you} bids {bid}"'
TWO_CARDS = (
    "repeat 2 times:\n    choose card from your hand\n    move card from your hand to your kept"
)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_answers_come_in_any_order_and_are_carried_out_in_seat_order(order):
    state = new(BID)

    for count, seat in enumerate(order):
        assert state.deciding == sorted(order[count:])
        assert (state.to_act, state.view(seat)["table"]["pot"]) == (state.deciding[0], 0)
        state.play(str(seat + 1), seat)

    assert log(state, None) == ["Player 1 bids 1", "Player 2 bids 2", "Player 3 bids 3"]
    assert state.view(None)["table"]["pot"] == 6
    assert state.record()["steps"][-3:] == ["1", "2", "3"]


def test_look_ahead_holds_back_what_a_player_cannot_pay():
    state = new(BID)

    assert state.moves(2) == ["0", "1", "2", "3"]
    with pytest.raises(backline.IllegalMove, match="needs 4 coins, you have 3"):
        state.play("4", 2)


def test_a_seat_that_has_answered_has_no_moves_until_it_withdraws():
    state = answered(new(BID), (1, "3"))
    assert (state.moves(1), state.view(1)["decision"]) == ([], None)
    assert [plain(it) for it in state.answer(1)] == ["3"]
    with pytest.raises(backline.IllegalMove, match="seat 1 has nothing to decide"):
        state.play("2", 1)

    state.withdraw(1)
    answered(state, (1, "1"), (0, "0"), (2, "0"))

    assert state.view(None)["table"]["pot"] == 1


def test_a_second_choice_follows_from_the_first_and_only_its_player_sees_that():
    state = new(TWO_CARDS)
    before = state.view(0)

    state.play("bee", 1)

    assert state.moves(1) == ["ant", "cat"]
    assert state.view(1)["seats"][1]["kept"] == ["bee"]
    assert state.view(0) == before


def test_nothing_that_a_seat_is_given_depends_on_anothers_answer():
    def given(answer):
        state = answered(new(TWO_CARDS), *((1, move) for move in answer))
        sample = state.sample(0, 5)
        assert sample.view(0) == state.view(0)
        answered(sample, (0, "ant"), (0, "bee"), (2, "ant"), (2, "bee"))
        choice = backline.bot("easy", 1).choose(state, 2)
        return state.view(0), state.key(0), state.preview("ant").view(0), sample.view(0), choice

    assert given(["ant", "bee"]) == given(["cat", "bee"])


def test_a_sample_keeps_its_own_seats_answer():
    state = answered(new(BID), (1, "2"))

    for seed in range(5):
        assert state.sample(1, seed).sealed[1] == ["2"]
    assert {state.sample(0, seed).sealed[1][0] for seed in range(40)} == {"0", "1", "2", "3"}


def test_a_game_is_recorded_cloned_and_pickled_part_of_the_way_through():
    state = answered(new(TWO_CARDS), (2, "cat"), (2, "ant"), (1, "bee"))
    copies = [
        backline.replay(json.loads(json.dumps(state.record()))),
        state.clone(),
        pickle.loads(pickle.dumps(state)),
    ]

    for copy in copies:
        answered(copy, (1, "cat"), (0, "ant"), (0, "bee"))
        kept = [seat["kept"] for seat in copy.view(None)["seats"]]
        assert kept == [["ant", "bee"], ["bee", "cat"], ["ant", "cat"]]
    assert state.deciding == [0, 1]
    timeline = Timeline(copies[0].record())
    assert [timeline.after(moves).deciding for moves in (3, 4, 6)] == [[1, 2], [2], [0]]


def test_a_record_whose_sealed_answer_is_not_on_offer_is_refused():
    with pytest.raises(backline.BadRecord, match="sealed answer"):
        backline.replay(new(BID).record() | {"sealed": {"1": ["9"]}})


def test_chance_after_the_last_choice_waits_for_everyone():
    state = new("choose n from 1..2\nroll die from 1..6\ngain die * n points")

    answered(state, (2, "1"), (1, "2"))
    assert state.record()["steps"][3:] == []
    state.play("1")

    first, second, third = (int(it["chance"][0]) for it in state.record()["steps"][-3:])
    assert state.scores == [first, 2 * second, third]
    assert backline.replay(state.record()).scores == state.scores


def test_a_player_who_plainly_has_no_choice_is_not_asked():
    assert new("if you is not players[1]: choose n from 1..2").deciding == [1, 2]
    assert new("gain 1 points").scores == [1, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        rules("if your is_spy:\n    choose n from 1..2\n    gain n pot"),
        rules("if you is spy:\n    choose n from 1..2\n    gain n pot").replace(
            "to play:\n", "to play:\n    let spy = first(every p in players where p.is_spy)\n"
        ),
    ],
)
def test_a_player_whose_having_no_choice_is_a_secret_is_asked_anyway(text):
    state = whole_game(text).new(3)

    assert [state.moves(seat) for seat in range(3)] == [["nothing"], ["1", "2"], ["nothing"]]
    assert state.forced_move(0) is None
    answered(state, (0, "nothing"), (1, "2"), (2, "nothing"))
    assert state.view(0)["table"]["pot"] == 2


def test_an_answer_that_has_shown_its_player_a_card_cannot_be_taken_back():
    state = new(
        "choose n from 1..2\ndeal n from your stock to your hand\nchoose card from your hand"
    )

    state.play("1", 0)

    assert not state.can_withdraw(0)
    assert len(state.view(0)["seats"][0]["hand"]) == 4
    assert all(state.sample(0, seed).view(0) == state.view(0) for seed in range(10))


def test_a_scripted_seat_answers_with_its_first_move():
    text = rules("choose n from 2..3\ngain n pot", more='scripted seat house "House"\n')
    state = whole_game(text.replace("each of players", "each of seats")).new(3)

    answered(state, (0, "3"), (1, "3"), (2, "3"))

    assert state.view(0)["table"]["pot"] == 11


def test_the_game_can_end_while_answers_are_carried_out():
    state = new("choose n from 1..2\ngain n points\nif n == 2: end the game")

    answered(state, (0, "1"), (1, "2"), (2, "2"))

    assert (state.scores, state.deciding, state.winners) == ([1, 2, 0], [], [1])


@pytest.mark.parametrize(
    "block",
    [
        "choose card from hand\nmove card from hand to trick\nchoose other from hand",
        "choose card from your hand\nremove card from your hand\ndeal 1 from trick to your hand",
        "choose rival from players where rival.coins > 0\ngain 1 rival.points",
        'choose n from 1..2 asking "The pot is {pot}"\ngain n pot',
        "choose n from 1..2\nas players[1]: gain n points",
    ],
)
def test_what_no_choice_depends_on_may_be_shared(block):
    state = new(block)

    while len(state.deciding) > 1 or state.sealed:
        state.play(state.moves()[0])

    assert state.moves() == ["1", "2"]


@pytest.mark.parametrize(
    ("block", "more", "start", "words"),
    [
        (
            "choose card from market\nmove card from market to your kept",
            "",
            "3:9",
            "depends on market here, which another may change at sketch/game.rules:4",
        ),
        ("choose rival from players\nlose 1 rival.coins\npay 1 coins", "", "5:9", "on coins"),
        (
            "choose card from your hand\nmove card from your hand to players[1].hand",
            "",
            "3:9",
            "depends on hand",
        ),
        ("if dear: choose n from 1..2\ngain 1 pot", "define dear = pot > 1\n", "3:12", "on pot"),
        ("let most = pot\ngain 1 pot\nchoose n from 0..most", "", "3:9", "on pot"),
        ("choose n from 0..coins\nas players[1]: gain 1 coins", "", "3:9", "on coins"),
        ("roll n from 1..6\nchoose m from 1..n", "", "3:9", "roll or shuffle before that block"),
        ("as players[1]: choose n from 1..2", "", "3:24", "ask after that block"),
        ("again", "to again:\n    as each of players: gain 1 pot\n", "7:16", "one after the other"),
        ("turn of you: gain 1 pot\nchoose n from 1..2", "", "3:17", "a turn of their own"),
        ("if coins == 0: stop", "", "2:16", "in a procedure of their own"),
    ],
)
def test_a_block_in_which_the_order_could_matter_is_refused(block, more, start, words):
    message = mistake_in(rules(block, more=more))

    assert message.startswith(start)
    assert words in message


def test_a_name_from_outside_the_block_is_shared():
    text = rules("choose n from 0..left\nlose n left").replace(":\n", ":\n    let left = 4\n", 1)

    assert "depends on left" in mistake_in(text)


GUESSING = """
the table has:
    code: number, seen by nobody
each player has:
    hand: group of number, seen by owner
    plate: group of number
rank players by 0
to play:
    roll n from 1..5
    set code to n
    for each p in players: add 1..3 to p.hand
    {}
    as each of players:
        choose guess from 1..5
        if guess == {}:
            choose prize from 6..7
"""


@pytest.mark.parametrize("names", [("", "code"), ("let held = code", "held")])
def test_a_guess_at_a_secret_cannot_be_taken_back_whether_right_or_wrong(names):
    game = whole_game(GUESSING.format(*names))
    states = [answered(game.new(3, 1), (0, str(guess))) for guess in range(1, 6)]

    assert sum(0 in state.deciding for state in states) == 1
    assert not any(state.can_withdraw(0) for state in states)


def test_a_sample_agrees_with_where_the_seats_own_answer_has_led():
    game = whole_game(GUESSING.format("", "code"))
    states = (answered(game.new(3, 1), (0, str(guess))) for guess in range(1, 6))
    (right,) = (state for state in states if 0 in state.deciding)

    assert all(right.sample(0, seed).moves(0) == ["6", "7"] for seed in range(10))


def test_playing_ones_own_card_into_the_open_does_not_make_an_answer_final():
    block = "choose a from hand\n        move a from hand to plate\n        choose b from hand"
    game = whole_game(GUESSING.format("", "code").partition("choose guess")[0] + block)

    assert answered(game.new(3, 1), (0, "1"), (0, "2")).can_withdraw(0)

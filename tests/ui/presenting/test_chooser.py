from itertools import combinations

import pytest

from backline_engine.messages import Candidate, Decision, Move
from backline_rules.text import text_of
from backline_ui.presenting.chooser import Chooser


def choosing(cards, *sizes):
    picks = sorted({pick for size in sizes for pick in combinations(cards, size)})
    moves = tuple(Move("".join(pick), (), picks=pick) for pick in picks)
    return Chooser(Decision(0, (), moves, candidates=tuple(Candidate(c, ()) for c in cards)))


@pytest.mark.parametrize("sizes", [(0, 1, 2), (1,), (2,), (4,), (3, 4)])
@pytest.mark.parametrize("start", range(5))
def test_enter_alone_always_arrives_at_a_move(sizes, start):
    chooser = choosing("aabc", *sizes)
    chooser.cursor = start

    moves = (chooser.enter() for _ in range(5))

    assert len(next(filter(None, moves)).picks) in sizes


def test_space_picks_and_enter_confirms():
    chooser = choosing("abc", 1, 2, 3)
    chooser.toggle()
    chooser.step(2)
    chooser.toggle()

    assert chooser.enter().id == "ac"


def test_arrows_and_enter_reach_any_pick():
    chooser = choosing("abc", 1, 2, 3)
    chooser.step(1)
    assert chooser.enter() is None
    chooser.step(1)
    assert chooser.enter() is None

    assert chooser.enter().id == "bc"


def test_the_last_row_confirms_picking_nothing():
    chooser = choosing("abc", 0, 1)
    chooser.step(-1)

    assert chooser.enter().picks == ()


def test_a_pick_beyond_what_a_move_takes_replaces_the_last():
    chooser = choosing("abc", 2)
    for _ in range(3):
        chooser.toggle()
        chooser.step(1)

    assert chooser.move.id == "ac"


def test_enter_never_confirms_another_pick_than_the_highlighted_one():
    chooser = choosing("abc", 1)
    chooser.enter()
    chooser.step(1)

    assert chooser.enter() is None
    assert chooser.enter().id == "b"


def test_either_copy_of_a_card_makes_the_same_move():
    chooser = choosing("aab", 1)
    chooser.step(1)
    chooser.toggle()

    assert chooser.move.id == "a"


def test_the_end_of_a_number_that_is_not_on_offer_plays_nothing():
    chooser = Chooser(Decision(0, (), tuple(Move(it, text_of(it)) for it in "257")))

    assert [chooser.type_digit(it) for it in "12"] == [None, None]
    assert chooser.type_digit("2").id == "2"

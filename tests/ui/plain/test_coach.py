import re

import pytest

from backline_ui.plain.coach import _stretches
from tests.support.hall import move, think_on_threads, with_host
from tests.support.plain import Reader

PROMPT = r"help or back:\n"


@pytest.fixture(autouse=True)
def on_threads(monkeypatch):
    think_on_threads(monkeypatch)


@with_host
async def test_a_hint_names_a_bots_move_and_then_says_what_to_type_for_each(host):
    ann = Reader(await host.visitor("ann"), await host.open(game="ladder", bots=1))
    await ann.hears()

    first, best, *others = (await ann.answer("hint", r"(.* Type \d\.\n){3}")).splitlines()

    assert first == "A bot would choose: Leap"
    assert re.fullmatch(r"\d+% to win: Leap, then: Leap\. Type 2\.", best)
    assert len(others) == 2


@with_host
async def test_a_review_shows_the_losing_move_and_plays_on_from_it(host):
    first, bob = await host.two_players(game="ladder")
    ann = Reader(await host.visitor("ann"))
    await ann.hears()
    review = f"review {first.snapshot().code}"
    assert "once it is finished" in await ann.answer(review)
    for table, *moves in [(first, "leap", "leap"), (bob, "leap", "leap")] * 2:
        await move(table, *moves)
    await move(first, "step", "leap")
    await move(bob, "leap", "leap")

    overview = await ann.answer(review, PROMPT)
    assert "in each fifth of 12 moves and at the end" in overview
    assert re.search(r"\nann: .*, 0%\.\nbob: .*, 100%\.\n", overview)
    assert re.search(r"1\. Move 9, ann, \d+% to \d+%: Step", overview)
    assert "Choose a move first." in await ann.answer("play", PROMPT)
    assert "The moves are 1 to 12." in await ann.answer("move 13", PROMPT)
    assert re.search(r"Played: Step\n.*\nBetter, \d+%: Leap", await ann.answer("1", PROMPT))
    assert "8" in await ann.answer("board", PROMPT)

    assert "Play goes on from move 9" in await ann.answer("play")


def test_a_fifth_with_no_judged_move_keeps_its_place_among_the_chances():
    points = [(0, 0.5), (1, 0.3), (6, 0.2), (10, 0.0)]

    assert _stretches(points, 10) == "40%, unknown, unknown, 20%, unknown, 0%"


@with_host
async def test_a_notice_in_a_review_says_to_leave_it_first(host):
    first, bob = await host.two_players(game="ladder")
    await bob.resign()
    ann = Reader(await host.visitor("ann"))
    await ann.hears()
    await ann.answer(f"review {first.snapshot().code}", PROMPT)

    other = await host.visitor("cy")
    table = await host.open(players=2)
    await other.join(code := table.snapshot().code)
    table.close()

    await ann.hears(f"Your turn in High Card at {code}. Type back, then next to go there.")
    await ann.answer("back")
    await ann.answer("next", f"Table {code}: High Card.")

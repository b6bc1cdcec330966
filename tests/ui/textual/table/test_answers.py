import pytest

from backline_ui.presenting.replay import Replay
from backline_ui.textual.table.replay import ReplayScreen
from tests.support.auction import auction
from tests.support.drafting import game_of
from tests.support.table_screen import SeededTable, in_a_loop, showing, viewing


@pytest.fixture
def table():
    """The viewer is Wasp, who is not the first of those to decide."""
    return SeededTable(auction(), players=3, seat=1, rivals_move=False)


def answer(table, seat, amount):
    table.play_once("rug", seat)
    table.play_once(amount, seat)


@in_a_loop
async def test_anothers_answer_is_marked_and_leaves_the_cursor_where_it_was(table):
    async with viewing(table) as viewer:
        await viewer.press("down")
        answer(table, 2, "9")
        await viewer.sees("✓ Sleet")
        await viewer.press("enter")

        assert table.played == ["lamp"]
        assert "So far: Lamp" in viewer.text


@in_a_loop
async def test_a_sealed_answer_is_shown_to_its_player_who_can_change_it(table):
    answer(table, 2, "9")
    async with viewing(table) as viewer:
        await viewer.press("1", "5")

        for words in ("Your answer: Vase; Bid 5", "Deciding: Moth", "Answered: Wasp, Sleet"):
            assert words in viewer.text
        assert "9" not in viewer.text and "Rug" not in viewer.text
        assert "u change" in viewer.footer

        await viewer.press("u")
        assert "Which lot?" in viewer.text


@pytest.mark.parametrize(
    ("keys", "played"), [("2", ["2"]), ("13", ["13"]), ("1", []), ("19", []), ("0", [])]
)
@in_a_loop
async def test_digits_spell_a_move_that_is_a_number(table, keys, played):
    async with viewing(table) as viewer:
        await viewer.press("enter", *keys)

        assert table.played[1:] == played


@in_a_loop
async def test_a_replay_steps_through_answers_in_seat_order(table):
    for seat, amount in ((2, "9"), (0, "4"), (1, "5")):
        answer(table, seat, amount)

    async with showing(lambda: ReplayScreen(Replay(table.record()), paced=False)) as viewer:
        await viewer.press("right", "right", "right")
        await viewer.sees("Wasp: How much?")
        assert "▶ Bid 5" in viewer.text

        await viewer.press("G")
        await viewer.sees("Sleet wins")
        assert "turn by turn" not in viewer.text
        assert "Sleet bids 9" in viewer.text


def test_a_replay_of_a_game_without_turns_is_paged_by_its_rounds_of_answers():
    rules = "to play:\n repeat 3 times:\n  as each of players:\n   choose n from 1..2\n"
    table = SeededTable(game_of(rules + "rank players by 0\n"), seat=None)

    assert Replay(table.play_until(lambda _: False).record()).turn_starts == [0, 2, 4]

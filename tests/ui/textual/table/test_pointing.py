"""Pointing at slots, cards and rows, and stepping back through a turn."""

import pytest
from textual import events

import backline
from backline_ui.cells.move_list import MoveList
from backline_ui.cells.scene import Scene
from backline_ui.presenting.pointer import DIRECTIONS
from tests.support.fairground import FILES, SCREEN, fairground
from tests.support.hall import move, until, with_host
from tests.support.table_screen import NARROW, WIDE, SeededTable, in_a_loop, viewing

RULES = FILES["game.rules"]
CLOSED_WHEEL = RULES.replace(
    'pay 1 coins for "tickets"',
    'require place is not wheel because "it is closed"\n' + " " * 20 + 'pay 1 coins for "tickets"',
)


def line_with(viewer, text):
    return next(line for line in viewer.text.splitlines() if text in line)


def type_at_once(viewer, *keys):
    for key in [events.Key(it, None) for it in keys]:
        viewer.app.post_message(key)


@in_a_loop
async def test_arrows_go_over_the_things_and_on_to_a_move_that_has_none():
    table = SeededTable(fairground())
    async with viewing(table) as viewer:
        assert "│1[Tent ]2[Wheel]" in viewer.text

        await viewer.press("right")
        assert viewer.lit == "[Wheel]"

        await viewer.press("right")
        assert viewer.lit == ""
        assert "▶ 3 Sell prizes" in viewer.text


@in_a_loop
async def test_a_thing_keeps_its_key_while_one_before_it_is_not_on_offer():
    rules = RULES.replace("in every stall:", "in every stall where place is wheel:")
    table = SeededTable(fairground(more={"game.rules": rules}))
    async with viewing(table) as viewer:
        await viewer.press("1", "2")

        assert table.played == ["visit:wheel"]


@pytest.mark.parametrize("keys", [["right"], ["2"], []])
@in_a_loop
async def test_a_refused_thing_gives_its_reason_and_plays_nothing(keys):
    table = SeededTable(fairground(more={"game.rules": CLOSED_WHEEL}))
    async with viewing(table) as viewer:
        await (viewer.press(*keys) if keys else viewer.click("[Wheel]"))
        assert "✗ it is closed" in viewer.text
        assert viewer.lit == "[Wheel]"

        await viewer.press("enter")
        assert (viewer.lit, table.played) == ("[Tent ]", [])


@in_a_loop
async def test_cards_are_picked_on_themselves_and_esc_drops_the_last():
    table = SeededTable(fairground())
    async with viewing(table) as viewer:
        await viewer.press("3")
        assert "Bear: Soft and large" in viewer.text

        await viewer.click("Bear")
        await viewer.press("3")
        assert line_with(viewer, "─✓").count("✓") == 2

        await viewer.press("escape")
        assert line_with(viewer, "─✓").count("✓") == 1

        await viewer.pilot.resize_terminal(*WIDE)
        await viewer.press("left", "space", "enter")
        assert table.played == ["sell", "bear+kite"]


@in_a_loop
async def test_a_panel_can_stand_for_a_move_that_names_nothing():
    screen = SCREEN.replace("stalls | bag", "stalls | bag, till")
    table = SeededTable(fairground(screen + '[text.till]\nlines = "<x>"\n' + TILL))
    async with viewing(table) as viewer:
        await viewer.click("The till")
        await viewer.click("The till")

        assert table.played == ["sell"]


TILL = '[text.x]\nlines = "The till"\nmove = "sell"\n'


@in_a_loop
async def test_the_cursor_is_on_the_viewers_own_copy():
    everyones = '[slots.theirs]\nrepeat = "you in reversed(players)"\ntitle = "{you}"\n'
    everyones += 'each = "place in every stall"\nshow = "{place} of {you}"\n'
    async with viewing(
        SeededTable(fairground('narrow = ["theirs", "moves | log"]\n' + everyones))
    ) as viewer:
        assert viewer.lit == "[Tent of Moth]"


@in_a_loop
async def test_the_cursor_is_on_the_cards_of_the_choice_and_not_on_others_like_them():
    shelf = '[hand.shelf]\ntitle = "Shelf"\neach = "card in bag + [whistle]"\nshow = "{card}?"\n'
    async with viewing(
        SeededTable(fairground(SCREEN.replace("| bag", "| shelf | bag") + shelf))
    ) as viewer:
        await viewer.press("3")

        assert viewer.lit.strip() == "Bear"


@with_host
async def test_esc_takes_back_the_choices_of_this_turn_but_not_its_end(host):
    ann, _ = await host.two_players(game="ladder")
    async with viewing(ann) as viewer:
        await viewer.press("2")
        await viewer.sees("esc back")
        await viewer.press("escape")
        await until(lambda: not ann.snapshot().can_undo)
        await viewer.sees("▶ 2 ")
        assert "leaps" not in viewer.text

        await move(ann, "step", "leap")
        await viewer.sees("Waiting for")
        await viewer.press("escape")
        assert "leaps" in viewer.text


@pytest.mark.parametrize(
    ("keys", "is_over"), [("12", True), ("192", False), (["1", "enter"], False)]
)
@with_host
async def test_keys_may_be_typed_ahead_within_a_turn_until_one_is_wrong(host, keys, is_over):
    ann, _ = await host.two_players(game="ladder")
    async with viewing(ann) as viewer:
        type_at_once(viewer, *keys, "c")
        await viewer.sees("Say:")

        assert "steps" in viewer.text
        assert (ann.snapshot().decision is None) == is_over


@pytest.mark.parametrize("size", [NARROW, WIDE, (200, 55)])
@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends"])
def test_the_arrows_reach_every_move_and_each_has_its_own_key(name, size):
    table, pointed = SeededTable(backline.load(name), players=3), 0
    for _ in range(12):
        snapshot = table.snapshot()
        moves = MoveList(snapshot.decision, snapshot.labels, lambda _: ())
        moves.point_among(Scene(snapshot, *size), "")
        if things := moves.things:
            pointed += 1
            reached = [things.here]
            for choice in reached:
                for direction in DIRECTIONS:
                    things.go(choice)
                    things.move(direction)
                    reached += [things.here] * (things.here not in reached)
            listed = snapshot.decision.candidates or snapshot.decision.moves
            assert {it.number for it in reached} >= set(range(len(listed)))
            assert len({it.key for it in things.rows} - {""}) == len(listed)
        table.play_once()

    assert pointed >= 3


@in_a_loop
async def test_only_the_loose_dice_stand_for_picking_which_to_roll():
    table = SeededTable(backline.load("rock-and-roll"))
    table.play_until(lambda state: "pick" in state.moves())
    async with viewing(table) as viewer:
        moves = viewer.app.screen.move_list
        moves.pointer.go_to("pick")

        assert len(moves.things.here.things) == len(table.state.view(0)["table"]["loose"])


@pytest.mark.parametrize("move", ["new_outfit", "flyer:", "sell:"])
def test_a_small_garage_rock_table_draws_what_is_being_chosen_from(move):
    bot = backline.bot("easy", seed=1)
    table = SeededTable(backline.load("garage-rock"), 3, seed=2, bot=bot)
    table.play_until(lambda state: any(it.startswith(move) for it in state.moves()))
    snapshot = table.snapshot()
    moves = MoveList(snapshot.decision, snapshot.labels, lambda _: ())

    moves.point_among(Scene(snapshot, *NARROW), "")

    rows = zip(moves.things.rows, moves.chooser.decision.moves, strict=True)
    assert {bool(row.things) for row, it in rows if it.id.startswith(move)} == {True}

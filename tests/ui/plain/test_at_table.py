import re
import time

import pytest

import backline
from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from tests.support.auction import auction
from tests.support.fairground import fairground
from tests.support.hall import finish, move, with_host
from tests.support.plain import Reader

PICKING = """
kind fruit is apple, fig, lime, pear, plum
each player has:
    basket: group of fruit
to play:
    turn of first(players):
        choose 2..3 picked from every fruit asking "Which fruit?"
        say "Taken: {picked}."
rank players by count(basket)
"""


async def reading(host, table, name="ann"):
    return Reader(await host.visitor(name), table)


async def at_the_fair(host):
    await host.restart([fairground()])
    ann, bob = await host.two_players(game="fairground")
    return await reading(host, ann), bob


@with_host
async def test_a_decision_is_numbered_with_what_each_move_would_change(host):
    ann, _ = await at_the_fair(host)

    assert (await ann.hears()).splitlines()[1:] == [
        "Seat 1: ann, you.",
        "Seat 2: bob.",
        "You see your bag: Bear, Kite, Kite.",
        "the fair",
        "Your move: At the fair",
        "1. Visit the Tent (coins 2 to 1)",
        "2. Visit the Wheel (coins 2 to 1)",
        "3. Sell prizes (next: Sell which?)",
        "Choose 1 to 3, or type help:",
    ]
    assert ann.bells == 1


@pytest.mark.parametrize("answer", ["2", " 2. ", "２", "visit:wheel", "play visit:wheel"])
@with_host
async def test_a_move_is_made_by_its_number_or_its_id(host, answer):
    ann, _ = await at_the_fair(host)
    await ann.hears()

    assert await ann.answer(answer, "bob.\n") == "ann visits the Wheel\nWaiting for bob.\n"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("0", "not a choice"),
        ("4", "not a choice"),
        ("9" * 900, "not a choice"),
        ("1 2", "Give one number"),
        ("-1", "not a move or a command"),
        ("²x", "not a move or a command"),
        ("bord", 'did you mean "board"'),
        ("visit:moon", "not on offer"),
        ("say", "say TEXT"),
        ("remove 9", "seat's number"),
        ("look dragons", "Nothing there says that"),
    ],
)
@with_host
async def test_a_wrong_answer_changes_nothing_and_the_question_stands(host, answer, cause):
    ann, bob = await at_the_fair(host)
    await ann.hears()
    before = bob.snapshot().revision

    assert cause in await ann.answer(answer)
    assert bob.snapshot().revision == before


@with_host
async def test_a_number_typed_before_its_question_makes_no_move(host):
    ann, bob = await at_the_fair(host)
    await ann.hears()
    await ann.answer(1, "Waiting for bob")

    await ann.answer(1, "It is not your move")
    early = time.monotonic()
    await move(bob)
    await ann.hears()
    ann.type(1, at=early)

    assert "before the question" in await ann.hears()
    assert bob.snapshot().to_act == 0


@with_host
async def test_piped_lines_wait_for_their_questions_and_play_a_whole_game(host):
    table, bob = await host.two_players(first=1)
    ann = await reading(host, table)

    ann.pipe(*[1] * 9)
    await finish(bob)

    await ann.running
    first, second = bob.snapshot().standings
    assert ann.text.count("ann plays") == 2
    assert re.search(
        rf"Final standings\nPlace 1: .* with {first.score}\..*\nPlace .* with {second.score}\.",
        ann.text,
    )
    assert ann.visit.farewell == ""


@with_host
async def test_the_board_the_rules_and_the_reasons_are_read_without_frames(host):
    ann, _ = await at_the_fair(host)
    await ann.hears()

    assert await ann.answer("why", "\n") == "Ride the coaster: it costs 9 coins\n"
    assert await ann.answer("look", "bag\n") == "look 1: Stalls\nlook 2: ann's bag\n"
    assert "Soft and large" in await ann.answer("LOOK bag", "ours\n")
    assert await ann.answer("rules sell", "them.\n") == "Prizes:\nSell them.\n"
    await ann.answer("board", "(?s)Stalls:.*Kite")
    assert not re.search("[\u2500-\u259f\x1b]", ann.text)


@with_host
async def test_a_watcher_is_told_nothing_private_and_stays_to_the_end_with_no_input(host):
    ann, bob = await host.two_players()
    player, cat = await reading(host, ann), await reading(host, await host.watch("cat", ann), "cat")
    cat.pipe()
    await player.hears(r"You hold .* \(only you see this\)")

    await finish(ann, bob)

    await cat.hears("Final standings")
    assert "You hold" not in cat.text
    assert "Your move" not in cat.text
    assert cat.text.count(" plays ") == 4


@with_host
async def test_an_undo_is_told_and_the_question_is_asked_again(host):
    ann, _ = await at_the_fair(host)
    await ann.hears()
    await ann.answer(1, "Waiting for bob.\n")

    again = await ann.answer("undo")

    assert "back" in again.splitlines()[0]
    assert "1. Visit the Tent (coins 2 to 1)" in again
    assert "ann visits the Tent" in await ann.answer(1, "Waiting")


@with_host
async def test_chat_does_not_repeat_the_question_and_can_be_muted(host):
    ann, bob = await at_the_fair(host)
    await ann.hears()

    await bob.say("Choose 1 to 9")
    assert await ann.hears("\n") == "Chat, bob: Choose 1 to 9\n"
    await ann.answer("mute BOB", "bob is muted")
    await bob.say("unheard")
    await ann.answer(1, "ann visits")

    assert "unheard" not in ann.text
    assert ann.text.count("Your move") == 1


@with_host
async def test_resigning_needs_a_second_word(host):
    ann, bob = await at_the_fair(host)

    await ann.answer("resign", "resign yes")
    assert bob.snapshot().status == "playing"

    await ann.answer("resign yes", r"Place 2: ann \(you\) \(resigned\)")


@pytest.mark.parametrize(
    ("answers", "taken"),
    [
        (["2 4"], "Fig, Pear"),
        (["2", "3", "4"], "Fig, Pear"),
        (["1", "1", "1"], "Apple, Fig, Lime"),
        (["1", "clear", "1 2 3 4", "3 3", "4,5"], "Pear, Plum"),
    ],
)
@with_host
async def test_several_things_are_picked_on_one_line_or_one_at_a_time(host, answers, taken):
    manifest = 'format = 1\nname = "Fruit"\nplayers = [2]\n'
    await host.restart([load_game([Source("fruit", {"game.toml": manifest, "a.rules": PICKING})])])
    ann = await reading(host, await host.open(game="fruit", bots=1))

    ann.pipe(*answers)

    await ann.hears(f"Taken: {taken}\\.")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["garage-rock", "rock-and-roll", "label-legends"])
@with_host
async def test_a_shipped_game_can_be_read_and_played_to_its_end_by_first_choices(host, name):
    game = backline.load(name)
    await host.restart([game])
    players = game.player_counts[0]
    ann = await reading(host, await host.open(game=name, players=players, bots=players - 1))

    ann.pipe(1, 1, "board", "rules house", *[1] * 2000)

    await ann.running
    assert "Final standings" in ann.text
    assert "That is not" not in ann.text


@with_host
async def test_a_lone_line_that_ends_the_input_waits_for_its_question(host):
    await host.restart([fairground()])
    ann, bob = await host.two_players(game="fairground")
    reader = await reading(host, bob, "bob")
    reader.type("visit:wheel")
    reader.pipe()
    await reader.hears("Waiting for ann.")

    await move(ann, "visit:tent")

    assert "not your move" not in await reader.hears("bob visits the Wheel")


@with_host
async def test_answers_are_sealed_and_anothers_does_not_repeat_the_question(host):
    await host.restart([auction()])
    ann = await host.open(game="trial", players=3)
    bob, cat = await host.join("bob", ann), await host.join("cat", ann)
    reader = await reading(host, bob, "bob")
    await reader.hears()

    await move(cat, "rug", "9")
    assert await reader.hears("answered.\n") == "cat has answered.\n"
    assert 'for 2, type "1" or "play 2"' in await reader.answer("lamp")
    assert await reader.answer("play 5", "Waiting.*\n") == (
        "Your answer: Lamp; Bid 5. Type undo to change it.\nWaiting for ann.\n"
    )
    assert "Which lot?" in await reader.answer("undo")

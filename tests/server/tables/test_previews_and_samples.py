"""What a bot at a table imagines agrees with what it saw, and cannot harm the real game."""

import asyncio
import pickle

import pytest

from backline_engine.lab.entrants import enter
from backline_engine.lab.playtest import Playtest
from backline_engine.loading import load_game
from backline_engine.protocol import Refused
from backline_engine.testing.conformance.suite import Suite
from backline_rules.content.sources import Source
from backline_server.tables import bot_pool
from tests.support import secretive_games
from tests.support.hall import finish, move, think_on_threads, until, with_host

COUNTDOWN = """
each player has:
    points: number
the table has:
    left: number, starting at 2
to play:
    for each player in players:
        turn of player:
            choose n from 1..2
            gain n points
            lose 1 left
rank players by points
"""
FAULTY_WORTH = COUNTDOWN + "worth = 100 * points + 60 / (left - 1)\n"

PEEKING = """
kind card is ace, king, queen
each player has:
    points: number
the table has:
    deck: pile of card, seen by nobody
to play:
    add every card to deck
    shuffle deck
    turn of first(players):
        choose one:
            a "Ace" if first(deck) is ace: gain 1 points
            k "King" if first(deck) is king: gain 1 points
            q "Queen" if first(deck) is queen: gain 1 points
            rest "Rest": gain 0 points
rank players by points
worth = points
"""


def game_of(rules):
    manifest = 'format = 1\nname = "Sketch"\nplayers = [2]\n'
    return load_game([Source("sketch", {"game.toml": manifest, "game.rules": rules})])


@pytest.fixture(autouse=True)
def thinking_in_this_process(monkeypatch):
    think_on_threads(monkeypatch)


@with_host
async def test_a_faulty_worth_refuses_the_hint_and_leaves_the_bot_to_play_at_random(host, caplog):
    await host.restart([game_of(FAULTY_WORTH)])
    ann = await host.open(game="sketch", bots=1, level="medium")

    with pytest.raises(Refused, match="There is no hint"):
        await ann.hint()
    await finish(ann)

    assert ann.snapshot().problem == ""
    assert "a bot imagined, at sketch/game.rules:13" in caplog.text


def test_a_faulty_worth_fails_in_the_lab_and_in_random_games():
    game = game_of(FAULTY_WORTH)

    assert "divides by zero" in Playtest(game, ["medium"] * 2).play(0).problem
    assert [it.promise for it in Suite(game).failures(2)] == ["worth can be worked out"]


@with_host
async def test_a_move_that_would_break_the_rules_has_no_preview_and_stops_nothing(host):
    await host.restart([game_of(COUNTDOWN.replace("gain n points", "gain 2 / (2 - n) points"))])
    ann, bob = await host.two_players(game="sketch")

    assert ann.preview("2") is None
    assert ann.preview("1") is not None
    await move(ann, "1")
    assert bob.snapshot().status == "playing"


def test_a_bot_whose_sample_has_another_menu_still_makes_a_real_move(tmp_path):
    (file := tmp_path / "first.py").write_text(
        "class First:\n    def choose(self, state):\n        return state.moves()[0]\n"
    )
    state = game_of(PEEKING).new(2, seed=1)

    for seed in range(20):
        assert asyncio.run(bot_pool.BotPool(1).choose("medium", state)) in state.moves()
        assert enter(f"{file}:First", seed).choose(state) in state.moves()


@with_host
async def test_nobody_is_told_why_a_bots_move_was_not_on_offer(host, monkeypatch):
    async def choose(*_):
        return "a secret"

    monkeypatch.setattr(bot_pool.BotPool, "choose", choose)
    ann = await host.open(bots=1, first=1)

    await until(lambda: ann.snapshot().problem)

    assert ann.snapshot().problem == "Moth cannot move yet. Its move was not on offer."


CLUES = """
kind card is ant, bee, cat, dog
each player has:
    points: number
the table has:
    deck: pile of card, seen by nobody
    shown: pile of card
to play:
    repeat 4 times:
        clear deck
        clear shown
        add every card to deck
        shuffle deck
        say "Its name is number {position(first(deck), every card)} in the alphabet"
        as each of players:
            choose guess from every card
            if guess is first(deck): gain 1 points
        deal 1 from deck to shown
rank players by points
"""


@pytest.fixture
def sent(monkeypatch):
    """Each sample as the bot's process receives it."""
    samples = []

    async def think(_, level, sample):
        samples.append(pickle.loads(pickle.dumps(sample)))
        return bot_pool._think("medium", samples[-1])

    monkeypatch.setattr(bot_pool.BotPool, "_think", think)
    return samples


@with_host
async def test_a_bot_at_a_table_acts_on_a_clue_in_the_log(host, sent):
    await host.restart([game_of(CLUES)])
    ann = await host.open(game="sketch", bots=1, level="medium")

    await finish(ann)

    assert {it.seat: it.score for it in ann.snapshot().standings}[1] == 4


def hand_in(state, seat):
    return set(state.view(seat)["seats"][seat]["hand"])


@with_host
async def test_a_bot_at_a_table_knows_the_hand_that_it_passed(host, sent):
    await host.restart([secretive_games.draft()])

    await finish(await host.open(game="trial", bots=2, level="medium"))

    first, second, *_ = (it for it in sent if it.to_act == 1)
    for seed in range(5):
        assert hand_in(second.sample(1, seed), 2) < hand_in(first, 1)


@with_host
async def test_a_bot_at_a_table_knows_who_did_not_follow_suit(host, sent):
    """The deal is the table's own, but with so many suits somebody nearly always fails to."""
    await host.restart([secretive_games.tricks("abcdefgh", ranks=3, each=7)])

    await finish(await host.open(game="trial", bots=2, level="medium"))

    lacking = set()
    for sample in sent:
        trick = sample.view(None)["table"]["trick"]
        if len(trick) == 2 and trick[1][0] != trick[0][0]:
            lacking.add(((sample.to_act - 1) % 3, trick[0][0]))
        world = sample.sample(sample.to_act, 0)
        assert not lacking & {(seat, it[0]) for seat in range(3) for it in hand_in(world, seat)}

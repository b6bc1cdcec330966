"""Games that are played in the sandbox, against the closures' review of their records."""

import pytest

import backline
from backline_engine.chance import SeededChance
from backline_engine.lab.compiled import CompiledTable
from backline_engine.lab.playtest import FinishedGame, Playtest
from backline_engine.lab.tally import items_in_play
from backline_engine.wasm.errors import SlowEngineWarning
from backline_engine.wasm.steps import NotedChance
from tests.support.drafting import game_of, market
from tests.support.shipped import GAMES

PLAIN = "each player has:\n    points: number\n"


def played_and_replayed(game, seating, seed=0):
    blank = game.before_set_up(len(seating), {}, SeededChance(0))
    table = CompiledTable(game.backend.sandbox(), blank, 10_000)
    played = table.play(seed, seating, ())
    state = game.before_set_up(len(seating), {}, NotedChance(table.steps(), SeededChance(0)))
    game.begin(state)
    for move in table.moves():
        state.play(move)
    return played, state


def assert_same_figures(game, seating):
    played, state = played_and_replayed(game, seating)
    review = state.review()
    # Compiled rules do not call a routine that is empty, and no report mentions one.
    for each in (review, played.review):
        each.coverage.instructions -= {
            it.entry.at for it in game.program.routines if it.length == 1
        }

    assert played.review == review
    assert (played.end.scores, played.end.returns) == (state.scores, state.returns)
    assert played.moves == sum(isinstance(it, str) for it in state.steps())


@pytest.fixture
def no_closures(monkeypatch):
    monkeypatch.delattr(Playtest, "on_closures")


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_the_figures_gathered_are_those_of_a_review(name):
    game = backline.load(name)

    assert_same_figures(game, ["random"] * game.player_counts[0])


def test_what_a_bot_only_imagines_is_not_counted():
    game = market('[ware.salt]\nvalue = -9\neffect = "lose 1 coins"', "worth = coins\n")

    assert_same_figures(game, ["medium", "easy", "random"])


@pytest.mark.parametrize(
    ("name", "bots"),
    [
        ("kuhn-poker", ["medium"] * 2),
        ("liars-dice", ["medium"] * 2),
        ("rock-and-roll", ["easy"] * 2),
    ],
)
def test_a_game_does_not_depend_on_those_played_before_it(no_closures, name, bots):
    """Or else a report would depend on how its games were shared out."""
    playtest = Playtest(backline.load(name), bots)

    forwards, backwards = (list(playtest.games(it)) for it in ([0, 1, 2], [2, 1, 0]))

    assert forwards == backwards[::-1]


def test_a_score_that_has_no_value_for_a_while_is_followed():
    game = game_of(
        f"{PLAIN}rank players by 12 / points\nto play:\n    for each player in players:\n"
        "        turn of player:\n            choose n from 1..3\n            gain n points\n"
    )

    assert_same_figures(game, ["random"] * 2)


def test_an_item_that_is_forced_at_set_up_is_in_every_game(no_closures):
    playtest = Playtest(market(), ["random"], options={"rounds": 1}, force=["ware.fig"])

    in_play = [items_in_play(it) for it in playtest.games(range(20))]

    assert all("ware.fig" in it for it in in_play)
    assert len(set(map(frozenset, in_play))) > 1


def test_an_item_that_is_shuffled_only_later_is_forced_too():
    game = game_of(
        f"kind card\n{PLAIN}the table has:\n    deck: pile of card\nrank players by points\n"
        "to play:\n    turn of players[1]:\n        choose n from 1..2\n"
        "        add every card to deck\n        shuffle deck\n"
        "        gain (1 if first(deck) is ace else 0) points\n",
        items="[card]\nace = {}\ntwo = {}\nsix = {}\n",
    )

    games = Playtest(game, ["random"] * 2, force=["card.ace"]).games(range(12))

    assert {it.scores[0] for it in games} == {1}


def test_a_game_that_the_kernel_cannot_follow_is_finished_by_the_closures():
    game = game_of(
        f"{PLAIN}rank players by points\nto play:\n    turn of players[1]:\n"
        "        choose n from 1..2\n        repeat 3 times:\n            repeat 9000 times:\n"
        "                gain 1 points\n"
    )

    finished = Playtest(game, ["random"] * 2).play(0)

    assert finished.review.sources[0].keys() == {"play", "long moves"}
    assert finished.scores == [27_000, 0]


def test_a_game_that_breaks_only_in_the_sandbox_is_reported(monkeypatch):
    monkeypatch.setattr(CompiledTable, "broke_the_rules", True)
    monkeypatch.setattr(Playtest, "_in_sandbox", lambda *_: None)

    with pytest.warns(SlowEngineWarning, match="disagree about whether game 4 breaks"):
        assert isinstance(Playtest(market(), ["random"]).play(4), FinishedGame)

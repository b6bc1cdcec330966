import pickle

import pytest

from backline_engine.tracing.coverage import Coverage
from backline_rules.text import plain
from tests.support.sketches import SHUFFLED, played, sketch, turn

PRIZES = """
kind prize:
    effect: effect
to bow: gain 16 points
"""


def test_points_are_put_down_to_the_nearest_label_then_the_item_then_the_procedure():
    state = turn(
        """
        gain 1 points for "dice"
        do cup.effect
        do cup.effect for "finals"
        bow
        lose 3 players[2].points for "fines"
        """,
        PRIZES,
        """[prize.cup]\neffect = 'gain 2 points'""",
    )

    assert played(state, "rest").review().sources == [
        {"bow": 16, "prize": 2, "finals": 2, "dice": 1},
        {"fines": -3},
    ]


def test_a_score_that_counts_cards_is_followed_through_deals():
    game = sketch("""
        to play:
            add every card to deck
            for each player in players:
                turn of player:
                    deal 2 from deck to down for "draws"
                    choose n from [1]
            deal 1 from players[1].down to players[2].down for "fees"
    """)
    source = game.sources[0]
    rules = source.files["table.rules"].replace("by points", "by count(down) + coins")
    game = type(game)([type(source)("counted", {**source.files, "table.rules": rules})])

    review = played(game.new(2), "1", "1").review()

    assert review.sources == [
        {"the start": 3, "draws": 2, "fees": -1},
        {"the start": 3, "draws": 2, "fees": 1},
    ]
    assert review.by_turn == [[3, 3], [5, 3], [4, 6]]


def test_a_review_waits_for_the_end_unless_none_will_come():
    state = turn("gain 2 points")

    with pytest.raises(ValueError, match="only once it is over"):
        state.review()
    assert state.review(unfinished=True).sources == [{"play": 2}, {}]


def test_coverage_names_what_never_ran():
    state = turn(
        """
        choose one:
            buy "Buy" for each card in [ant, bee, elk]:
                pay price(card) coins
                add card to row
            skip "Skip":
                bow
        if coins > 5:
            gain 1 points
            gain 2 points
        """,
        PRIZES + "define price(card: card) = card.value\n"
        "change price(card) by 1 if card is bee\nchange price(card) by 1 if card is dog",
        "[prize.cup]\neffect = 'gain 2 points'",
    )

    coverage = played(state, "buy:ant", "rest").review().coverage

    assert [(str(it.place), it.what) for it in coverage.unreached(state.game.program)] == [
        ("sketch/game.rules:8", 'the choice "skip"'),
        ("sketch/game.rules:10", 'this part of "to play"'),
        ("sketch/game.rules:18", '"to bow"'),
        ("sketch/game.rules:21", "this change"),
        ("sketch/more.toml:2", "the effect of prize.cup"),
    ]
    assert {name for seat, name in coverage.offered if seat == 0} == {
        *("card.ant", "card.bee", "move.buy", "move.skip")
    }
    assert set(coverage.taken) == {(0, "card.ant"), (0, "move.buy"), (1, "move.rest")}
    assert coverage.seen == {"card.ant"}


def test_coverage_is_filled_by_the_game_and_not_by_its_clones():
    game, coverage = turn("choose card from [ant, bee]").game, Coverage()
    state = game.new(2, 0, coverage=coverage)

    played(state.clone(), "bee")
    played(state.sample(0, 1), "bee")
    state.preview("bee")
    state.play("ant")
    coverage.merge(pickle.loads(pickle.dumps(coverage)))

    assert coverage.taken == {(0, "card.ant"): 2}


def test_worth_is_the_games_estimate_or_else_the_score():
    plain_state = turn("gain 2 points")
    state = turn("gain 2 points", "worth = 10 * points + coins\nchange worth by 100 if points > 0")

    assert (plain_state.has_worth, [*map(plain_state.worth, (0, 1))]) == (False, [2, 0])
    assert (state.has_worth, [*map(state.worth, (0, 1))]) == (True, [123, 3])


def test_a_moment_keeps_its_values_and_the_public_position_of_that_instant():
    state = turn(
        """
        add ant to hand
        gain 1 points
        say "Ta-da" showing fanfare(points + 1, [bee])
        gain 5 points
        """,
        "moment fanfare(volume: number, cards: list of card)",
    )

    (line,) = state.log(1)

    moment, seat = line.moment, line.moment.view.to_json()["seats"][0]
    assert (plain(line.text), moment.name, moment.you) == ("Ta-da", "fanfare", 0)
    assert (moment.values, seat["points"], seat["hand"]) == ((2, (1,)), 1, [None])


DEAL = "choose n from [1]\nadd every card to down\nshuffle down\ndeal 2 from deck to row"


def test_forced_items_top_the_first_shuffle_only_and_replay_without_being_told():
    game = turn(DEAL, SHUFFLED).game
    states = [played(game.new(2, seed, force=["card.elk", "bee"]), "1") for seed in range(8)]

    assert all(state.view(0)["table"]["row"] == ["elk", "bee"] for state in states)
    assert len({state.steps()[2]["chance"][0] for state in states}) > 1
    assert game.resume(2, {}, states[0].steps()).view(0) == states[0].view(0)


def test_an_item_is_still_forced_in_a_game_resumed_before_its_shuffle():
    game = turn(DEAL).game

    for _ in range(6):
        state = played(game.resume(2, {}, [], force=["dog"]), "1")
        assert state.steps()[1]["chance"][0] == "dog"


def test_an_item_that_cannot_be_forced_is_refused():
    game = turn(DEAL, "kind town is leeds").game

    assert game.forceable == ("card.ant", "card.bee", "card.cat", "card.dog", "card.elk")
    with pytest.raises(ValueError, match=r'did you mean "card\.elk"'):
        game.new(2, force=["card.elf"])
    with pytest.raises(ValueError, match="never shuffled or rolled"):
        game.new(2, force=["leeds"])

import pytest

import backline
from backline_engine.records.reloading import replay_under
from backline_engine.scenarios import lesson
from tests.support.dicey import dicey


@pytest.fixture
def before():
    game = dicey("""
        scenario "So far" for 2 players:
            chance [bee, ant], 1, 2, 6
            play "throw", "draw", "throw", "draw", "throw", "use:bee"
            offers "throw"
    """)
    return lesson(game, game.program.scenarios[0])[-1].state


def under(before, **edits):
    return replay_under(dicey(**edits), before.players, before.options, before.steps())


def test_the_same_moves_and_dice_give_the_edited_result(before):
    replayed = under(before, cards_toml=("gain 3 points", "gain 5 points"))

    assert (replayed.kept, replayed.total, replayed.stopped_by) == (6, 6, "")
    assert replayed.state.view(0)["seats"][0] == {"coins": 7, "points": 5, "hand": []}


def test_it_stops_before_a_move_that_is_no_longer_legal(before):
    replayed = under(before, cards_toml=("price = 2", "price = 50"))

    assert (replayed.kept, replayed.total) == (5, 6)
    assert "needs 50 coins" in replayed.stopped_by
    assert replayed.state.moves() == ["draw", "rest"]


def test_it_stops_before_a_move_that_breaks_the_new_rules(before):
    replayed = under(before, cards_toml=("gain 3 points", "gain 3 / (points * 0) points"))

    assert replayed.kept in (4, 5)
    assert "divides by zero" in replayed.stopped_by


@pytest.mark.parametrize(
    "edit",
    [
        {"cards_toml": ("[card.cat]", "[card.dog]")},
        {"game_rules": ("* 4 to deck", "* 9 to deck")},
        {"game_rules": ("    shuffle deck", "    roll omen from players\n    shuffle deck")},
        {"game_rules": ("from 1..6", "from 1..5")},
    ],
)
def test_a_changed_deck_or_die_keeps_the_cards_dealt_and_gives_a_valid_record(before, edit):
    replayed = under(before, **edit)

    assert replayed.kept == 6
    assert replayed.state.view(1)["seats"][1] == {"coins": 4, "points": 0, "hand": ["ant"]}
    assert backline.replay(replayed.state.record()).view(0) == replayed.state.view(0)


def test_an_option_that_is_gone_is_dropped(before):
    edits = {
        "game_toml": ("option.rich", "option.posh"),
        "game_rules": ("where rich", "where posh"),
    }

    assert under(before, **edits).state.options == {"posh": False}


def test_a_number_of_players_that_is_gone_is_an_error(before):
    with pytest.raises(ValueError, match="is for 3 players"):
        under(before, game_toml=("[2, 3]", "[3]"))

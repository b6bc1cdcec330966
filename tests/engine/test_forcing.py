"""An item that is forced comes up, or else whoever forced it is told."""

import itertools
from types import SimpleNamespace

import pytest

import backline
from backline_engine import forcing
from tests.support.sketches import played, turn

WAIT = "choose n from [1, 2]\n"


@pytest.mark.parametrize(
    ("name", "force", "players", "complaint"),
    [
        ("garage-rock", ["soggy_spoon"], 2, "never shuffled or rolled"),
        ("garage-rock", ["rotten_roll"], 4, "never shuffled or rolled"),
        ("garage-rock", ["bot_1"], 3, "with 3 players"),
        ("garage-rock", ["spin_city", "gig.spin_city"], 2, "2 times: .* only 1 copy"),
        ("rock-and-roll", ["magpie"], 2, "these options"),
        ("rock-and-roll", ["request"] * 3, 2, "only 2 copies"),
        ("label-legends", ["joker"], 3, "these options"),
    ],
)
def test_what_cannot_come_up_is_refused_for_a_table_and_warned_of_in_python(
    name, force, players, complaint
):
    game = backline.load(name)

    with pytest.raises(ValueError, match=complaint):
        game.forced(force, players)
    with pytest.warns(UserWarning, match=complaint):
        state = game.new(players, 1, force=force)
    assert game.resume(players, {}, state.steps(), force=force).view(0) == state.view(0)


def test_the_items_on_offer_are_those_that_some_table_deals():
    offered = set(backline.load("garage-rock").forceable)

    assert len([it for it in offered if it.startswith("gig.")]) == 29 - 2
    assert "bot_card.bot_1" in offered
    assert "musician.joker" in backline.load("label-legends").forceable


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(4))
def test_an_item_forced_twice_comes_up_twice(seed):
    state = backline.load("rock-and-roll").new(2, seed, force=["request"] * 2 + ["solo"] * 6)

    assert [state.view(seat)["seats"][seat]["hand"] for seat in (0, 1)] == [["request"]] * 2
    assert state.view(0)["table"]["loose"] == ["solo"] * 6


@pytest.mark.parametrize(
    "body",
    [
        "roll face from [ant, bee]",
        "roll face from (every card where card.value < 3)",
        "add [ant, bee] to row\nmove row to deck\nshuffle deck",
    ],
)
def test_what_is_dealt_only_after_a_choice_is_read_from_the_rules(body):
    assert turn(WAIT + body).game.forceable == ("card.ant", "card.bee")


def test_an_item_that_set_up_shuffles_only_sometimes_can_be_forced():
    set_up = "to set_up:\n roll n from 1..6\n add ant if n < 6 else bee to deck\n shuffle deck"

    assert turn(WAIT, set_up).game.forceable == ("card.ant", "card.bee")


def test_a_face_that_is_still_due_survives_a_restart():
    game = turn(f"roll one_face from every card\n{WAIT}roll other from every card").game
    steps = game.new(2, force=["elk", "elk"]).steps()

    for _ in range(6):
        state = played(game.resume(2, {}, steps, force=["elk", "elk"]), "1")
        assert state.steps() == [{"chance": ["elk"]}, "1", {"chance": ["elk"]}]


@pytest.mark.parametrize(("pauses", "is_refused"), [(1, True), (2, False)])
def test_one_pause_does_not_end_the_trials_but_slow_ones_do(monkeypatch, pauses, is_refused):
    game = backline.load("garage-rock")
    readings = itertools.chain(range(pauses), itertools.repeat(pauses))
    monkeypatch.setattr(forcing, "time", SimpleNamespace(thread_time=lambda: next(readings)))

    found = forcing.Forcing(game.machine, has_opening=False).complaint(
        ["gig.soggy_spoon"], None, {}
    )

    assert bool(found) == is_refused

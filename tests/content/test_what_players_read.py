"""What the shipped games tell players and spectators is true."""

import re

import pytest

import backline
from backline.library import CONTENT
from backline_engine.loading import load_game, opening_with
from backline_rules.cards import cards
from backline_rules.content.sources import Source, read_source
from backline_rules.text import plain
from tests.support.shipped import GAMES
from tests.support.table_screen import NARROW, WIDE, SeededTable, in_a_loop, viewing

SIGNING = """
scenario "Signing" for 3 players with conductor = true:
    given:
        for each player in players:
            move player.hand to deck
            move player.fans to deck
            as player: take_hype
        move [{held}] from deck to band_area
        move [{offered}] from deck to players[2].waiting_room
        deal 1 from deck to fans
    start: sign_musicians
    expect deciding is you
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_the_seat_that_goes_first_at_the_table_makes_the_first_move(name):
    game = backline.load(name)

    assert {game.new(n, seed).to_act for n in game.player_counts for seed in range(6)} == {0}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("held", "offered", "words"),
    [
        ("rock rock rock", "rock", "band +4♥"),
        ("rock rock rock", "rock jazz", "band +3♥"),
        ("rock rock rock punk punk punk", "rock punk", "2 bands +7♥"),
        ("rock rock rock punk punk punk jazz jazz jazz", "rock punk jazz", "3 bands +9♥"),
        ("rock rock rock punk punk punk", "rock rock punk punk", "2 bands +6♥"),
        ("rock rock rock punk punk punk", "rock rock punk", "2 bands up to +7♥"),
        ("rock rock rock", "rock rock rock rock rock", "2 bands +8♥"),
        ("rock rock rock punk punk punk", "rock joker", "with * up to +7♥"),
    ],
)
def test_a_signing_says_what_all_its_bands_bring(held, offered, words):
    rules = SIGNING.format(held=held.replace(" ", ", "), offered=offered.replace(" ", ", "))
    files = {"mod.toml": 'format = 1\ngame = "label-legends"', "scenarios/a.rules": rules}
    game = load_game([read_source(CONTENT / "label-legends"), Source("mod", files)])
    state = opening_with(game, game.program.scenarios[0]).new(3, 1, {"conductor": True})

    (label,) = (plain(it.label) for it in state.decision().moves if it.id == "sign:seat1")
    state.play("sign:seat1")

    assert label.endswith(f", {words}")
    assert most_fans(state) == int(words[-2])


def most_fans(state):
    """The fee took the fan that the label began with."""
    if state.to_act != 0:
        return len(state.view(0)["seats"][0]["fans"])
    outcomes = [state.clone() for _ in state.moves()]
    for outcome, move in zip(outcomes, state.moves(), strict=True):
        outcome.play(move)
    return max(map(most_fans, outcomes))


def test_no_gig_asks_for_a_song_that_any_set_would_have():
    game = backline.load("garage-rock")
    kinds = game.program.kinds

    assert all(
        kinds["song"].ids.index("any_song") not in it for it in kinds["gig"].fields["match"].values
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
@in_a_loop
async def test_a_spectator_is_never_called_you(name):
    game = backline.load(name)
    positions = [lambda state: state.turn >= 2]
    if name == "garage-rock":
        positions.append(lambda state: state.view(0)["table"]["battle_order"])
    if name == "werewolf":  # It has no turns.
        positions = [lambda state: state.view(0)["table"]["date"] == 2]
    for position in positions:
        table = SeededTable(game, players=max(game.player_counts), seed=3, seat=None).play_until(
            position
        )
        async with viewing(table) as viewer:
            for size in (NARROW, WIDE):
                await viewer.pilot.resize_terminal(*size)
                await viewer.press()

                assert not re.search(r"(?i)\byours?\b|\byou\b", viewer.text), viewer.text


def test_a_helpers_condition_is_not_cut_off_in_a_narrow_list_of_moves():
    helpers = [it for it in cards(backline.load("rock-and-roll").program) if it.kind == "helper"]

    assert max(len(f"{it.name}: {it.text}") for it in helpers) <= 38

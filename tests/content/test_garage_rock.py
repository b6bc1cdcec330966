"""What Garage Rock's scenarios cannot say: what is hidden, refused at load, or worth taking."""

import math
import statistics
from collections import Counter
from itertools import combinations_with_replacement

import pytest

import backline
from backline_engine.bots import bot
from backline_engine.loading import load_game
from backline_engine.runtime.layout import CHANCE
from backline_engine.scenarios.runner import ScenarioRun
from backline_rules.content.sources import Source

BEFORE_THE_SPOTS = """
scenario "A band with one token left" for 3 players:
    given:
        clear flyers
        set {token} to 1
        set upgraded to [{stars}]
        set performance_cubes to {cubes}
    start: perform_in_battle
    expect rock_stars == [{stars}] and fans == 0
"""


class EveryDrop:
    """Chance that gives another way for the cubes to fall at each roll, until none is left."""

    def __init__(self):
        self.left = None

    def roll(self, faces, times, name):
        if self.left is None:
            self.left = list(combinations_with_replacement(faces, times))
        drop = self.left.pop()
        orders = math.factorial(times) / math.prod(map(math.factorial, Counter(drop).values()))
        self.odds = orders / len(faces) ** times
        return list(drop)

    def fork(self):
        return self


def expected_fans(state, *moves):
    """Exactly, by the rules, with the best choice of member if the spot leaves one."""
    drops, total = EveryDrop(), 0
    while drops.left != []:
        after = state.clone()
        after.slots[CHANCE] = drops
        for move in moves:
            after.play(move)
        if not after.over:
            return max(expected_fans(state, *moves, it) for it in after.moves())
        total += drops.odds * after.scores[0]
    return total


def spots_worth(row, stars, cubes):
    token = {"flyer": "flyers", "merch": "merch"}[row]
    scenario = BEFORE_THE_SPOTS.format(token=token, stars=stars, cubes=cubes)
    files = {"mod.toml": 'format = 1\ngame = "garage-rock"', "scenarios/it.rules": scenario}
    game = load_game([*backline.load("garage-rock").sources, Source("battle", files)])
    run = ScenarioRun.of(game, game.program.scenarios[0])
    assert run.through(game.program.scenarios[0]) is None
    spots = (move for move in run.state.moves() if move != "keep")
    return {move.rpartition("_")[2]: expected_fans(run.state, move) for move in spots}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "stars", "cubes", "taken", "best"),
    [
        ("flyer", "bassist", 1, [], "fans"),
        ("flyer", "bassist", 7, [], "rhythm"),
        ("flyer", "singer", 7, [], "lead"),
        ("merch", "bassist", 1, [], "fans"),
        ("merch", "bassist, drummer", 5, [], "rhythm"),
        ("merch", "singer, guitarist", 5, [], "lead"),
        # A cube is a step for a random member, so it cannot beat a free choice of member.
        ("flyer", "singer", 4, ["fans", "lead"], "cube"),
        ("merch", "singer", 4, ["fans", "lead"], "cube"),
    ],
)
def test_each_spot_in_the_battle_is_clearly_best_for_some_band(row, stars, cubes, taken, best):
    worth = spots_worth(row, stars, cubes)

    others = [fans for spot, fans in worth.items() if spot not in (best, *taken)]
    assert worth[best] > max(others) + 0.05


def test_the_next_gig_is_face_up_and_the_decks_are_not():
    table = backline.load("garage-rock").new(2, seed=1).view(None)["table"]
    assert table["gig_deck"][0] is not None
    assert table["gig_deck"][1:] == [None] * 8
    assert table["bot_deck"] == [None] * 20


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        ("gig.spin_city.songs = 5", "a Setlist holds only 4"),
        ('gig.spin_city.match = ["nothing"]', "must name a song"),
        ('gig.quarry.match = ["love", "love", "love"]', "no band could match"),
        ("gig.spin_city.match_fans = 0", "both match and match_fans"),
        ("gig.rooftop.level = 4", "4 players need 3 gigs of level 5"),
        ('bot_card.bot_1.arch = "green"', "arch is Blue, Yellow or Red"),
        ("space.red_rack.cones = 3", "more cones than places"),
        ('space.red_rack.bonus = "gain 1 money"', "a bike rack has no bonus"),
        ('shop.academy.location = "blue"', "Red needs two shops"),
        ('stage_track.bass_track.location = "red"', "Blue needs one stage track"),
    ],
)
def test_values_that_cannot_be_played_are_refused_at_load(tmp_path, edit, complaint):
    (tmp_path / "mod.toml").write_text('format = 1\ngame = "garage-rock"\n')
    (tmp_path / "cards.toml").write_text(edit)
    with pytest.raises(backline.ContentError, match=complaint):
        backline.load("garage-rock", mods=[tmp_path])


@pytest.mark.parametrize("players", [2, 4])
def test_the_median_turn_takes_at_most_four_choices(players):
    state, player = backline.load("garage-rock").new(players, seed=1), bot("easy", seed=1)
    choices = Counter()

    while not state.over:
        if state.turn_seat is not None and state.forced_move() is None:
            choices[state.turn] += 1
        state.play(player.choose(state))

    assert len(choices) >= 12 * players
    assert statistics.median(choices.values()) <= 4

"""In the main games, a card says what it is, a move what it gives, the log what changed."""

import random
import re

import pytest

import backline
from backline_engine.protocol import Preferences
from backline_rules.cards import cards
from backline_rules.text import plain
from backline_ui.plain.panels import IN_WORDS
from backline_ui.presenting import lines as ln
from backline_ui.presenting.offline import snapshot_of
from backline_ui.presenting.previews import Previews
from tests.support.table_screen import NAMES

# For each thing that a player has, the words of which one must be in the log when it changes.
RESOURCES = {
    "garage-rock": {
        "fans": r"♥|\bfans?\b",
        "money": r"\$",
        "motivation": "ϟ|Motivation",
        "flyers": "flyer",
        "merch": "merch",
        "demos": "demo tape",
        "performance_cubes": "■|Performance Cube",
        "popularity": "popularity",
        "written": "song|Setlist",
        "setlist": "Setlist|records",
        "upgraded": "Image|Talent|Sound",
        "abilities": "takes",
        "shop_fans": "Super Fan",
        "gig_fans": "Super Fan",
        "stage_position": "step|up 1|takes the stage",
    },
    "rock-and-roll": {
        "fans": "♥",
        "hand": "draws|plays .*:",
        "on_stage": "holds|grows a note|set list",
        "set_list": "set list",
        "labels": "signs",
    },
    "label-legends": {
        "fans": "♥|a fan",
        "hand": "offers|places|refilled",
        "waiting_room": "offers|signs their own|a fan for",
        "band_area": "places|signs their own|a fan for|launches",
        "hype": "hype",
    },
}
# Moves that only lead to a further question, decline something, give what a limit cuts off,
# or say in their own label that they win nothing.
CHANGE_NOTHING = {
    "garage-rock": r"send:|done|keep|.*_rack|.*_motivation|practice_songs|record_|bassist|drummer"
    r"|singer|guitarist",
    "rock-and-roll": r"pick|give_up|.*only with a helper",
    "label-legends": r"nothing|decline|.*a band, for 0",
}
TABLES = [
    ("garage-rock", 2, {}),
    ("rock-and-roll", 3, {"record_labels": True}),
    ("label-legends", 4, {"conductor": True}),
]


def positions(name, players, options, seed):
    """Each position of a random game, as one state that is played on."""
    state, dice = backline.load(name).new(players, seed, options, logged=True), random.Random(seed)
    yield state
    while not state.over:
        state.play(dice.choice(state.moves()))
        yield state


@pytest.mark.parametrize("name", RESOURCES)
def test_every_item_says_what_it_is_without_an_id(name):
    for card in cards(backline.load(name).program):
        assert card.summary, card.id
        assert "_" not in card.name + card.summary


@pytest.mark.parametrize(("name", "players", "options"), TABLES)
def test_every_move_has_a_preview(name, players, options):
    for state in positions(name, players, options, seed=1):
        if state.over:
            break
        seat = state.to_act
        snapshot = snapshot_of(state, NAMES[:players], seat, Preferences(), 1, choosing=True)
        previews = Previews(
            lambda move, state=state, seat=seat: state.preview(move).view_for(seat),
            snapshot,
            IN_WORDS,
        )
        for move in snapshot.decision.moves:
            words = "; ".join(map(ln.text, previews(move)))
            sequel = plain(state.preview(move.id).view_for(seat).sequel)

            assert words, move.id
            named = f"{move.id} {plain(move.label)}"
            assert words != sequel or re.match(CHANGE_NOTHING[name], named), named


@pytest.mark.parametrize(("name", "players", "options"), TABLES)
@pytest.mark.parametrize("seed", [1, 2])
def test_the_log_tells_of_every_change_to_what_a_player_has(name, players, options, seed):
    before, read = None, 0
    for state in positions(name, players, options, seed):
        seats, lines = state.view(None)["seats"], state.log(None, read)
        told = "\n".join(plain(it.text) for it in lines)
        for old, new in zip(before or seats, seats, strict=True):
            for resource, words in RESOURCES[name].items():
                assert old[resource] == new[resource] or re.search(words, told), (resource, told)
        before, read = seats, read + len(lines)

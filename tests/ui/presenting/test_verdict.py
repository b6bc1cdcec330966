import pytest

from backline_engine.messages import Standing
from backline_engine.protocol import Preferences, TableSummary
from backline_ui.cells.scene import SMALLEST, Scene
from backline_ui.plain import speech
from backline_ui.presenting import lines as ln
from backline_ui.presenting.offline import snapshot_of
from backline_ui.presenting.verdict import own_result
from tests.support.drafting import game_of

TEAMS = """
kind side is crew, mole
each player has:
    team: side, seen by owner
to play:
    for each p in players:
        set p.team to mole if p is last(players) else crew
    end the game in victory for crew because "the vault is open"
"""


def ended(rules, players):
    state = game_of(rules, players).new(players, seed=1, logged=True)
    return snapshot_of(state, ["Moth", "Wasp", "Sleet"][:players], 0, Preferences(), 0)


def last_screen(snapshot):
    lines = Scene(snapshot, *SMALLEST).without_moves.lines[1:-1]
    return [words for line in lines if (words := " ".join(ln.text(line).strip("│").split()))]


@pytest.mark.parametrize(
    ("ending", "players", "headline"),
    [
        ("in defeat", 1, "Defeat"),
        ("in defeat for first(players)", 1, "Defeat"),
        ("in victory", 1, "★ Victory ★"),
        ("in defeat", 3, "Defeat for everyone"),
        ("in victory", 3, "★ Victory for everyone ★"),
        ("in victory for last(players)", 2, "★ Wasp wins ★"),
    ],
)
def test_a_verdict_is_told_with_its_reason(ending, players, headline):
    snapshot = ended(f'to play:\n    end the game {ending} because "the amp blew"\n', players)

    assert last_screen(snapshot)[:2] == [headline, "The amp blew"]
    assert speech.standings(snapshot)[1:3] == [f"Result: {headline.strip('★ ')}.", "The amp blew."]


def test_a_solo_game_that_only_keeps_score_has_no_winner():
    snapshot = ended('to play:\n    say "Done"\nrank players by 7\n', 1)

    assert last_screen(snapshot)[0] == "Game over"


def test_secret_teams_are_named_at_the_end():
    snapshot = ended(TEAMS, 3)

    assert last_screen(snapshot) == [
        "★ Victory for Crew ★",
        "The vault is open",
        "1. Moth you Crew",
        "1. Wasp Crew",
        "2. Sleet Mole",
    ]
    assert speech.standings(snapshot)[-1] == "Place 2: Sleet, Mole."


@pytest.mark.parametrize(
    ("places", "verdict", "result"),
    [
        ((1, 1), "victory", "won"),
        ((2, 2), "defeat", "lost"),
        ((2,), "", "lost"),
        ((1,), "", ""),
        ((1, 1), "", "tied"),
        ((1, 2), "", "won"),
        ((1, 1, 2), "", "shared win"),
        ((2, 1), "", ""),
    ],
)
def test_the_lobby_words_the_first_seats_result(places, verdict, result):
    results = tuple(Standing(seat, place, 0) for seat, place in enumerate(places))
    listing = ("KXQD", "trial", "Trial", "finished", 9, (), 0, True, False)
    table = TableSummary(*listing, results=results, your_place=places[0], verdict=verdict)

    assert own_result(table) == result

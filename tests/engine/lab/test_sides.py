"""The lab on games of teams, of co-operation and for one, whose odds are known."""

import io

import pytest
from rich.console import Console

from backline.cli.lab import comparison_page, simulation_page
from backline.cli.lab.spreadsheet import as_csv
from backline_engine.lab.playtest import Playtest
from backline_engine.lab.statistics import wilson
from backline_engine.lab.variations import swept
from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from tests.engine.lab.test_findings import compared, measure, simulated
from tests.support.sketches import whole_game

LOCK = """
to play:
    as each of players:
        choose one:
            wait "Wait": gain 1 points
    roll die from 1..4
    if die == 1 or (lock is loose and die < 4): end the game in victory because "it opened at {die}"
    end the game in defeat because "it jammed at {die}"
each player has:
    points: number
rank players by points
"""
LOCK_MANIFEST = """
format = 1
name = "Lock"
players = [1, 3]
[option.lock]
values = ["stiff", "loose"]
default = "stiff"
"""
MOLE = """
kind side is crew, mole
each player has:
    team: side, seen by owner
the table has:
    badges: pile of side, seen by nobody
to play:
    add [mole, crew, crew] to badges
    shuffle badges
    for each p in players: deal 1 from badges to p.team
    roll die from 1..4
    if die == 1: end the game in victory for crew
    end the game in victory for mole
"""
GAMES = 200
NOISE = 0.1
"""Three standard errors."""


def lock():
    return load_game([Source("lock", {"game.toml": LOCK_MANIFEST, "game.rules": LOCK})])


def shown(page, found):
    console = Console(file=io.StringIO(), width=100)
    for entry in (found, found.get("baseline", {}), *found.get("versions", ())):
        entry["records"] = []
    console.print(page({**found, "stopped_early": False}, console))
    return console.file.getvalue()


@pytest.mark.parametrize("players", [1, 3])
def test_a_table_that_wins_or_loses_as_one_has_a_win_rate_and_no_rivalry(players):
    found = simulated(lock(), GAMES, ["random"] * players)

    rate = found["victory"]["win_rate"]
    assert rate == pytest.approx(1 / 4, abs=NOISE)
    assert found["victory"]["win_interval"] == wilson(round(rate * GAMES), GAMES)
    assert [(it["name"], it["won"], it["rate"]) for it in found["endings"]] == [
        ("it jammed at N", False, pytest.approx(1 - rate)),
        ("it opened at 1", True, rate),
    ]
    assert found["shared_win_rate"] == 0
    assert not any(it["beyond_noise"] for it in found["seats"])
    text = shown(simulation_page.page, found)
    assert f"{rate:.1%} of games were won" in text
    assert not any(words in text for words in ("by seat", "margin", "leader", "shared"))
    assert f",victory,,win_rate,{rate}\n" in as_csv(found)


def test_partners_count_once_in_an_interval_and_each_sealed_answer_counts_as_taken():
    found = simulated(lock(), 40, ["random"] * 3)

    (bot,), (wait,) = found["bots"], found["items"]
    assert bot["win_interval"] == wait["takers_win_interval"] == found["victory"]["win_interval"]
    assert (wait["offered"], wait["taken"], found["never_reached"]) == (120, 120, [])
    assert found["point_sources"][0]["mean"] == found["point_sources"][0]["winners_mean"] == 1


def test_secret_and_unequal_sides_each_have_a_win_rate():
    found = simulated(whole_game(MOLE), GAMES, ["random"] * 3)

    crew, mole = found["sides"]
    assert [(it["name"], it["mean_players"]) for it in (crew, mole)] == [("Crew", 2), ("Mole", 1)]
    assert crew["win_rate"] == pytest.approx(1 / 4, abs=NOISE)
    assert crew["win_rate"] + mole["win_rate"] == pytest.approx(1)
    assert crew["beyond_noise"]
    assert found["even_share"] == pytest.approx((2 * crew["win_rate"] + mole["win_rate"]) / 3)
    assert (found["victory"], found["shared_win_rate"]) == (None, 0)
    assert "Crew wins less and Mole wins more" in shown(simulation_page.page, found)


def test_rivals_can_all_lose():
    rules = """
    to play:
        roll die from 1..2
        if die == 1: end the game in defeat
        end the game in victory for players[1]
    """
    found = simulated(whole_game(rules), GAMES, ["random"] * 3)

    assert found["no_winner_rate"] == pytest.approx(1 / 2, abs=NOISE)
    assert found["seats"][0]["win_rate"] == pytest.approx(1 - found["no_winner_rate"])
    assert "Everyone lost in" in shown(simulation_page.page, found)


@pytest.mark.parametrize("value", ["loose", '"loose"'])
def test_varying_a_named_option_shows_the_change_in_the_win_rate(value):
    found = compared(swept(Playtest(lock(), ["random"] * 3), f"option.lock={value}"), 60)

    (version,) = found["versions"]
    won = measure(version, "Win rate")
    assert won["change"] == pytest.approx(1 / 2, abs=0.2)
    assert won["beyond_noise"]
    assert measure(version, "it jammed at N")["change"] == -won["change"]
    text = shown(lambda *given: comparison_page.page((), *given), found)
    assert "Ending: it opened at N" in text
    assert "Seat" not in text

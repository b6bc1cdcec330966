"""Content as each release shipped it, standing in for what its users wrote."""

import shutil

import pytest

import backline
from backline import library
from backline.workshop import snapshots
from backline_engine.scenarios import run_scenario
from backline_rules.content.file_names import ESTIMATE_FILE
from tests.support.releases import FIRST, FIXTURES, LATER_RELEASES

ARCHIVE = FIXTURES / FIRST / "content.zip"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    shutil.unpack_archive(ARCHIVE, folder := tmp_path_factory.mktemp("released"))
    return folder


@pytest.mark.parametrize(
    ("name", "count"), [("garage-rock", 161), ("rock-and-roll", 63), ("label-legends", 39)]
)
def test_old_scenarios_pass_on_todays_games(released, tmp_path, name, count):
    no_scenarios = shutil.ignore_patterns("scenarios", "__snapshots__")
    folder = shutil.copytree(library.game_folder(name), tmp_path / name, ignore=no_scenarios)
    shutil.copytree(released / name / "scenarios", folder / "scenarios")
    game = library.load_with_scenarios(folder)

    failures = [run_scenario(game, it) for it in game.program.scenarios]

    assert [str(it) for it in failures if it] == []
    assert len(failures) == count


@pytest.mark.parametrize("players", [3, 7])
def test_outside_a_scenario_the_first_seat_starts_label_legends(players):
    game = backline.load("label-legends")

    assert {game.new(players, seed).to_act for seed in range(10)} == {0}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "count"),
    [("rock-and-roll", 74), ("label-legends", 12), ("examples/tic-tac-toe", 20)],
)
def test_old_snapshots_pass_unchanged(released, name, count):
    kept = snapshots.read(released / name)

    assert len(kept) == count
    assert snapshots.compare(library.load_with_scenarios(released / name), kept).differences == []


@pytest.mark.slow
def test_old_snapshots_differ_only_where_a_cards_text_left_out_its_condition(released):
    game = library.load_with_scenarios(released / "garage-rock")

    differences = snapshots.compare(game, snapshots.read(released / "garage-rock")).differences

    for _, old, new in map(str.splitlines, differences):
        assert new.startswith(f"{old.replace('-', '+', 1)} (only if ")


@pytest.mark.parametrize("release", LATER_RELEASES)
def test_a_later_releases_games_and_mods_keep_their_scenarios_snapshots_and_training(
    release, tmp_path
):
    shutil.unpack_archive(FIXTURES / release / "content.zip", tmp_path)
    games = sorted(it.parent for it in tmp_path.rglob("game.toml"))
    mods = sorted(it.parent for it in tmp_path.rglob("mod.toml"))
    assert games and mods

    for folder in (*games, *mods):
        game = library.load_with_scenarios(folder, games)

        failures = (run_scenario(game, it) for it in game.program.scenarios)
        assert [str(it) for it in failures if it] == []
        if kept := snapshots.read(folder):
            assert snapshots.compare(game, kept).differences == []
        if (folder / ESTIMATE_FILE).exists():
            assert game.estimate

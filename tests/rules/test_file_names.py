"""Letter case in file names, and files that look meant as content."""

import shutil

import pytest
from typer.testing import CliRunner

import backline
from backline import library
from backline.cli import app
from backline.workshop.openings import load_opening
from backline_engine.catalogue import Catalogue
from backline_rules.content.sources import read_source
from tests.support import bazaar
from tests.support.bazaar import write


@pytest.fixture
def game(tmp_path):
    return write(tmp_path / "bazaar", bazaar.FILES)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def copied(name, target, spelled):
    original = (library.shipped_games() | library.shipped_mods())[name]
    for path in original.rglob("*.*"):
        copy = target / name / "/".join(map(spelled, path.relative_to(original).parts))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    return target / name


@pytest.mark.parametrize("spelled", [str.upper, str.capitalize, str.title])
@pytest.mark.parametrize("name", ["pig", pytest.param("encore", marks=pytest.mark.slow)])
def test_letter_case_makes_no_difference(name, spelled, tmp_path):
    folder = copied(name, tmp_path, spelled)

    loaded, shipped = map(library.load_with_scenarios, (folder, name))
    result = run("test", folder)

    assert loaded.help == shipped.help
    assert result.exit_code == 0
    assert "warning" not in result.output
    assert f"{len(shipped.program.scenarios)} scenarios pass" in result.output
    assert "unchanged" in result.output
    assert ("screen.toml" in loaded.sources[-1].files) == (name == "pig")
    assert not any("scenarios" in path.lower() for path in read_source(folder).files)


def test_a_server_finds_a_game_its_guide_and_its_scenarios_in_capitals(tmp_path):
    folder = copied("label-legends", tmp_path, str.upper)
    catalogue = Catalogue([tmp_path])

    assert [it.id for it in catalogue.games] == ["label-legends"]
    assert catalogue.has_guide("label-legends")
    assert load_opening(f"{folder}/SCENARIOS/GUIDE.RULES:signing").opening.name == "Signing"
    assert load_opening(f"{folder}/SCENARIOS/GUIDE.RULES").opening.name == "Making a band"


def test_a_mistake_names_the_file_as_it_is_on_disk(game):
    write(game, {"More.TOML": "ware.silk.price = 99"})

    assert run("check", game).output.startswith(f"{game / 'More.TOML'}:1:")


@pytest.mark.parametrize(
    "name",
    [
        *("help.md.txt", "Help.txt", "help.markdown", "hlep.md", "docs/help.md", "rules.txt"),
        *("rules.md", "game.yaml", "a.toml.docx", "a.rules.txt.txt", "a.toml ", "ui/screen.toml"),
    ],
)
def test_a_file_that_looks_meant_as_content_is_named(name, game):
    write(game, {name: ""})

    result = run("check", game)

    assert result.exit_code == 0
    assert f"{game / name}: warning: " in result.output
    assert f"{game / name}: warning: " in run("cards", game).output
    with pytest.warns(UserWarning, match="this file is"):
        backline.load(game)


@pytest.mark.parametrize("text", ["[ware.silk]\nprice = 2\n", "when bought:\n    gain 1 coins\n"])
def test_content_in_a_text_file_is_named(text, game):
    assert len(read_source(write(game, {"ideas.txt": text})).warnings) == 1


def test_other_files_are_not(game):
    names = ("README.md", "notes.txt", "LICENSE", "schema.json", "screen.png", "a.toml.bak")

    assert not read_source(write(game, dict.fromkeys(names, "Some words.\n"))).warnings


def test_a_mods_help_is_named(tmp_path):
    (warning,) = read_source(write(tmp_path, {"mod.toml": "", "help.md": ""})).warnings

    assert "not shown" in warning.message


@pytest.mark.parametrize(
    ("name", "exit_code"), [("Goods.toml", 0), ("Help.md", 0), ("goods.TOML", 1)]
)
def test_two_names_that_differ_only_in_case_are_pointed_out(name, exit_code, game):
    write(game, {"help.md": "Help", name: ""})

    result = run("check", game)

    assert result.exit_code == exit_code
    assert "differ only in letter case" in result.output


@pytest.mark.parametrize("name", ["Screen.toml", "Mod.toml", "Scenarios/a.toml", "Sets/Game.toml"])
def test_items_under_a_name_that_is_special_in_small_letters_stay_items(name, game):
    write(game, {name: "[ware.silk]\nprice = 2", "Help.md": b"\xff"})

    with pytest.warns(UserWarning, match="this file is"):
        wares = backline.load(game).program.kinds["ware"].ids

    assert wares == ["silk", "carpet", "lantern", "saffron"]


def test_a_mod_with_its_games_name_answers_only_for_its_own_rules(tmp_path, monkeypatch):
    files = {"mod.toml": 'format = 1\ngame = "kuhn-poker"', "a.rules": 'to idle:\n    say "Idle"'}
    mod = write(tmp_path / "kuhn-poker", files)
    monkeypatch.chdir(tmp_path)

    lines = run("test", mod, "--snapshot-update").output.splitlines()

    assert [it for it in lines if it.startswith("  ")] == [f'  {mod / "a.rules"}:1: "to idle"']
    assert "card." not in (mod / "__snapshots__/content.ambr").read_text()
    assert len(backline.load("kuhn-poker", mods=["kuhn-poker"]).program.mods) == 1
    assert run("cards", "kuhn-poker", "--mod", "kuhn-poker").exit_code == 0

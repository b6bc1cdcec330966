import re
import tomllib

import pytest
from typer.testing import CliRunner

import backline
from backline.cli import app
from backline_rules.cards import cards
from tests.support.dicey import FILES, write
from tests.support.shipped import GAMES


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def toml(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))


def test_a_new_game_passes_its_tests_and_the_conformance_suite():
    assert "backline play 'big dig'" in run("new", "game", "big dig").output

    assert "2 of 2 scenarios pass" in run("test", "big dig").output
    assert run("check", "big dig", "--play", "2").exit_code == 0
    assert backline.load("big dig").name == "Big dig"


def test_a_name_with_spaces_gets_a_word_about_ssh():
    assert "'\"Café Race\"'. A folder called café-race" in run("new", "game", "Café Race").output
    assert "ssh" not in run("new", "game", "café").output


def switch_on_the_example(path):
    lines = path.read_text().splitlines()
    path.write_text("\n".join(line.removeprefix("# ") for line in lines[-2:]))


def test_a_new_mod_passes_its_test_and_changes_nothing_until_asked(here):
    write(here / "dicey", FILES)

    assert "own files, to read, are in dicey" in run("new", "mod", "dear", "--game", "dicey").output

    assert "It changes nothing yet." in run("check", "dear").output
    switch_on_the_example(here / "dear" / "items.toml")
    assert toml(here / "dear" / "items.toml") == {"card": {"ant": {"price": 2}}}
    assert "1 of 1 scenarios pass" in run("test", "dear").output


def test_the_small_change_keeps_within_the_games_checks(here):
    check = 'check ant.price == 1 because "it must"\n'
    write(here / "dicey", FILES | {"more.rules": check})

    run("new", "mod", "dear", "--game", "dicey")

    assert "price = 2" not in (here / "dear" / "items.toml").read_text()


def test_a_new_mod_lists_what_the_game_opens_to_mods(here):
    write(here / "dicey", FILES | {"more.rules": "open define fee = 3\nevent rained\n"})

    run("new", "mod", "wet", "--game", "dicey")

    rules = (here / "wet" / "mod.rules").read_text()
    assert "#   open define fee = 3\n" in rules
    assert "#   event rained\n" in rules


@pytest.mark.slow
@pytest.mark.parametrize("game", GAMES)
def test_every_open_rule_can_be_copied_as_it_is_listed(here, game):
    run("new", "mod", "it", "--game", game)
    path = here / "it" / "mod.rules"
    listed = [line[4:] for line in path.read_text("utf-8").splitlines() if line.startswith("#   ")]

    rules = "\n".join(line for line in listed if not line.startswith("event "))
    path.write_text(re.sub("(?m)^open ", "replace ", rules), "utf-8")

    assert run("check", "it").exit_code == 0


@pytest.mark.parametrize("name", ["card.bee", "bee"])
def test_an_item_is_copied_as_the_game_writes_it(here, name):
    write(here / "dicey", FILES)

    run("new", "mod", "hive", "--game", "dicey", "--copy", name)

    text = (here / "hive" / "cards.toml").read_text()
    assert '# The cards.\n\n[card.bee]\nprice = 2\neffect = "gain 3 points"\n' in text
    assert list(tomllib.loads(text)["card"]) == ["bee"]


def test_items_are_copied_however_they_are_written(here):
    extras = {
        "more.rules": "kind sort is wet, dry\nkind żeton:\n    worth: number per sort = 0\n",
        "game.toml": FILES["game.toml"] + '\n["żeton".ten]\nworth.wet = 1\n',
        "more.toml": '["żeton"]\ntwo = { worth = { dry = 2 } }\nsix.worth.dry = 6\n',
    }
    write(here / "dicey", FILES | extras)

    run("new", "mod", "it", "--game", "dicey", "--copy", "ten", "--copy", "two", "--copy", "sort")

    assert toml(here / "it" / "items.toml") == {"żeton": {"ten": {"worth": {"wet": 1}}}}
    assert toml(here / "it" / "more.toml") == {"żeton": {"two": {"worth": {"dry": 2}}}}
    assert toml(here / "it" / "named.toml") == {"sort": {"wet": {}, "dry": {}}}
    assert run("check", "it").exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("game", [it for it in GAMES if cards(backline.load(it).program)])
def test_a_copy_of_everything_holds_every_item_and_changes_none(here, game):
    run("new", "mod", "box", "--game", game, "--copy", "all")

    plain = cards(backline.load(game).program)
    files = [toml(path) for path in (here / "box").glob("*.toml") if path.name != "mod.toml"]
    copied = {(kind, item) for file in files for kind in file for item in file[kind]}
    assert copied == {(card.kind, card.id) for card in plain}
    assert cards(backline.load(game, ["box"]).program) == plain


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--game", "tic-tac-to"], 'did you mean "tic-tac-toe"'),
        (["--game", "tic-tac-toe", "--copy", "mark.cros"], 'did you mean "mark.cross"'),
        (["--game", "encore"], "is a mod; give its game, garage-rock"),
        (["--game", "pig", "--copy", "all"], "has no items to copy"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(here, arguments, message):
    result = run("new", "mod", "it", *arguments)

    assert (result.exit_code, list(here.iterdir())) == (1, [])
    assert message in result.output


def test_a_folder_with_files_in_it_is_left_alone(here):
    write(here / "mine", {"game.toml": "precious"})

    result = run("new", "game", "mine")

    assert (result.exit_code, (here / "mine" / "game.toml").read_text()) == (1, "precious")


def test_any_name_that_a_folder_can_have_is_only_text():
    run("new", "game", 'Æ "quoted" \\ 骰')

    assert backline.load('Æ "quoted" \\ 骰').name == 'Æ "quoted" \\ 骰'


def test_a_new_game_can_start_from_an_example(here):
    run("new", "game", "big-pig", "--from", "pig")

    assert backline.load("big-pig").name == "Big pig"
    assert toml(here / "big-pig/game.toml")["credits"] == "A folk dice game."
    assert run("test", "big-pig").exit_code == 0


def test_a_wrong_example_makes_no_folder(here):
    assert 'did you mean "spades"' in run("new", "game", "mine", "--from", "spdes").output
    assert "is a mod" in run("new", "game", "mine", "--from", "encore").output
    assert not (here / "mine").exists()

import pytest
from typer.testing import CliRunner

import backline
from backline.cli import app
from backline_rules.content.file_names import ESTIMATE_FILE
from tests.support import bazaar, orchard
from tests.support.bazaar import write


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "bazaar", bazaar.FILES)
    for name, price in (("cheap", 1), ("dear", 9), ("broken", '"9"')):
        write(tmp_path / name, bazaar.mod(f"[ware.carpet]\nprice = {price}\n").files)
    return tmp_path


def check(*arguments):
    result = CliRunner().invoke(app, ["check", *arguments], catch_exceptions=False)
    return result.exit_code, result.output.splitlines()


def test_a_sound_game_is_ok_by_folder_or_by_name():
    assert check("bazaar", "tic-tac-toe") == (0, ["bazaar: ok", "tic-tac-toe: ok"])


@pytest.mark.parametrize("path", ["cheap", "cheap/", "cheap/items.toml"])
def test_a_mod_is_checked_against_its_game_and_its_changes_are_listed(path):
    assert check(path) == (0, ["cheap: ok", "  Carpet (ware): price 3 → 1"])


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ("23", "for tables of 2 and 3."),
        ("2", "for tables of 2, but not for 3."),
        ("4", "for no number of players that the game now allows."),
    ],
)
def test_a_game_and_its_mod_are_told_which_tables_the_bots_are_trained_for(folder, counts, words):
    estimate = orchard.trained({"fruit": 1}, spans={it: [0, 16] for it in counts})
    write(folder / "orchard", orchard.FILES | {ESTIMATE_FILE: estimate})
    write(folder / "graft", {"mod.toml": 'format = 1\ngame = "orchard"\nname = "Graft"\n'})

    assert check("orchard")[1][-1] == check("graft")[1][-1] == f"  Bots are trained {words}"


def test_a_mod_in_place_of_a_game_is_told_the_way_in_python_too():
    with pytest.raises(backline.ContentError, match=r"backline.load\(game, \[mod\]\)"):
        backline.load("cheap")

    assert backline.load("bazaar", ["cheap"]).id == "bazaar"


def test_a_mod_can_be_checked_from_inside(monkeypatch):
    monkeypatch.chdir("cheap")

    assert check(".")[0] == check("items.toml")[0] == 0


@pytest.mark.parametrize("inside", ["cheap", "cheap/scenarios"])
def test_with_no_path_the_mod_that_you_are_in_is_meant(inside, folder, monkeypatch):
    (folder / inside).mkdir(exist_ok=True)
    monkeypatch.chdir(inside)

    assert check()[1][1:] == ["  Carpet (ware): price 3 → 1"]
    assert "cheap: no scenarios yet" in CliRunner().invoke(app, ["test"]).output


def test_a_mistake_fails_the_run_but_not_the_other_paths():
    status, lines = check("broken", "bazaar")

    assert status == 1
    assert lines[0] == "broken/items.toml:2:9: price needs a whole number, with no quotes"
    assert lines[-1] == "bazaar: ok"


def test_a_folder_of_games_and_mods_has_each_checked_alone():
    status, lines = check(".")

    assert status == 1
    assert [it for it in lines if it.endswith(": ok")] == ["bazaar: ok", "cheap: ok", "dear: ok"]
    assert "warning" not in "".join(lines)


def test_mods_named_together_are_tried_stacked():
    status, lines = check("cheap", "dear")

    assert status == 0
    assert lines[4].startswith('dear/items.toml:2:1: warning: "cheap" and "dear" both change')


def test_mods_that_cannot_be_stacked_are_named(folder):
    for name in ("cheap", "dear"):
        write(folder / name, {"mod.rules": "define bonus = 1"})

    assert "warning: cheap and dear cannot be used together:" in check("cheap", "dear")[1]


def test_python_is_warned_of_an_overlap_too():
    with pytest.warns(UserWarning, match="both change ware.carpet.price"):
        backline.load("bazaar", mods=["cheap", "dear"])


def test_a_mods_game_is_found_among_the_other_paths(folder):
    write(folder / "elsewhere" / "far", bazaar.mod().files)

    assert 'mod.toml:2:8: no game is called "bazaar"' in check("elsewhere/far")[1][0]
    assert check("elsewhere/far", "bazaar")[0] == 0


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("tic-tac-to", 'there is no such game or folder; did you mean "tic-tac-toe"?'),
        ("empty", "this folder has no game.toml and no mod.toml"),
        ("x" * 300 + "/y", "there is no such game or folder"),
    ],
    ids=["misspelt", "empty", "too long"],
)
def test_a_wrong_path_gets_one_line(path, message, folder):
    (folder / "empty").mkdir()

    assert check(path) == (1, [f"{path}: {message}"])


@pytest.mark.slow
def test_playing_finds_what_reading_cannot(folder):
    write(folder / "cheap", {"mod.rules": "when bought:\n    while true: gain 0 coins\n"})

    assert check("cheap")[0] == 0
    status, lines = check("cheap", "--play", "3")

    assert status == 1
    assert "cheap/mod.rules:2" in lines[0]
    assert lines[1] == "    2 |     while true: gain 0 coins"
    assert check("dear", "--play", "1")[0] == 0


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ('ask "Which?":\n        right "fly"\n        wrong "*" because "No."', 1),
        ('teach "Fly."\n    play "fly"', 0),
    ],
)
def test_a_broken_guide_fails_if_it_asks_and_otherwise_warns(folder, steps, code):
    guide = f'scenario "Guide" for 2 players:\n    {steps}\n'
    write(folder / "bazaar", {"scenarios/guide.rules": guide})

    found, lines = check("bazaar")

    assert found == code
    assert "guide.rules:" in lines[0]
    assert "on offer" in lines[0]

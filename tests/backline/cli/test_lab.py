"""`backline simulate` and `backline compare`."""

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest

import backline
from tests.support.drafting import FILES, WARES, mod_files, write_folder
from tests.support.lab_commands import own_bot, run
from tests.support.openssh import BACKLINE


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "market", FILES)
    return tmp_path


def words(text):
    return " ".join(text.split())


def mod(toml="", rules=""):
    write_folder(Path("change"), mod_files(toml, rules))


def test_the_report_has_its_charts_and_its_cautions():
    result = run("simulate market --games 40 --bots random --players 2")

    assert result.exit_code == 0
    for expected in (
        "Market: 40 games, 2 players, random bots, seed 0",
        "Win rate by seat",
        "The differences between seats are within noise.",
        "Winning margins",
        "Game length",
        "wares 6.0 6.0",
        "How often the early leader wins",
        "Takers' win rates are not proof of cause",
        "None: every rule ran.",
        'Counted only where a player is asked "Choose the ware".',
        "Too few games to tell more",
        "█",
        "●",
    ):
        assert expected in words(result.stdout)
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_a_card_that_is_always_taken_in_a_few_games_is_not_called_ordinary():
    mod("[ware.silk]\nvalue = 12", "worth = coins\n")

    text = words(run("simulate change --games 8 --players 2").stdout)

    assert "in too few games to tell: ware.silk" in text


def test_kinds_are_in_words_and_a_lone_source_of_points_gets_a_hint():
    rules = FILES["game.rules"].replace('"luck"', '"wares"').replace("kind ware", "kind odd_ware")
    for old in ("of ware", "every ware"):
        rules = rules.replace(old, old.replace("ware", "odd_ware"))
    Path("market/game.rules").write_text(rules.replace("from stall", 'from stall asking "{you}?"'))
    Path("market/wares.toml").write_text(FILES["wares.toml"].replace("[ware", "[odd_ware"))

    text = words(run("simulate market --games 2").stdout)

    for expected in ("Each odd ware", 'is asked "…?"', "To split this up"):
        assert expected in text


def test_the_report_is_the_same_at_any_number_of_jobs():
    command = "simulate market --games 30 --bots easy,random --json --seed"

    alone, shared = (run(f"{command} 4 --jobs {jobs}").stdout for jobs in (1, 3))

    assert alone == shared
    assert json.loads(alone)["seats"] != json.loads(run(f"{command} 5").stdout)["seats"]


def test_the_last_bot_fills_the_remaining_seats():
    found = json.loads(
        run("simulate market --games 1 --players 3 --bots easy,random --json").stdout
    )

    assert [seat["bot"] for seat in found["seats"]] == ["easy", "random", "random"]


def test_text_from_content_is_neither_a_formula_nor_markup():
    names = {"fig": "=1+1", "lime": "@SUM(A1)", "mint": '-2, \\"x\\"', "plum": "[/b]:fire:"}
    mod("".join(f'[ware.{ware}]\nname = "{name}"\nvalue = -7\n' for ware, name in names.items()))
    command = "simulate market --mod change --games 20 --bots random"

    rows = list(csv.DictReader(run(f"{command} --csv").stdout.splitlines()))

    values = {(row["name"], row["measure"]): row["value"] for row in rows}
    shown = [values[f"ware.{ware}", "name"] for ware in names]
    assert shown == ["'=1+1", "'@SUM(A1)", '\'-2, "x"', "[/b]:fire:"]
    assert float(values["wares", "mean"]) < 0
    assert values["", "games"] == "20"
    assert "[/b]:fire:" in run(command).stdout


def test_failed_games_are_counted_and_saved_and_the_status_is_1():
    mod('[ware.fig]\neffect = "gain 1 / (coins - coins) coins"')

    result = run("simulate market --mod change --games 20 --bots random --json")

    found = json.loads(result.stdout)
    assert result.exit_code == 1
    assert found["games"] + found["failed"] == 20
    assert 0 < found["failed"] == len(found["records"]) == len(list(Path("failed-games").iterdir()))
    record = json.loads(Path(found["records"][0]["file"]).read_text())
    assert "change/more.toml:2: this line divides by zero" in record["problem"]
    with pytest.raises(backline.RuleError, match="divides by zero"):
        backline.replay(record).play(*record["breaking_steps"])
    assert (
        "backline replay failed-games/" in run("simulate market --mod change --bots random").stdout
    )


def test_the_report_survives_a_folder_that_records_cannot_go_in():
    Path("taken").touch()

    result = run("simulate market --games 2 --max-moves 1 --records taken")

    assert result.exit_code == 1
    assert "2 × the game was not over after 1 move" in result.stdout
    assert "cannot be saved" in result.stderr


def test_a_bot_of_your_own_is_given_a_sample_and_repeats():
    bot = own_bot(
        "chatty",
        "        print('thinking')\n"
        "        try: state.record()\n"
        "        except ValueError: return random.choice(state.moves())",
    )
    command = f"simulate market --games 9 --bots {bot},random --rotate --json"

    result = run(command)

    assert result.exit_code == 0
    assert [it["bot"] for it in json.loads(result.stdout)["bots"]] == [bot, "random"]
    assert run(command).stdout == result.stdout


@pytest.mark.parametrize(
    ("name", "body", "problem"),
    [
        ("raises", "        return 1 / 0", "line 4: ZeroDivisionError"),
        ("cheats", "        return 'gold'", "chose 'gold', which is not a move on offer"),
    ],
)
def test_a_broken_bot_fails_its_games(name, body, problem):
    result = run(f"simulate market --games 3 --bots {own_bot(name, body)} --json")

    (found,) = json.loads(result.stdout)["problems"]
    assert (result.exit_code, found["games"]) == (1, 3)
    assert problem in found["message"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("simulate market --players 9", "is for 1, 2 or 3 players"),
        ("simulate market --games 0", "--games"),
        ("simulate market --bots medum", 'did you mean "medium"'),
        ("simulate market --players 1 --bots easy,hard", "2 bots for 1 seat"),
        ("simulate market --bots missing.py:Bot", "there is no file missing.py"),
        ("simulate market --bots json:JSONDecoder", "has no method choose"),
        ("simulate market --option round=1", 'did you mean "rounds"'),
        ("simulate market --force figg", 'did you mean "fig"'),
        ("simulate market --json --csv", "not both"),
        ("compare market", "name the change"),
        ("compare market --vary ware.fig.value=x", "whole number"),
    ],
)
def test_wrong_usage_is_status_2_with_its_cause(command, cause):
    result = run(command)

    assert result.exit_code == 2
    assert cause in words(result.stderr)


def test_compare_finds_no_difference_for_an_empty_mod():
    mod()

    result = run("compare market --mod change --games 20 --bots random,random")

    assert result.exit_code == 0
    assert "change: no difference. Every figure was the same" in words(result.stdout)


def test_a_mod_named_in_place_of_the_game_is_the_change_unless_another_is_named():
    mod("".join(f"[ware.{ware}]\nvalue = 4\n" for ware in WARES))
    write_folder(Path("empty"), mod_files())

    alone = words(run("compare change --games 20 --bots random").stdout)
    beneath = words(run("compare change --mod empty --games 20 --bots random").stdout)

    assert "change, against the game without mods" in alone
    assert "Mean score +2.00" in alone
    assert "empty, against the game with change" in beneath
    assert "empty: no difference. Every figure was the same" in beneath


@pytest.mark.parametrize(("item", "advised"), [("ware.fig", True), ("medal.gold", False)])
def test_force_is_advised_only_for_an_item_that_it_accepts(item, advised):
    mod(f"[{item}]\nvalue = 4\n", "kind medal:\n    value: number\n")

    command = "compare market --mod change --games 40 --bots random --option rounds=1"
    text = words(run(command).stdout)

    assert "has its effect diluted" in text
    assert (f"--force {item}" in text) == advised


def test_an_item_whose_takers_win_less_is_among_those_to_look_at():
    mod('[ware.fig]\nvalue = 0\neffect = "lose 30 coins"')

    text = words(run("simulate change --games 200 --bots random --players 2").stdout)

    assert "Perhaps too weak, as their takers win less: ware.fig" in text


def test_a_report_is_utf_8_whatever_the_locale():
    command = [BACKLINE, "simulate", "market", "--games", "4", "--bots", "random", "--jobs", "1"]

    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True
    )

    assert "█" in done.stdout.decode()


def test_a_report_sent_to_a_full_disk_says_so_in_one_line():
    command = [BACKLINE, "simulate", "market", "--games", "4", "--bots", "random", "--jobs", "1"]

    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)

    assert done.returncode == 1
    assert done.stderr == "Stopped: [Errno 28] No space left on device\n"


def test_a_sweep_reports_each_value():
    command = "compare market --vary ware.fig.value=3,30 --games 60 --bots random,random"

    text, rows = words(run(command).stdout), run(f"{command} --csv").stdout.splitlines()

    assert "ware.fig.value = 3: no difference." in text
    assert "Taken per game:" in text
    assert "ware.fig.value = 30: beyond noise (*): Mean score +" in text
    assert "ware.fig.value = 30,game,Mean score,beyond_noise,true" in rows


def test_compare_counts_failures_against_the_version_that_failed():
    mod('[ware.fig]\neffect = "gain 1 / (coins - coins) coins"')

    result = run("compare market --mod change --games 20 --bots random --json")

    found = json.loads(result.stdout)
    assert (result.exit_code, found["baseline"]["failed"]) == (1, 0)
    assert len(found["versions"][0]["records"]) == 20 - found["games"] > 0

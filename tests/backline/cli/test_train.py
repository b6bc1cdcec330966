"""`backline train`. Its clock is replaced by one that counts games, so no test depends on speed."""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

import backline
from backline.cli import app
from backline.cli.train import _in_words
from backline_engine.training import fitting, trainer
from backline_engine.training.practice import Match
from backline_rules.content.file_names import ESTIMATE_FILE
from tests.support.drafting import write_folder
from tests.support.orchard import FILES, glance, orchard, trained

GAMES_A_MINUTE = 500
SAVED = Path("orchard", ESTIMATE_FILE)


@pytest.fixture(autouse=True)
def clock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "orchard", FILES)
    clock, play = SimpleNamespace(games=0, interrupted_by=Path("never")), Match.play
    clock.monotonic = lambda: 60 * clock.games / GAMES_A_MINUTE

    def counted(match, numbers):
        # So the file must be there before the command knows that it is to end.
        if clock.interrupted_by.exists():
            raise KeyboardInterrupt
        clock.games += len(numbers)
        return play(match, numbers)

    monkeypatch.setattr(Match, "play", counted)
    monkeypatch.setattr(trainer, "time", clock)
    monkeypatch.setattr(trainer, "_TRIAL_GAMES", 8)
    monkeypatch.setattr(trainer, "WORK", {"medium": 150})
    monkeypatch.setattr("secrets.randbits", lambda _: 1)
    return clock


def train(arguments):
    return CliRunner().invoke(
        app, ["train", *arguments.split(), "--jobs", "1"], catch_exceptions=False
    )


def first_and_last_moves(game):
    state, moves = game.new(2, 0), []
    while not state.over:
        moves.append(glance(state))
        state.play(moves[-1])
    return moves[0], moves[-1]


def with_rules(old, new):
    Path("orchard/game.rules").write_text(FILES["game.rules"].replace(old, new))


@pytest.mark.slow
def test_bots_learn_to_plant_early_and_to_pick_late():
    assert first_and_last_moves(backline.load("orchard")) == ("pick", "pick")

    result = train("orchard --minutes 1")

    assert result.exit_code == 0
    assert f"Saved {SAVED.absolute()}." in result.stdout
    assert first_and_last_moves(backline.load("orchard")) == ("plant:pear", "pick")


def test_long_training_holds_no_more_games_than_a_fit_has_room_for(monkeypatch):
    sizes = []

    def fit(features, games, *rest):
        sizes.append(len(games))
        return fitting.fit(features, games, *rest)

    monkeypatch.setattr(trainer, "fit", fit)
    monkeypatch.setattr(fitting, "_MOST_GAMES", 64)
    monkeypatch.setattr("backline_engine.lab.batches._LARGEST_BATCH", 1)
    run = trainer.Trainer(backline.load("orchard"), [2], {}, 1)

    for _ in run.run(600, None):
        if run.rounds == 4:
            break

    assert (sizes, run.games) == ([64] * 3, 4 * 64)


def test_an_average_keeps_the_features_of_the_newer_fit():
    old, new = (orchard(trained(it)).estimate for it in ({"fruit": 8, "year": 1}, {"fruit": 4}))

    assert fitting.averaged(old, new, 0.25).weights == {"fruit": [7] * 4}
    assert fitting.averaged(new, old, 0.25).weights == {"fruit": [5] * 4, "year": [0.25] * 4}


def test_ctrl_c_keeps_the_first_that_won_and_a_mod_keeps_its_own(clock):
    manifest = 'format = 1\ngame = "orchard"\nname = "Graft"\n'
    write_folder(Path("graft"), {"mod.toml": manifest, "more.toml": "[tree.apple]\ncrop = 4\n"})
    clock.interrupted_by = Path("graft", ESTIMATE_FILE)

    result = train("graft --players 2 --minutes 5")

    assert result.exit_code == 130
    assert "without its last trial" in result.stdout
    assert not SAVED.exists()
    assert first_and_last_moves(backline.load("orchard", ["graft"]))[0] == "plant:apple"


def test_a_lost_trial_puts_the_earlier_file_back(clock, monkeypatch):
    SAVED.write_text(earlier := trained({"fruit": 1}))
    monkeypatch.setattr(trainer.Trainer, "has_failed_trial", True)

    result = train("orchard --players 2 --minutes 0.8")

    assert "A last trial" in result.stdout
    assert SAVED.read_text() == earlier


@pytest.mark.parametrize(
    ("certainty", "words"),
    [(1.9, "could be luck"), (2, "is clearly better"), (-2, "is clearly worse")],
)
def test_a_trial_is_called_luck_within_two_standard_errors(certainty, words):
    said = _in_words(trainer.Result(20, 0.6, 0.28, certainty))

    assert "60% with this training and 28% without" in said and words in said
    assert max(map(len, said.splitlines())) < 80


def test_what_was_learnt_for_other_tables_is_not_thrown_away(clock):
    SAVED.write_text(trained({"fruit": 1}))

    result = train("orchard --players 3")

    assert (result.exit_code, clock.games) == (1, 0)
    assert "for 2 players would be lost" in result.stderr


def test_nothing_is_saved_unless_it_beats_the_bots_as_they_are():
    # Picking is now always best, and they do that already.
    with_rules("3..5", "50..50")

    result = train("orchard --minutes 0.1 --players 2")

    assert result.exit_code == 0
    assert "nothing was saved" in result.stdout
    assert not SAVED.exists()


def test_a_game_that_breaks_its_rules_is_not_trained():
    with_rules("gain harvest fruit", "gain 1 / (3 - year) fruit")

    result = train("orchard --minutes 0.1")

    assert result.exit_code == 1
    assert "games broke the rules" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("pig", 1, "backline new game my-pig --from pig"),
        ("orchard --minutes 0", 2, "more than 0"),
        ("orchard --minutes nan", 2, "more than 0"),
        ("orchard --players 5", 2, "--players"),
        ("orchard --scheduler nowhere", 2, "not both"),
    ],
)
def test_a_wrong_request_is_refused_before_any_game(clock, arguments, status, words):
    result = train(arguments)

    assert (result.exit_code, clock.games) == (status, 0)
    assert words in result.stderr


def test_a_folder_that_cannot_be_written_to_is_refused_before_any_game(clock, monkeypatch):
    def refuse(**_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)

    result = train("orchard")

    assert (result.exit_code, clock.games) == (1, 0)
    assert "orchard: nothing can be saved here (Permission denied)" in result.stderr


def test_neither_other_commands_nor_workers_load_numpy():
    code = (
        "import sys, backline.cli, backline_engine.training.practice; exit('numpy' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

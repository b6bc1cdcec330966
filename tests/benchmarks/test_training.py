"""What `backline train` gains: in place of a `worth`, and on top of one in the shipped games.

BENCH_TRAINING sets the minutes of training, or names a file that was trained earlier.
BENCH_GAMES sets the length of the match. docs/measurements.md has the figures.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import backline
from backline import library
from backline_engine.bots.levels import WORK
from backline_engine.lab.statistics import wilson
from backline_engine.training import practice
from backline_rules.content.file_names import ESTIMATE_FILE
from tests.benchmarks.baselines import QUICK, hold, sized
from tests.benchmarks.first_release import first_release
from tests.benchmarks.test_bot_targets import GAMES, Match, play_first_release
from tests.support.openssh import BACKLINE

TRAINING = os.environ.get("BENCH_TRAINING", sized("20", quick="0.1"))
TRAINED = [name for name, it in library.shipped_games().items() if (it / ESTIMATE_FILE).exists()]


def test_training_makes_up_for_a_missing_worth(tmp_path):
    folder = shutil.copytree(first_release() / "content" / "garage-rock", tmp_path / "garage-rock")
    (folder / "rules" / "worth.rules").unlink()
    if Path(TRAINING).is_file():
        shutil.copy(TRAINING, folder / ESTIMATE_FILE)
    else:
        options = ["--minutes", TRAINING, "--jobs", "2", "--players", "2"]
        subprocess.run([BACKLINE, "train", folder, *options], check=True)
    game = backline.load(folder)
    assert not game.program.worth
    assert game.estimate or QUICK

    match = Match("trained hard against 0.1.0's medium")
    play_first_release(match, game, 2, ("hard", "medium"), GAMES)


@pytest.mark.parametrize("name", TRAINED)
def test_a_shipped_games_training_beats_its_worth(name):
    """Every other seat is trained, so each has an even share of the wins if that does nothing."""
    game = backline.load(name)
    for players in (it for it in game.player_counts if it % 2 == 0):
        match = practice.Match(
            game, [players], {}, None, game.estimate, WORK["medium"], 0, 1, is_recorded=False
        )
        shares = [
            sum(share for share, own in zip(it.returns, it.challengers, strict=True) if own)
            for it in match.play(range(GAMES)).games
        ]
        low, high = wilson(sum(shares), GAMES)
        print(f"\n{name} for {players}: {sum(shares) / GAMES:.0%} ({low:.0%} to {high:.0%})")
        hold("shipped training against worth: bottom of the interval", low)

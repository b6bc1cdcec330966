"""Garage Rock without its `worth`, after `backline train`, against 0.1.0's `medium` with it.

BENCH_TRAINING sets the minutes of training, or names a file that was trained earlier.
BENCH_GAMES sets the length of the match. docs/measurements.md has the figures.
"""

import os
import shutil
import subprocess
from pathlib import Path

import backline
from backline_rules.content.file_names import ESTIMATE_FILE
from tests.benchmarks.baselines import QUICK, sized
from tests.benchmarks.first_release import first_release
from tests.benchmarks.test_bot_targets import GAMES, Match, play_first_release
from tests.support.openssh import BACKLINE

TRAINING = os.environ.get("BENCH_TRAINING", sized("20", quick="0.1"))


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

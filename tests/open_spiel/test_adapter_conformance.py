"""The libraries' own tests, on every shipped game."""

import re
import subprocess
import sys

import pytest

import backline
from tests.support.samples import DOCS
from tests.support.shipped import GAMES

pyspiel = pytest.importorskip("pyspiel", reason="run: make test-openspiel")
zoo_tests = pytest.importorskip("pettingzoo.test", reason="run: make test-openspiel")

COUNTS = {name: backline.load(name).player_counts for name in GAMES}
TABLES = [(name, n) for name, counts in COUNTS.items() for n in sorted({counts[0], counts[-1]})]


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_openspiel_finds_no_fault_in_a_random_game(name, players):
    game = backline.openspiel(name, players)

    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)

    assert game.num_players() == players


# It warns of any dictionary of observation and mask but those of its own games, and of the empty
# mask that an agent has at the end.
@pytest.mark.filterwarnings("ignore:Observation is not a NumPy|Observation space for each agent")
@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize(("name", "players"), TABLES)
def test_pettingzoo_finds_no_fault_in_a_random_game(name, players, capsys):
    zoo_tests.api_test(backline.pettingzoo(name, players), num_cycles=200)
    zoo_tests.seed_test(lambda: backline.pettingzoo(name, players), num_cycles=20)

    assert "Passed API test" in capsys.readouterr().out


def test_the_samples_in_the_docs_run(tmp_path):
    page = (DOCS / "python.md").read_text("utf-8")
    script = "\n".join(re.findall(r"```py\n(.*?)```", page, re.DOTALL))

    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, timeout=200
    )

    assert "pettingzoo" in script
    assert done.returncode == 0, done.stderr

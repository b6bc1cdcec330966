"""The two engines in step. tests/content/test_conformance.py does so for what is shipped."""

import shutil
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import backline
from backline_engine.chance import SeededChance
from backline_engine.testing.conformance.engines import InStep
from tests.support import auction, bazaar, boards, dicey, drafting, fairground
from tests.support.generated import assert_engines_agree

pytestmark = pytest.mark.filterwarnings("error::backline_engine.wasm.backend.SlowEngineWarning")

RELEASED = Path(__file__).parents[2] / "fixtures" / "0.1.0" / "content.zip"


def play_in_step(game, most_moves=60):
    random = Random(0)
    engines = InStep(game.before_set_up(game.player_counts[-1], {}, SeededChance(0)))
    engines.begin()
    for _ in range(most_moves):
        if not engines.state.over:
            engines.play(random.choice(engines.moves()))
            engines.compare_positions()
    engines.compare_results()
    assert engines.handed_over == 0


def test_generated_games():
    met = sum((assert_engines_agree(Random(seed)) for seed in range(10)), Counter())

    assert met["moves"] > 300
    assert met["rule errors"] > 20


@pytest.mark.parametrize(
    "make",
    [
        *(auction.auction, bazaar.load, dicey.dicey, drafting.market, fairground.fairground),
        *(boards.claiming, boards.spreading, boards.walking, boards.sowing, boards.skirmish),
        boards.paving,
    ],
)
def test_the_games_that_other_tests_use(make):
    play_in_step(make())


def test_the_games_of_the_first_release(tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path)
    manifests = sorted(tmp_path.rglob("game.toml"))

    for manifest in manifests:
        play_in_step(backline.load(manifest.parent))
    assert len(manifests) == 7

"""The two engines in step. tests/content/test_conformance.py does so for what is shipped."""

import shutil
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import backline
from backline_engine.chance import SeededChance
from backline_engine.testing.conformance.engines import InStep
from backline_engine.wasm import sandbox
from backline_engine.wasm.emitting.program import emit
from backline_engine.wasm.errors import SlowEngineWarning
from tests.support import auction, bazaar, boards, dicey, drafting, fairground
from tests.support.generated import assert_engines_agree
from tests.support.sketches import sketch, turn

pytestmark = pytest.mark.filterwarnings("error::backline_engine.wasm.errors.SlowEngineWarning")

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


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_games_of_the_first_release(tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path)
    manifests = sorted(tmp_path.rglob("game.toml"))

    for manifest in manifests:
        play_in_step(backline.load(manifest.parent))
    assert len(manifests) == 7


def test_repeats_in_a_menus_first_list_cost_the_closures_no_more_than_compiled_rules():
    line = 'go "Go" for each a in [coins] * 200, b in 1..9 where b > points + a: stop'
    engines = InStep(turn(f"choose one:\n    {line}"))

    assert len(engines.moves()) == 6
    closures, compiled = engines.steps
    assert closures <= 2 * compiled


@pytest.fixture
def miscompiled(monkeypatch):
    """A game whose compiled rules offer a move too many, which then breaks."""
    rules = """
        to play:
            turn of players[1]:
                choose n from 1..{}
                gain n points
            turn of players[2]:
                require players[1].points < 4 because "no"
    """
    game, other = sketch(rules.format(3)), sketch(rules.format(4))
    monkeypatch.setattr(sandbox, "emit", lambda *_: emit(other.machine))
    return game


def test_a_bot_says_that_the_engines_disagree_and_chooses_on_the_closures(miscompiled):
    with pytest.warns(SlowEngineWarning, match=r"disagree about the moves at sketch/game.rules:3"):
        assert backline.bot("medium", seed=1).choose(miscompiled.new()) == "3"


def test_playouts_say_that_the_engines_disagree(miscompiled):
    with pytest.raises(backline.RuleError, match=r"game.rules:3: the two engines disagree"):
        miscompiled.playouts(50, seed=1)

"""`make test-kernel`: the kernel's C, built in other ways than the one that is shipped."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path
from random import Random

import pytest

import backline
from backline_engine.bots import advise
from backline_engine.testing.conformance.suite import Suite
from backline_engine.wasm import runtime
from tests.support.generated import assert_engines_agree
from tests.support.shipped import GAMES
from tests.tools import build_kernel

HERE = Path(__file__).parent
pytestmark = pytest.mark.filterwarnings("error::backline_engine.wasm.errors.SlowEngineWarning")


def test_the_committed_kernel_is_what_its_sources_give_in_any_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(
        build_kernel, "FOLDER", shutil.copytree(build_kernel.FOLDER, tmp_path / "elsewhere")
    )

    build_kernel.build(built := tmp_path / "kernel.wasm")

    is_same = built.read_bytes() == build_kernel.BUILT.read_bytes()
    assert is_same, "run: make kernel"


def test_the_tests_in_c_pass_under_sanitisers(tmp_path):
    build_kernel.write_whole(tmp_path)
    subprocess.run(
        [
            *(os.environ.get("CC", "cc"), "-std=c11", "-g", "-Wall", "-Wextra", "-Wno-clobbered"),
            *("-fsanitize=address,undefined", "-fno-sanitize-recover=all", *build_kernel.SEMANTICS),
            *(f"-I{tmp_path}", f"-I{build_kernel.FOLDER}", "-o", tmp_path / "tests"),
            *(HERE / "main.c", "-lm"),
        ],
        check=True,
    )

    # The kernel frees nothing, and looking for leaks needs rights that containers withhold.
    subprocess.run(
        [tmp_path / "tests"], check=True, timeout=300, env={"ASAN_OPTIONS": "detect_leaks=0"}
    )


@cache
def _strict_kernel(folder):
    flags = ("-O1", "-s", "-fsanitize=undefined", "-fsanitize-trap=undefined")
    # Compiled rules do not carry the marks by which C's functions tell their types.
    build_kernel.build(built := folder / "strict.wasm", (*flags, "-fno-sanitize=function"))
    return runtime.Module(runtime._ENGINE, built.read_bytes())


@pytest.fixture
def strict_kernel(tmp_path_factory, monkeypatch):
    """One that stops at undefined behaviour."""
    monkeypatch.setattr(runtime, "_kernel", lambda: _strict_kernel(tmp_path_factory.getbasetemp()))


@pytest.mark.usefixtures("strict_kernel")
@pytest.mark.parametrize("name", GAMES)
def test_games_and_searches_do_nothing_undefined(name):
    game = backline.load(name)
    state, bot = game.new(seed=1), backline.bot("medium", seed=1)

    assert Suite(game, inspections=1).check(game.player_counts[-1], {}, 0) is None
    assert len(game.playouts(20, seed=1).returns) == 20
    assert advise(state, level="medium", seed=1)
    for _ in range(6):
        if not state.over:
            state.play(bot.choose(state))


@pytest.mark.usefixtures("strict_kernel")
@pytest.mark.parametrize("seed", range(20))
def test_generated_games_do_nothing_undefined(seed):
    assert_engines_agree(Random(seed))

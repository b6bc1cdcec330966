"""The compiled engine in processes of its own, and where there is no `wasmtime`."""

import os
import subprocess
import sys

import pytest

from tests.support.openssh import BACKLINE, Server

MISSING = "wasmtime is not available here, so bots and the lab use the slower engine"


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def no_wasmtime(tmp_path, monkeypatch):
    """For the processes that a test starts."""
    (folder := tmp_path / "libraries").mkdir()
    (folder / "wasmtime.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(folder))


@pytest.mark.usefixtures("no_wasmtime")
def test_a_command_says_once_that_wasmtime_is_missing():
    arguments = ["tic-tac-toe", "--games", "20", "--bots", "random", "--jobs", "2"]
    command = [BACKLINE, "simulate", *arguments]

    done = subprocess.run(command, capture_output=True, text=True, timeout=120)

    assert (done.returncode, done.stderr) == (0, f"warning: {MISSING}\n")


@pytest.mark.usefixtures("no_wasmtime")
def test_the_servers_log_says_once_that_wasmtime_is_missing(tmp_path):
    with Server(tmp_path) as server:
        pass

    assert [it.endswith(MISSING) for it in server.log.splitlines() if "wasmtime" in it] == [True]


def test_every_process_writes_the_same_module_and_needs_no_home_folder():
    code = """
import backline, hashlib
from backline_engine.wasm.emitting.program import emit
for name in "werewolf", "liars-dice":
    game = backline.load(name)
    emitted = emit(game.machine)
    print(hashlib.sha256(emitted.text.encode() + bytes(emitted.constants)).hexdigest())
print(game.playouts(5, seed=1))
"""
    nowhere = dict.fromkeys(["XDG_CONFIG_HOME", "HOME"], "/dev/null/nowhere")
    nowhere["XDG_CACHE_HOME"] = "/dev/null/nowhere"

    one, other = python(code, PYTHONHASHSEED="1"), python(code, PYTHONHASHSEED="2", **nowhere)

    assert (other.stdout, other.stderr) == (one.stdout, "")


def test_a_forked_process_plays_on_and_still_has_a_deadline():
    code = """
import backline, os
from backline_engine.wasm import runtime
from backline_engine.wasm.errors import Trapped
game = backline.load("tic-tac-toe")
batch = game.playouts(9, seed=1)
if os.fork():
    os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
print(game.playouts(9, seed=1) == batch)
endless = '''(module (import "kernel" "memory" (memory 1))
    (import "kernel" "table" (table 999 funcref)) (func $go (loop (br 0))) (start $go))'''
runtime.DEADLINE = 1
try:
    runtime.Instance(runtime.compiled(endless))
except Trapped as error:
    print("interrupt" in str(error))
"""
    assert python(code).stdout == "True\nTrue\n"


@pytest.mark.usefixtures("no_wasmtime")
def test_bots_and_playouts_do_without_wasmtime_and_say_so_once():
    code = """
import backline
for name in "tic-tac-toe", "kuhn-poker":
    game = backline.load(name)
    print(len(game.playouts(3).returns))
    state, bot = game.new(seed=1), backline.bot("medium", seed=1)
    while not state.over:
        state.sample(state.to_act)
        state.play(bot.choose(state))
"""
    done = python(code, PYTHONWARNINGS="always::UserWarning")

    assert (done.stdout, done.stderr.count(MISSING)) == ("3\n3\n", 1)

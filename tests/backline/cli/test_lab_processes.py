"""`backline simulate` and `backline compare` in processes of their own, and on a cluster."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from tests.support.drafting import FILES, write_folder
from tests.support.lab_commands import own_bot, run
from tests.support.openssh import BACKLINE, Client

DEADLINE = 120


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(tmp_path / "market", FILES)
    return tmp_path


def wait_until(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


# Leaves a dot for each decision in a file named for its process.
COUNTING = (
    "        with open(f'{pathlib.Path(__file__).parent}/{os.getpid()}.moves', 'a') as file:\n"
    "            file.write('.')\n"
    "        time.sleep(0.01)\n"
    "        return state.moves()[0]"
)


def moves_by_process():
    return {int(path.stem): path.stat().st_size for path in Path().glob("*.moves")}


def test_a_terminal_shows_a_progress_bar_that_gives_way_to_the_report():
    command = "simulate market --games 7 --bots random --jobs 1"

    with closing(Client([BACKLINE, *command.split()], (100, 200))) as client:
        assert client.exit_status() == 0

    assert re.search(rb"7/7.* games,.* left; Ctrl-C reports", client.output)
    assert "7 games" in client.text
    assert "Ctrl-C" not in client.text


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("start", "versions"),
    [("simulate market", 1), ("compare market --vary ware.fig.value=30", 2)],
    ids=["simulate", "compare"],
)
def test_ctrl_c_reports_on_the_games_played(start, versions, jobs):
    bot = own_bot("counting", COUNTING)
    command = f"{start} --games 20000 --bots {bot} --jobs {jobs} --json"
    with subprocess.Popen(
        [BACKLINE, *command.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        process_group=0,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(lambda: sum(moves_by_process().values()) > 40 * versions)
            os.killpg(process.pid, signal.SIGINT)
            out, errors = process.communicate(timeout=DEADLINE)
        finally:
            process.kill()

    found = json.loads(out)
    assert (process.returncode, errors) == (130, b"")
    assert found["stopped_early"]
    assert 0 < found["games"] < found["asked_for"]


def test_a_worker_that_dies_is_reported():
    result = run(f"simulate market --jobs 2 --bots {own_bot('dies', '        os._exit(1)')}")

    assert result.exit_code == 1
    assert "a worker process died" in result.stderr


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_same_report():
    distributed = pytest.importorskip("distributed")
    command = f"simulate market --games 60 --bots {own_bot('clustered', COUNTING)},easy --json"
    cluster = distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    address = cluster.scheduler_address
    Path("elsewhere").mkdir()
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--nthreads=1"]
    worker += [
        "--no-nanny",
        "--no-dashboard",
        "--host=127.0.0.1",
        "--dashboard-address=127.0.0.1:0",
    ]
    # They start where there is no such game, so it has to come with the batches.
    processes = [subprocess.Popen(worker, cwd="elsewhere") for _ in range(2)]
    try:
        wait_until(lambda: len(cluster.scheduler.workers) == 2)
        lab = subprocess.Popen(
            [BACKLINE, *command.split(), "--scheduler", address], stdout=subprocess.PIPE, text=True
        )
        processes.append(lab)
        wait_until(lambda: moves_by_process().get(processes[0].pid, 0) > 4)
        processes[0].kill()
        out, _ = lab.communicate(timeout=DEADLINE)
    finally:
        for process in processes:
            process.kill()
            process.wait()
        cluster.close()

    # Each game takes two of this bot's moves; the lost batch was played again.
    assert sum(moves_by_process().values()) > 2 * 60
    assert lab.returncode == 0
    assert out == run(command).stdout


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("backline_engine.lab.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"

        result = run(f"simulate market --scheduler {address}")

    assert result.exit_code == 1
    assert f"no Dask scheduler answers at {address}" in result.stderr


@contextmanager
def playing_on_a_cluster():
    """The scheduler, its only worker and the lab, once some games have been played."""
    pytest.importorskip("distributed")
    quiet = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    impatient = (
        "import backline.cli, backline_engine.lab.cluster as c;"
        "c._WORKER_SECONDS = 1; backline.cli.main()"
    )
    with ExitStack() as stack:

        def start(*arguments, **pipes):
            process = stack.enter_context(subprocess.Popen([sys.executable, *arguments], **pipes))
            stack.callback(process.kill)
            return process

        found = "--scheduler-file=scheduler.json"
        scheduler = start("-m", "distributed.cli.dask_scheduler", "--port=0", found, *quiet)
        worker = start(
            *("-m", "distributed.cli.dask_worker", found, "--nthreads=1", "--no-nanny", *quiet),
            stderr=subprocess.PIPE,
        )
        next(line for line in worker.stderr if b"Registered to" in line)
        address = json.loads(Path("scheduler.json").read_text())["address"]
        command = f"simulate market --games 100000 --bots {own_bot('lost', COUNTING)},easy --json"
        lab = start(
            *("-c", impatient, *command.split(), "--scheduler", address),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        wait_until(lambda: sum(moves_by_process().values()) > 12)
        yield scheduler, worker, lab


@pytest.mark.slow
@pytest.mark.parametrize(("lost", "cause"), [(0, "has stopped answering"), (1, "has no workers")])
def test_losing_the_scheduler_or_the_last_worker_reports_the_games_so_far(lost, cause):
    with playing_on_a_cluster() as processes:
        processes[lost].kill()
        out, errors = processes[2].communicate(timeout=DEADLINE)

    assert processes[2].returncode == 1
    assert json.loads(out)["games"] > 0
    assert errors.endswith(f"{cause}\n") and errors.count("\n") == 1 + lost

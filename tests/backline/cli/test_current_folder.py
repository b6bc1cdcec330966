"""Commands that are started in a folder which they cannot enter, or which has been deleted."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support.openssh import BACKLINE, PATIENCE, Server

pytestmark = pytest.mark.slow

# Root enters any folder, unless it gives up that power.
AS_ANYONE = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)


def backline_in(folder, spoil):
    script = f'mkdir -p "$0" && chmod 700 "$0" && cd "$0" && {spoil} "$0" && exec "$@"'
    return [*AS_ANYONE, "sh", "-c", script, str(folder), BACKLINE]


def run(program, *arguments):
    command = [*program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, check=False)


@pytest.fixture(autouse=True)
def _needs_setpriv():
    if AS_ANYONE and not shutil.which("setpriv"):
        pytest.skip("root needs setpriv to be shut out of a folder")


@pytest.fixture(params=["chmod 0", "rmdir"])
def program(request, tmp_path):
    yield backline_in(here := tmp_path / "here", request.param)
    if here.exists():
        here.chmod(0o700)


def test_a_server_runs_its_bots_and_answers_admin(program, tmp_path):
    # Too long for a socket's address.
    (folder := tmp_path / ("long" * 30)).mkdir()
    with Server(folder, program=program) as server:
        ann = server.talk("ann", "new", "connect-four", "--bots", "1", "--level", "medium")
        code = ann.table_code()
        for _ in range(2):
            ann.wait_for("Choose 1")
            ann.type(1)

        assert code in run(program, "admin", "list", "--data", server.data).stdout
        assert run(program, "admin", "backup", folder / "copy", "--data", server.data).stderr == ""
    assert "WARNING" not in server.log and "ERROR" not in server.log


def test_the_lab_plays_on_several_cores_and_saves_nothing_elsewhere(program):
    command = "simulate tic-tac-toe --games 2 --jobs 2 --bots random --max-moves 1 --json"

    result = run(program, *command.split())

    report = json.loads(result.stdout)
    assert (report["failed"], report["records"]) == (2, [])
    assert "failed games cannot be saved" in result.stderr


@pytest.mark.parametrize(
    "command", ["check", "test .", "new game idea", "admin list --data data", "serve --data data"]
)
def test_what_depends_on_a_deleted_folder_says_so(tmp_path, command):
    result = run(backline_in(tmp_path / "here", "rmdir"), *command.split())

    assert result.returncode == 1
    assert "current folder has been deleted" in result.stderr

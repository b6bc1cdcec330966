import shutil
import socket

import pytest
from typer.testing import CliRunner

from backline.cli import app
from backline.library import shipped_games
from backline_server.hosting.admin_socket import locking
from backline_server.hosting.host_key import FILE_NAME
from tests.support.openssh import Server


@pytest.fixture
def failure(tmp_path):
    """The one line with which `backline serve` gives up."""

    def run(*arguments):
        command = ["serve", "--port", "0", "--data", tmp_path / "data", *arguments]
        result = CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
        assert (result.exit_code, result.stdout) == (1, "")
        (line,) = result.stderr.splitlines()
        return line

    return run


def copy_of_a_game(folder):
    return shutil.copytree(shipped_games()["tic-tac-toe"], folder)


@pytest.mark.slow
def test_a_hosts_own_content_is_offered_and_followed_and_its_faults_are_logged(tmp_path):
    noughts = copy_of_a_game(tmp_path / "my games" / "noughts")
    (copy_of_a_game(tmp_path / "my games" / "broken") / "extra.toml").write_text("name = = 1")
    (tmp_path / "bad-mod").mkdir()
    (tmp_path / "bad-mod" / "mod.toml").write_text('format = 1\ngame = "senet"\nname = "Bad"')

    with Server(tmp_path, "--content", "my games", "--content", "bad-mod") as server:
        assert "Only this machine can connect" in server.announcement
        assert "make serve LISTEN=0.0.0.0" in server.announcement
        table = ["noughts", "--bots", "1", "--level", "random"]
        assert "Final standings" in server.run("ann", "new", *table, typed="1\n" * 5).stdout
        assert "broken is not offered" in server.log
        assert "bad-mod is not offered" in server.log

        manifest = noughts / "game.toml"
        manifest.write_text(manifest.read_text().replace("Tic-tac-toe", "Crosses"))

        server.wait_for_log("noughts is loaded")
        offered = server.run("ann", "help").stdout
        assert "noughts: Crosses" in offered
        assert "tic-tac-toe" in offered


def test_a_busy_port_is_named_and_the_data_is_not_touched(failure, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]

        assert f"port {port}: address already in use" in failure("--port", str(port))
    assert not (tmp_path / "data").exists()


def test_a_data_folder_that_cannot_be_made_is_named(failure, tmp_path):
    (tmp_path / "file").touch()

    assert str(tmp_path / "file") in failure("--data", tmp_path / "file" / "data")


def test_workers_need_postgresql(failure):
    assert "add --database" in failure("--workers", "2")


def test_a_damaged_host_key_is_named(failure, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / FILE_NAME).write_text("not a key")

    assert f"{FILE_NAME} is damaged" in failure()


@pytest.mark.slow
def test_broken_content_is_named_with_its_line(failure, tmp_path):
    game = copy_of_a_game(tmp_path / "broken")
    (game / "extra.toml").write_text("\n\nname = = 1\n")

    assert "extra.toml:3:" in failure("--content", game)


@pytest.mark.slow
def test_a_content_folder_with_no_game_is_named(failure, tmp_path):
    assert "no game in" in failure("--content", tmp_path)
    assert "no folder" in failure("--content", tmp_path / "missing")


def test_a_data_folder_that_another_server_is_using_is_refused(failure, tmp_path):
    with locking(tmp_path / "data"):
        assert "another server is using" in failure()


@pytest.mark.slow
def test_a_damaged_database_is_named_and_left_as_it_is(failure, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "backline.db").write_text("not a database" * 100)

    assert "backline.db is damaged" in failure()
    assert (tmp_path / "data" / "backline.db").read_text() == "not a database" * 100


def test_faulty_settings_and_a_missing_allow_list_are_named(failure, tmp_path):
    (tmp_path / "mine.toml").write_text("pace = -1")

    assert "mine.toml: pace must be" in failure("--settings", tmp_path / "mine.toml")
    assert "cannot read" in failure("--allowed-keys", tmp_path / "missing")


@pytest.mark.parametrize("flag", ["--port=70000", "--limit=rows", "--limit=rose=1", "--pace=-1"])
def test_a_wrong_flag_is_wrong_usage(flag, tmp_path):
    result = CliRunner().invoke(app, ["serve", "--data", str(tmp_path / "data"), flag])

    assert result.exit_code == 2
    assert not (tmp_path / "data").exists()

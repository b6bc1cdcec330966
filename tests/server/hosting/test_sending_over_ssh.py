"""`backline send` and `fetch`, through OpenSSH to a real server."""

import json
import os
import shlex
import shutil

import pytest
from typer.testing import CliRunner

from backline.cli import app
from tests.support.openssh import Server
from tests.support.uploads import ladder_files


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The `ssh` on the PATH is OpenSSH with ann's key, and nothing of the user's own."""
    with Server(tmp_path, "--uploads", "named", "--limit", "upload_bytes=5000") as server:
        _, *options, _ = server.ssh("ann")
        wrapper = tmp_path / "bin" / "ssh"
        wrapper.parent.mkdir()
        ssh = shlex.join([shutil.which("ssh"), *options])
        wrapper.write_text(f'#!/bin/sh\nexec {ssh} "$@"\n')
        wrapper.chmod(0o700)
        monkeypatch.chdir(tmp_path)
        yield server


@pytest.mark.slow
def test_from_a_folder_to_a_friends_notes(server, tmp_path, capfd):
    def backline(*arguments):
        path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
        result = CliRunner().invoke(app, arguments, env={"PATH": path, "BACKLINE_DATA": "data"})
        return result.exit_code, "".join(capfd.readouterr()) + result.output

    (folder := tmp_path / "my steps").mkdir()
    for name, text in ladder_files().items():
        (folder / name).write_text(text)
    assert backline("send", "my steps", "127.0.0.1")[0] == 1
    assert backline("admin", "allow", "ann") == (0, "ann may send games and mods.\n")

    (folder / "help.md").write_text("word " * 100_000)
    status, said = backline("send", "my steps", "127.0.0.1")
    assert (status, said) == (1, "An upload to this server holds at most 5,000 bytes.\n")
    (folder / "help.md").unlink()
    status, said = backline("send", "my steps", "127.0.0.1")
    assert status == 0
    assert """new '"ann/my steps"'""" in said

    backline("admin", "publish", "ann/my steps")
    new = ("new", '"ann/my steps"', "--players", "1")
    assert "add --agree" in server.run("bob", *new).stderr
    assert server.run("bob", *new, typed="no\n").returncode == 1
    assert server.tables("bob") == []
    server.run("bob", *new, typed="\n2\nnote Always leap\n" + "2\n" * 5)
    server.run("bob", *new, "--agree", typed="1\n" * 6)

    status, said = backline("fetch", "my steps", "127.0.0.1", "--into", "games")
    assert status == 0
    assert "Move 2, bob: Always leap" in said
    report = json.loads(backline("simulate", "my steps", "--from", "games", "--json")[1])
    assert report["scores"]["counts"] == [[6, 1], [12, 1]]
    assert "is withdrawn" in server.run("ann", "withdraw", '"my steps"').stdout
    assert backline("admin", "list", "uploads")[1] == "There are no uploads.\n"

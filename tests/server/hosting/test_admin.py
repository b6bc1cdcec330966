"""`backline admin`, beside a real server and without one."""

import re
import shutil

import asyncssh
import pytest
from typer.testing import CliRunner

from backline.cli import app
from tests.support import marathon
from tests.support.marathon import ASKED, play_a_move
from tests.support.openssh import Server

AGAINST_A_BOT = ("new", "marathon", "--bots", "1", "--level", "random")


def admin(server, *arguments, status=0):
    result = CliRunner().invoke(
        app, ["admin", *map(str, arguments), "--data", str(server.data)], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.output


def public_key(server, name):
    return asyncssh.read_private_key(server.key_of(name)).export_public_key().decode()


def test_list_shows_tables_players_and_connections(server):
    code = server.talk("listed", "new", "marathon", "--private").table_code()

    assert re.search(rf"{code} +marathon +waiting +0 +\d+s +listed", admin(server, "list"))
    assert re.search(r"listed +here +SHA256:", admin(server, "list", "players"))
    assert re.search(r"listed +127\.0\.0\.1 +1 ", admin(server, "list", "connections"))


def test_closing_a_table_tells_those_at_it(server):
    player = server.talk("closed", *AGAINST_A_BOT)
    code = player.table_code()

    admin(server, "close", code.lower())

    player.wait_for("host closed this table")
    assert server.tables("closed")[0]["status"] == "stopped"


def test_a_banned_player_is_sent_away_and_kept_out_until_the_ban_is_lifted(server):
    player = server.connect("Troll", *AGAINST_A_BOT)
    typist = server.talk("Troll", "join", player.table_code())
    typist.table_code()

    admin(server, "ban", "troll")

    for client in (player, typist):
        assert client.exit_status() == 1
        assert "banned you" in client.text
        assert b"is kept" not in client.output
    assert "banned" in server.run("Troll", "tables").stderr
    assert re.search("Troll +player", admin(server, "list", "bans"))
    admin(server, "unban", "troll")
    assert len(server.tables("Troll")) == 1


def test_a_banned_address_keeps_out_guests_too(server):
    guest = server.talk("guest", guest=True)
    guest.wait_for("Lobby")

    admin(server, "ban", "--address", "127.0.0.0/30")
    try:
        guest.wait_for("address is banned")
        assert "address is banned" in server.run("guest", guest=True).stderr
    finally:
        admin(server, "unban", "--address", "127.0.0.0/30")
    assert "Lobby" in server.run("guest", guest=True).stdout


def test_a_new_key_takes_over_an_account_and_the_old_one_is_sent_away(server, tmp_path):
    old = server.talk("loser", *AGAINST_A_BOT)
    code = old.table_code()
    line = public_key(server, "finder").replace("\n", " josé@pc\r\n")
    (tmp_path / "new.pub").write_text(f"# From José\r\n{line}", "utf-8-sig")

    admin(server, "key", "loser", tmp_path / "new.pub")

    old.wait_for("new key")
    assert [table["code"] for table in server.tables("finder")] == [code]
    assert code not in server.run("loser", "tables").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["close", "AAAA"], "AAAA"),
        (["ban", "nobody"], 'No player is called "nobody"'),
        (["ban", "--address", "example"], "not an address"),
        (["unban", "--address", "192.0.2.1"], "not among the banned"),
        (["key", "nobody", "missing.pub"], "not a public key, nor a file"),
        (["key", "nobody", "PRIVATE"], "is a private key"),
        (["backup", "FOLDER"], "exists already"),
        (["backup", "new", "--database", "postgresql:///backline"], "pg_dump"),
        (["drain", "nonesuch"], "name one of the running servers"),
        (["migrate"], "with --database"),
        (["migrate", "--database", "postgresql:///backline"], "stop it first"),
    ],
)
def test_a_wrong_request_gets_one_line(server, arguments, cause):
    paths = {"PRIVATE": server.key_of("nobody"), "FOLDER": server.folder}

    (line,) = admin(server, *(paths.get(it, it) for it in arguments), status=1).splitlines()

    assert cause in line


def test_a_folder_with_no_server_in_it_is_named_and_left_alone(tmp_path):
    assert "no server has kept data" in admin(Server(tmp_path), "list", status=1)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_a_backup_made_in_mid_game_resumes_a_modded_game_with_the_same_host_key(tmp_path):
    content = marathon.write_content(tmp_path / "content")
    (data := tmp_path / "data").mkdir()
    (data / "settings.toml").write_text('allowed_keys = "friends"\n')
    original = Server(tmp_path, "--content", content)
    (data / "friends").write_text(public_key(original, "ann"))
    with original:
        ann = original.talk("ann", *AGAINST_A_BOT, "--mod", "golden")
        code = ann.table_code()
        for _ in range(3):
            play_a_move(ann, 2)
        ann.wait_for(ASKED)
        seen = marathon.logged(ann.text)

        admin(original, "backup", tmp_path / "backups" / "monday")

        ann.type(1)
        ann.wait_for("ann throws")
    # With no server running, it works on the folder.
    assert code in admin(original, "list")
    shutil.rmtree(content)
    shutil.rmtree(data)

    shutil.copytree(tmp_path / "backups" / "monday", data)
    restored = Server(tmp_path)
    restored.port = original.port
    with restored:
        # The client knows the first server's key at this port, and would refuse any other.
        ann = restored.talk("ann", "join", code)
        ann.wait_for(ASKED)
        assert marathon.logged(ann.text) == seen[-10:]
        ann.type(2)
        ann.wait_for("You hold Gold")
        assert "by invitation" in restored.run("stranger").stderr
    assert len((tmp_path / "known_hosts").read_text().splitlines()) == 1
    assert (tmp_path / "backups" / "monday").stat().st_mode & 0o077 == 0


def test_a_key_file_in_utf_16_is_named_as_such(server, tmp_path):
    (tmp_path / "new.pub").write_text(public_key(server, "finder"), "utf-16")

    assert "UTF-16" in admin(server, "key", "nobody", tmp_path / "new.pub", status=1)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["serve --port 0", "admin list", "admin backup copy"])
@pytest.mark.parametrize(("cause", "emptied"), [("is missing", []), ("is empty", ["backline.db"])])
def test_no_command_touches_a_lost_databases_wal(tmp_path, monkeypatch, command, cause, emptied):
    monkeypatch.chdir(tmp_path)
    (data := tmp_path / "data").mkdir()
    files = {"backline.db-wal": b"moves" * 1000} | dict.fromkeys(emptied, b"")
    for name, content in files.items():
        (data / name).write_bytes(content)

    result = CliRunner().invoke(app, [*command.split(), "--data", "data"])

    assert result.exit_code == 1 and cause in result.output
    assert {it.name: it.read_bytes() for it in data.iterdir()} == files
    assert list(tmp_path.iterdir()) == [data]

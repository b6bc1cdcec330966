"""Commands sent by the real OpenSSH client, to one real server."""

import json
import re
import subprocess

import pytest

import backline
from tests.support import marathon
from tests.support.openssh import PATIENCE


def test_help_names_the_commands_and_the_games(server):
    result = server.run("ann", "help", guest=True)

    assert result.returncode == 0
    for words in (
        "new GAME",
        "join CODE",
        "watch CODE",
        "tables [--json]",
        "garage-rock",
        "encore",
    ):
        assert words in result.stdout


def test_a_rated_seat_must_be_agreed_to_and_its_result_is_printed(server):
    code = re.search(r"Table (\w+)", server.run("rae", "new hex --rated").stdout)[1]

    refused = server.run("sol", f"join {code}")
    assert (refused.returncode, "counts as last place" in refused.stdout) == (1, True)
    server.run("sol", f"join {code} --agree", typed="resign yes\n")

    lines = json.loads(server.run("rae", "ratings hex --json").stdout)
    players = [(it["rank"], it["name"], it["rating"]) for it in lines if not it["bot"]]
    assert players == [(1, "rae", 1105), (2, "sol", 895)]
    assert re.search(r"2 +sol +895\? +1", server.run("rae", "ratings hex").stdout)


def test_there_is_no_shell(server):
    result = server.run("ann", f"touch {server.folder}/made")

    assert result.returncode == 2
    assert 'no command "touch"' in result.stderr
    assert not (server.folder / "made").exists()


def test_openssh_gets_no_sftp_and_no_forwarding(server):
    def ssh(*flags, command=()):
        arguments = [*server.ssh("ann", *flags, "-oLogLevel=INFO"), *command]
        return subprocess.run(arguments, input="", capture_output=True, text=True, timeout=PATIENCE)

    itself = f"127.0.0.1:{server.port}"

    assert "subsystem request failed" in ssh("-s", command=["sftp"]).stderr
    assert "forwarding failed" in ssh("-W", itself).stderr
    assert (
        "forwarding failed" in ssh("-N", "-oExitOnForwardFailure=yes", "-R", f"0:{itself}").stderr
    )


def test_what_a_player_typed_is_repeated_without_its_control_characters(server):
    assert 'no command "[2Jx"' in server.run("ann", "\x1b[2Jx\u202e").stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("join AAAA", 'No table has the code "AAAA"'),
        ("watch AAAA", 'No table has the code "AAAA"'),
        ("new senet", "garage-rock"),
        ("ratings senet", "garage-rock"),
        ("new garage-rock --rated --mod encore", "A rated table has no mods."),
        ("new tic-tac-toe --players 5", "2"),
        ("new tic-tac-toe --bots 1 --level genius", "genius"),
        ("new tic-tac-toe --option size=4", 'no option "size"'),
        ("new tic-tac-toe --mod bigger", 'No mod is called "bigger"'),
        ("new tic-tac-toe --clock 1s", "clock"),
        ("link NONSENSE", "code"),
    ],
)
def test_a_refusal_is_one_line_with_no_screen_and_opens_nothing(server, command, cause):
    client = server.connect("refused", command)

    assert client.exit_status() == 1
    (line,) = client.output.decode().splitlines()
    assert cause in line
    assert "\x1b" not in line
    assert server.tables("refused") == []


def test_tables_lists_only_ones_own(server):
    code = server.connect("dee", "new", "tic-tac-toe").table_code()

    expected = {"code": code, "game": "tic-tac-toe", "status": "waiting", "moves": 0}
    assert server.tables("dee") == [{**expected, "your_move": False, "your_place": None}]
    row = server.run("dee", "tables").stdout.splitlines()[1]
    assert row.split()[:4] == [code, "tic-tac-toe", "waiting", "0"]
    assert server.run("eve", "tables").stdout == "You have no tables.\n"
    assert server.run("dee", "tables", "--json", guest=True).stdout == "[]\n"


def test_who_lists_those_online_but_no_private_code(server):
    server.connect("hermit", "new", "tic-tac-toe", "--private").wait_for("waiting for players")

    listed = {it["name"]: it for it in json.loads(server.run("asker", "who", "--json").stdout)}

    where = {"doing": "playing", "table": None, "game": None}
    assert listed["hermit"] == {"name": "hermit", "guest": False, **where}
    assert "asker" not in listed
    assert re.search(r"hermit +at a private table", server.run("asker", "who").stdout)


def test_a_table_gets_the_mods_that_new_names(server):
    table = ["marathon", "--mod", "Golden", "--bots", "1", "--level", "random"]

    heard = server.run("modder", "new", *table, typed="2\nlog\n").stdout

    assert "Marathon, with Golden" in heard
    assert "You hold Gold" in heard


def test_a_private_table_is_in_no_lobby_but_its_code_leads_there(server):
    code = server.talk("shy", "new", "marathon", "--private").table_code()

    assert code not in server.run("nosy", typed="3\nback\n4\nback\n").stdout
    assert "Seat 2" in server.run("nosy", "join", code).stdout


def test_a_record_is_given_only_once_the_game_is_over_and_replays(server):
    table = ["tic-tac-toe", "--bots", "1", "--level", "random"]
    code = server.talk("keeper", "new", *table).table_code()
    early = server.run("keeper", "record", code)
    server.run("keeper", "join", code, typed="1\n" * 5)

    record = json.loads(server.run("keeper", "record", code).stdout)

    assert (early.returncode, early.stdout) == (1, "")
    assert backline.replay(record).over


def test_a_one_time_code_links_a_second_key(server):
    code = server.talk("laptop", "new", "marathon").table_code()
    secret = server.run("laptop", "link").stdout.split()[-1]

    assert "account of laptop" in server.run("phone", "link", secret).stdout
    assert [table["code"] for table in server.tables("phone")] == [code]
    assert server.run("thief", "link", secret).returncode == 1


def test_the_log_says_who_came_from_where_and_holds_no_secrets(server):
    guest = server.talk("ghost", "new", "marathon", "--bots", "1", "--level=random", guest=True)
    code, ticket = re.match(r"(\w+)-(\w+)", guest.wait_for(r"ticket: join (\S+)\n")[1]).groups()
    marathon.play_a_move(guest, 2)
    guest.type("say my whisper")
    guest.wait_for("my whisper")
    server.run("ghost", "join", f"{code}-{ticket}", guest=True)
    server.run("ghost", "joim", f"{code}-{ticket}", guest=True)
    link = server.run("scribe", "link").stdout.split()[-1]
    server.run("scribe", "link", link)
    server.run("last", "help")

    log = server.wait_for_log("'last' came")

    assert re.search(r"'scribe' came from 127.0.0.1 \(SHA256:\S+\): link", log)
    assert f"Table {code} opened" in log
    for secret in (ticket, link, "whisper", "secret"):
        assert secret.lower() not in log.lower()

import pytest

from backline_engine.protocol import TableRequest
from backline_server.ssh.session.commands import Command, UsageError, parse_command


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("", Command("lobby")),
        ("help", Command("help")),
        ("new --help", Command("help")),
        ("join KXQD", Command("join", code="KXQD")),
        ("  watch  'kxqd' ", Command("watch", code="kxqd")),
        ("tables", Command("tables")),
        ("tables --json", Command("tables", json=True)),
        ("new chess", Command("new", request=TableRequest("chess"))),
        ("plain", Command("lobby", plain=True)),
        ("Plain JOIN KXQD", Command("join", plain=True, code="KXQD")),
        ("plain tables", Command("tables")),
        ("link", Command("link")),
        (
            "new chess --private --clock 5m",
            Command("new", request=TableRequest("chess", private=True, clock=300)),
        ),
        (
            "new --players=4 chess --bots 2 --level Easy --option a=1 --option b=no --mod m",
            Command(
                "new",
                request=TableRequest("chess", 4, 2, "easy", mods=["m"]),
                options=[("a", "1"), ("b", "no")],
            ),
        ),
    ],
)
def test_a_command_is_understood(line, command):
    assert parse_command(line, 100) == command


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sh -c id", 'no command "sh"'),
        ("scp -t .", 'no command "scp"'),
        ("join", "required: CODE\nUsage: join CODE"),
        ("join A B", "unrecognized arguments: B"),
        ("new chess --players two", '"two" is not a count'),
        ("new chess --bots -1", '"-1" is not a count'),
        ("new chess --option fast", "not in the form NAME=VALUE"),
        ("new @list --play 2", "unrecognized arguments: --play 2"),
        ("new chess --clock soon", "not a time"),
        ("new chess --clock 5", "such as 90s, 5m"),
        ("jion KXQD", 'did you mean "join"'),
        ("join 'KXQD", "no closing quotation"),
        ("join " + "A" * 100, "100 characters at most"),
    ],
)
def test_a_wrong_command_is_refused_with_its_cause(line, cause, capsys):
    with pytest.raises(UsageError, match=cause):
        parse_command(line, 100)
    assert capsys.readouterr() == ("", "")

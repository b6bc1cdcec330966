"""User names and ways of logging in, with the real server and real clients."""

import contextlib
import subprocess

import paramiko
import pytest

from tests.support.openssh import PATIENCE

NEW_TABLE = "plain new tic-tac-toe --players 2"


@pytest.mark.parametrize(
    ("user", "name"),
    [
        ("sam🎸", "sam🎸"),
        ("דנה2", "דנה2"),
        ("AC/DC", "AC/DC"),
        ("~ann", "~ann"),
        ("d:ream", "d:ream"),
        ("..", ".."),
        ("bel\x07l\u202e", "bell"),
        (b"Latin\xe9", "Latin"),
        ("long" * 500, "long" * 4),
        ("\u3164", "guest"),
    ],
    ids=lambda it: ascii(it[:8]),
)
def test_any_user_name_gets_in_with_its_key(server, user, name):
    arguments = server.ssh(f"key for {name}", "-T")
    arguments[arguments.index("-l") + 1] = user

    done = subprocess.run([*arguments, NEW_TABLE], input=b"", capture_output=True, timeout=PATIENCE)

    assert f"Seat 1: {name}, you" in done.stdout.decode(), done.stderr
    assert len(server.tables(f"key for {name}")) == 1


@pytest.mark.parametrize("has_key", [False, True])
def test_paramiko_is_a_guest_with_an_empty_password_unless_it_has_a_key(server, has_key):
    name = f"script-{has_key}"
    key = str(server.key_of(name)) if has_key else None
    with contextlib.closing(paramiko.SSHClient()) as client:
        client.set_missing_host_key_policy(paramiko.AutoAddPolicy)
        client.connect(
            "127.0.0.1",
            server.port,
            name,
            password="",
            key_filename=key,
            allow_agent=False,
            look_for_keys=False,
        )
        typed, printed, _ = client.exec_command(NEW_TABLE, timeout=PATIENCE)
        typed.close()
        text = printed.read().decode()

    assert f"Seat 1: {name}" in text
    assert ("ticket" in text) != has_key

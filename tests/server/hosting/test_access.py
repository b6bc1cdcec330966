import asyncssh
import pytest

from backline_server.hosting import HostingError
from backline_server.hosting.access import BANNED_FILE, AccessLists, network_in

ANN, BOB, CAT = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(3))


def line(key):
    return key.export_public_key().decode().strip()


def allowed(lists):
    return [key for key in (ANN, BOB, CAT) if lists.allows(key.get_fingerprint())]


def test_without_an_allow_list_everyone_may_come(tmp_path):
    lists = AccessLists(tmp_path, None)

    assert allowed(lists) == [ANN, BOB, CAT]
    assert lists.allows(None)


def test_an_allow_list_takes_keys_and_fingerprints_as_people_paste_them(tmp_path):
    text = (
        f"# Friends\r\n\r\n  {line(ANN)} ann@home\r\n256 {BOB.get_fingerprint()} bob (ED25519)\r\n"
        f"# {line(CAT)}"
    )
    (tmp_path / "keys").write_text(text, "utf-8-sig")

    lists = AccessLists(tmp_path, tmp_path / "keys")

    assert allowed(lists) == [ANN, BOB]
    assert not lists.allows(None)


def test_a_keys_comment_lets_nobody_else_in(tmp_path):
    (tmp_path / "keys").write_text(f"{line(ANN)} replaces {BOB.get_fingerprint()}")

    assert allowed(AccessLists(tmp_path, tmp_path / "keys")) == [ANN]


def test_an_empty_allow_list_lets_nobody_in(tmp_path):
    (tmp_path / "keys").touch()

    assert allowed(AccessLists(tmp_path, tmp_path / "keys")) == []


def test_an_edit_counts_at_once_despite_a_slip_and_losing_the_file_opens_nothing(tmp_path, caplog):
    (keys := tmp_path / "keys").write_text(line(ANN))
    lists = AccessLists(tmp_path, keys)

    keys.write_text(f"{line(BOB)}\nssh-ed25519 oops")
    assert allowed(lists) == [BOB]
    assert "keys:2:" in caplog.text
    keys.unlink()
    assert allowed(lists) == [BOB]


def test_a_faulty_allow_list_is_refused_at_the_start_without_quoting_it(tmp_path):
    with pytest.raises(HostingError, match="cannot read"):
        AccessLists(tmp_path, tmp_path / "keys")
    ANN.write_private_key(tmp_path / "keys")
    with pytest.raises(HostingError, match=r"keys:1: this is neither a public key"):
        AccessLists(tmp_path, tmp_path / "keys")


def test_bans_cover_ranges_outlast_the_process_and_keep_the_hosts_comments(tmp_path):
    (tmp_path / BANNED_FILE).write_text("# Spam\n198.51.100.7 # twice\n")
    AccessLists(tmp_path, None).ban(network_in("192.0.2.9/24"))
    lists = AccessLists(tmp_path, None)

    assert lists.bans("192.0.2.200") and lists.bans("::ffff:192.0.2.1")
    assert not lists.bans("192.0.3.1") and not lists.bans("2001:db8::1")
    lists.unban(network_in("198.51.100.7"))
    assert (tmp_path / BANNED_FILE).read_text() == "# Spam\n192.0.2.0/24\n"


@pytest.mark.parametrize(
    "written",
    [
        "{key} josé@pc",
        "{key} דנה\u2028🎸 #1",
        '{key} "unclosed',
        "{key}\tann\r",
        "{key}# Ann",
        "{key}\u00a0ann",
        "{fingerprint}# josé",
        "# Ann\n\ufeff{key}",
        "restrict,pty {key} ann",
        'command="echo \\"# from\\" ssh-rsa AAAA",no-pty {key} josé',
    ],
)
def test_a_key_is_read_whatever_stands_around_it(tmp_path, written):
    text = written.format(key=line(ANN), fingerprint=ANN.get_fingerprint())
    (tmp_path / "keys").write_bytes(f"{text}\n".encode() + f"{line(CAT)} é".encode("cp1252"))

    assert allowed(AccessLists(tmp_path, tmp_path / "keys")) == [ANN, CAT]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (line(ANN).encode("utf-16"), "UTF-16"),
        (f"# Friends\r\n{line(ANN)}".encode("utf-16-le"), "UTF-16"),
        (line(ANN).encode("utf-16-be"), "UTF-16"),
        (f"{line(BOB)}\n".encode() + line(ANN).encode("utf-16"), "keys:2: .*UTF-16"),
        (f'no-pty,from="192.0.2.1" {line(ANN)}'.encode(), "cannot enforce the key's option from"),
        (f"cert-authority {line(ANN)}".encode(), "option cert-authority"),
        (ANN.export_public_key("rfc4716"), "ssh-keygen -i"),
    ],
    ids=range(7),
)
def test_a_key_that_cannot_be_taken_as_saved_gives_the_cause(tmp_path, saved, cause):
    (tmp_path / "keys").write_bytes(saved)

    with pytest.raises(HostingError, match=cause):
        AccessLists(tmp_path, tmp_path / "keys")


def test_a_ban_leaves_a_comment_in_another_encoding_as_it_was(tmp_path):
    (tmp_path / BANNED_FILE).write_bytes(b"# Jos\xe9\n")

    AccessLists(tmp_path, None).ban(network_in("192.0.2.9"))

    assert (tmp_path / BANNED_FILE).read_bytes() == b"# Jos\xe9\n192.0.2.9/32\n"

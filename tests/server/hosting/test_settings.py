import re
from dataclasses import asdict
from pathlib import Path

import pytest

from backline_server.hosting import HostingError
from backline_server.hosting.settings import SETTABLE_LIMITS, Settings, read_settings
from backline_server.limits.defaults import ClientLimits, HallLimits

MANUAL = Path(__file__).parents[3] / "docs" / "hosting.md"


def read(folder, text, encoding="utf-8"):
    (folder / "settings.toml").write_bytes(text.encode(encoding))
    return read_settings(folder)


def test_no_file_gives_the_defaults_unless_one_was_named(tmp_path):
    assert read_settings(tmp_path) == Settings()
    with pytest.raises(HostingError, match=r"cannot read .*other\.toml"):
        read_settings(tmp_path, tmp_path / "other.toml")


def test_a_file_saved_on_windows_is_read_and_its_paths_start_beside_it(tmp_path):
    text = 'content = ["games"]\r\n[limits]\r\nconnections = 7\r\nclose_after_days = 2\r\n'

    settings = read(tmp_path, text, "utf-8-sig")

    assert settings.content == [tmp_path / "games"]
    assert settings.ssh_limits == ClientLimits(connections=7)
    assert settings.hall_limits == HallLimits(close_after_days=2)


def test_flags_win_over_the_file_and_leave_the_rest_of_it(tmp_path):
    settings = read(tmp_path, "port = 1\npace = 2\n[limits]\nconnections = 50\nbot_processes = 9\n")

    settings = settings.with_values({"port": 0, "limits": {"connections": 60}}, tmp_path)

    assert (settings.port, settings.pace) == (0, 2)
    assert settings.ssh_limits == ClientLimits(connections=60)
    assert settings.hall_limits == HallLimits(bot_processes=9)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\nport = = 1", "settings.toml:2:8"),
        ("prot = 22", 'did you mean "port"'),
        ('port = "22"', "port must be a whole number from 0 to 65535, not '22'"),
        ("port = true", "port must be"),
        pytest.param(f"port = {'9' * 9000}", "a number is at most 1,000,000,000", id="huge"),
        pytest.param(f"port = 0x{'f' * 9000}", "a number is at most 1,000,000,000", id="hex"),
        pytest.param(f"content = {'[' * 9000}", "nested more than 60 deep", id="deep"),
        ("pace = nan", "pace must be"),
        ('content = "games"', "a list of folders"),
        ('public_host = "example.org:22"', "without a port"),
        ('allowed_keys = ""', "allowed_keys must be"),
        ("workers = 0", "workers must be a whole number from 1"),
        ('balancers = ["lb.example"]', 'balancers: "lb.example" is not an address'),
        ("drain_seconds = -1", "drain_seconds must be"),
        ("connections = 5", "belongs under [limits]"),
        ("[limits]\nport = 5", "goes above [limits]"),
        ("[limits]\nconections = 5", 'did you mean "connections"'),
        ("[limits]\nconnections = 2.5", "a whole number above 0"),
        ("[limits]\nclose_after_days = 0", "a number above 0"),
        ("[limits]\ninput_window = 5", "no limit 'input_window' to set"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(HostingError, match=re.escape(cause)):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-16", "UTF-16"), ("utf-16-le", "UTF-16"), ("cp1252", "not UTF-8")]
)
def test_a_file_that_is_not_utf_8_is_named_as_such(tmp_path, encoding, cause):
    with pytest.raises(HostingError, match=f"{cause}.*save it as UTF-8"):
        read(tmp_path, "port = 22 # José", encoding)


def test_the_manuals_example_is_valid(tmp_path):
    (example,) = re.findall(r"(?s)```toml\n(.*?)```", MANUAL.read_text())

    assert read(tmp_path, example).host == "0.0.0.0"


def test_the_manual_names_just_the_settable_limits_and_gives_every_default():
    section = MANUAL.read_text().partition("## Limits")[2]
    stated = {name: float(it) for name, it in re.findall(r"`(\w+)` = ([\d.]*\d)", section)}
    figures = set(map(float, re.findall(r"\d[\d.]*\d|\d", section.replace(",", ""))))
    defaults = asdict(ClientLimits()) | asdict(HallLimits())

    assert stated == {name: defaults[name] for name in SETTABLE_LIMITS}
    assert set(defaults.values()) <= figures


@pytest.mark.parametrize("value", ['"mysql://me:tiger@db/x"', '["postgresql://me:tiger@db/x"]'])
def test_a_faulty_database_is_not_repeated(tmp_path, value):
    with pytest.raises(HostingError, match="database must be a URL") as raised:
        read(tmp_path, f"database = {value}")

    assert "tiger" not in str(raised.value)
    assert "tiger" not in repr(read(tmp_path, 'database = "postgres://me:tiger@db/x"'))

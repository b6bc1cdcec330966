import re
from pathlib import Path

import pytest

from backline_server.alerts.settings import AlertSettings, EmailSettings, NtfySettings
from backline_server.hosting import HostingError
from backline_server.hosting.settings import read_settings

MANUAL = Path(__file__).parents[3] / "docs" / "game-night.md"
EMAIL = '[alerts.email]\nserver = "mail.example.org"\nfrom = "games@example.org"\n'


def read(folder, text):
    (folder / "settings.toml").write_text(text)
    return read_settings(folder).alerts


def test_the_manuals_example_is_read_as_it_says(tmp_path):
    (example,) = re.findall(r"(?s)```toml\n(\[alerts\].*?)```", MANUAL.read_text())

    assert read(tmp_path, example) == AlertSettings(
        10,
        EmailSettings("mail.example.org", 587, "games@example.org", "starttls", "games", "…"),
        NtfySettings("https://ntfy.example.org/", "tk_..."),
    )


@pytest.mark.parametrize("line", ["port = 465", 'security = "TLS"'])
def test_port_465_and_tls_each_imply_the_other(tmp_path, line):
    email = read(tmp_path, EMAIL + line).email

    assert (email.port, email.security) == (465, "tls")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('alerts = "mailto://me:secret@example.org"', "headed [alerts]"),
        ("[alerts]\ndelay_minutes = -1", "from 0 to 1440"),
        ('[alerts.email]\nfrom = "games@example.org"', "needs server"),
        ('[alerts.email]\nserver = "me:secret@example.org"', "needs server"),
        ('[alerts.email]\nserver = "mail.example.org"', "needs from"),
        (EMAIL + 'pasword = "secret"', 'did you mean "password"'),
        (EMAIL + 'password = ["secret"]', "must be text"),
        (EMAIL + "password = secret", "settings.toml:4:"),
        (EMAIL + 'password = "secret"', "both user and password"),
        (EMAIL + 'user = "me"\npassword = "secret"\nsecurity = "none"', "in the clear"),
        ('[alerts.ntfy]\ntoken = "secret"', "needs url"),
        ('[alerts.ntfy]\nurl = "https://me:secret@ntfy.example.org"', "no topic or password"),
        ('[alerts.ntfy]\nurl = "https://example.org"\ntoken = "secret\\nX: y"', "one word"),
    ],
)
def test_a_mistake_is_named_without_its_value(tmp_path, text, cause):
    with pytest.raises(HostingError, match=re.escape(cause)) as raised:
        read(tmp_path, text)

    assert "secret" not in str(raised.value)

"""Reads `[alerts]` in the settings. No message repeats a value, as any might be a password."""

import re
from collections.abc import Sequence
from typing import Any

from backline_rules.diagnostics import suggest
from backline_server.alerts.addresses import is_email
from backline_server.alerts.settings import AlertSettings, EmailSettings, NtfySettings, Security
from backline_server.hosting.address import HOST_NAME, page_url

LONGEST_DELAY_MINUTES = 24 * 60
_PORTS: dict[Security, int] = {"starttls": 587, "tls": 465, "none": 25}
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def alert_settings(value: object) -> AlertSettings:
    """Raises ValueError, naming the setting at fault."""
    given = _table("alerts", value, ["delay_minutes", "email", "ntfy"])
    delay = given.get("delay_minutes", AlertSettings.delay_minutes)
    if type(delay) not in (int, float) or not 0 <= delay <= LONGEST_DELAY_MINUTES:
        raise ValueError(f"alerts.delay_minutes must be a number from 0 to {LONGEST_DELAY_MINUTES}")
    return AlertSettings(
        delay,
        _email(given["email"]) if "email" in given else None,
        _ntfy(given["ntfy"]) if "ntfy" in given else None,
    )


def _email(value: object) -> EmailSettings:
    texts = ["server", "from", "security", "user", "password"]
    given = _table("alerts.email", value, [*texts, "port"])
    server, sender, written, user, password = (_text("alerts.email", given, it) for it in texts)
    if not HOST_NAME.fullmatch(server):
        raise ValueError("alerts.email needs server, a host name or an address, without a port")
    if not is_email(sender):
        raise ValueError('alerts.email needs from, an address such as "games@example.org"')
    written = written.lower() or ("tls" if given.get("port") == _PORTS["tls"] else "starttls")
    if not (security := next((it for it in _PORTS if it == written), None)):
        raise ValueError('alerts.email.security must be "starttls", "tls" or "none"')
    port = given.get("port", _PORTS[security])
    if type(port) is not int or not 0 < port <= 65535:
        raise ValueError("alerts.email.port must be a whole number from 1 to 65535")
    if bool(user) != bool(password):
        raise ValueError("alerts.email needs both user and password, or neither")
    if password and security == "none" and server not in _THIS_MACHINE:
        raise ValueError('alerts.email would send its password in the clear with security = "none"')
    return EmailSettings(server, port, sender, security, user, password)


def _ntfy(value: object) -> NtfySettings:
    given = _table("alerts.ntfy", value, ["url", "token"])
    url, token = (_text("alerts.ntfy", given, it).strip() for it in ("url", "token"))
    # Players are shown the URL.
    if "@" in url or not (url := page_url(url)):
        raise ValueError(
            'alerts.ntfy needs url, such as "https://ntfy.example.org", with no topic or password'
        )
    if not re.fullmatch(r"[!-~]*", token):
        raise ValueError("alerts.ntfy.token must be one word, as `ntfy token add` prints it")
    return NtfySettings(url, token)


def _table(name: str, value: object, keys: Sequence[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{name} must be a table, headed [{name}]")
    for key in value:
        if key not in keys:
            hint = suggest(key, keys) or f"; it has {', '.join(keys)}"
            raise ValueError(f"[{name}] has no setting {key!r}{hint}")
    return value


def _text(table: str, given: dict[str, Any], key: str) -> str:
    if not isinstance(value := given.get(key, ""), str):
        raise ValueError(f"{table}.{key} must be text, in quotes")
    return value

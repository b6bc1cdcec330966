"""A server's settings: the defaults, then a TOML file, then the command line."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, get_args, get_type_hints

import tomli

from backline_rules.content.toml_file import parse_toml
from backline_rules.diagnostics import listed, suggest
from backline_server.alerts.settings import NO_ALERTS, AlertSettings
from backline_server.hosting import HostingError
from backline_server.hosting.access import NOT_UTF_8, Network, network_in
from backline_server.hosting.address import DEFAULT_PORT, HOST_NAME, page_url
from backline_server.hosting.alert_settings import alert_settings
from backline_server.limits.defaults import DEFAULT_PACE, LONGEST_PACE, ClientLimits, HallLimits
from backline_server.uploads.offers import Senders

FILE_NAME = "settings.toml"
LOG_LEVELS = ("info", "warning", "error")
LARGEST_LIMIT = 10**9
MOST_WORKERS = 256
# Hosts' files hold these names, so every release must go on taking them. The rest are ours.
SETTABLE_LIMITS = (
    "connections",
    "connections_per_address",
    "processor_per_connection",
    "processor_per_address",
    "tables_per_player",
    "tables_per_address",
    "guest_seats_per_address",
    "close_after_days",
    "bot_processes",
    "uploads_per_player",
    "uploads_in_all",
    "upload_bytes",
    "played_bytes_in_all",
)

_SSH_LIMITS, _HALL_LIMITS = get_type_hints(ClientLimits), get_type_hints(HallLimits)


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    public_host: str = ""
    """What invitations name, where that is not an address of this machine."""
    public_port: int = 0
    web: int | None = None
    """The port for browsers."""
    web_host: str = ""
    """Where that listens, if not at `host`."""
    web_url: str = ""
    web_proxies: Sequence[Network] = ()
    database: str = field(default="", repr=False)
    """A PostgreSQL URL, which may hold a password. Without one, the data is in SQLite."""
    workers: int = 1
    balancers: Sequence[Network] = ()
    drain_seconds: float = 600
    content: Sequence[Path] = ()
    pace: float = DEFAULT_PACE
    allowed_keys: Path | None = None
    uploads: Senders = "nobody"
    """Who may send games and mods."""
    alerts: AlertSettings = NO_ALERTS
    log_level: str = "info"
    limits: Mapping[str, float] = field(default_factory=dict)

    @property
    def ssh_limits(self) -> ClientLimits:
        return ClientLimits(**self._limits_among(_SSH_LIMITS))

    @property
    def hall_limits(self) -> HallLimits:
        return HallLimits(**self._limits_among(_HALL_LIMITS))

    def with_values(self, values: Mapping[str, Any], folder: Path) -> "Settings":
        """Paths are taken from `folder`. Raises ValueError, naming the setting at fault."""
        checked = {name: _checked(name, value, folder) for name, value in values.items()}
        checked["limits"] = {**self.limits, **checked.get("limits", {})}
        return replace(self, **checked)

    def _limits_among(self, names: Mapping[str, type]) -> dict[str, Any]:
        return {name: value for name, value in self.limits.items() if name in names}


def read_settings(data: Path, named: Path | None = None) -> Settings:
    """From the file `named`, or else from the data folder's own, which need not exist."""
    path = absolute(named or data / FILE_NAME)
    try:
        values = parse_toml(path.read_text("utf-8-sig"))
        return Settings().with_values(values, path.parent)
    except OSError as error:
        if named is None and isinstance(error, FileNotFoundError | NotADirectoryError):
            return Settings()
        raise HostingError(f"cannot read {path}: {error.strerror}") from error
    except tomli.TOMLDecodeError as error:
        cause = NOT_UTF_8 if "\0" in error.doc else error.msg
        raise HostingError(f"{path}:{error.lineno}:{error.colno}: {cause}") from error
    except UnicodeDecodeError as error:
        cause = NOT_UTF_8 if b"\0" in error.object else "this is not UTF-8 text; save it as UTF-8"
        raise HostingError(f"{path}: {cause}") from error
    except ValueError as error:
        raise HostingError(f"{path}: {error}") from error


def database_of(data: Path) -> str:
    """As the data folder's settings give it. Their faults matter only if they may name one."""
    try:
        return read_settings(data).database
    except HostingError:
        with suppress(OSError):
            if b"database" in (data / FILE_NAME).read_bytes():
                raise
        return ""


def checked_database(value: object) -> str:
    """Raises ValueError, which leaves the value out, as it may hold a password."""
    if isinstance(value, str) and re.fullmatch(r"postgres(ql)?://[^\0]*", url := value.strip()):
        return url
    raise ValueError("database must be a URL such as postgresql://USER:PASSWORD@HOST/NAME")


def expanded(path: str | Path) -> Path:
    # Path.expanduser raises if the user is unknown. Left as it is, such a path is just not found.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def absolute(path: str | Path) -> Path:
    return expanded(path).absolute()


def _checked(name: str, value: Any, folder: Path) -> Any:
    match name, value:
        case "host" | "public_host" | "web_host", str() if HOST_NAME.fullmatch(
            value.partition("%")[0]
        ):
            return value
        case "host" | "public_host" | "web_host", _:
            expected = "a host name or an address, without a port"
        case "port" | "public_port" | "web", _:
            if type(value) is int and 0 <= value <= 65535:
                return value
            expected = "a whole number from 0 to 65535"
        case "web_url", _:
            if isinstance(value, str) and (url := page_url(value)):
                return url
            expected = 'an address such as "https://games.example.org"'
        case "web_proxies" | "balancers", list() if all(isinstance(each, str) for each in value):
            try:
                return [network_in(each) for each in value]
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        case "web_proxies" | "balancers", _:
            expected = 'a list of addresses or ranges, such as ["127.0.0.1"]'
        case "database", _:
            return checked_database(value)
        case "workers", _:
            if type(value) is int and 1 <= value <= MOST_WORKERS:
                return value
            expected = f"a whole number from 1 to {MOST_WORKERS}"
        case "drain_seconds", _:
            if type(value) in (int, float) and 0 <= value <= LARGEST_LIMIT:
                return value
            expected = "a number of seconds, 0 or more"
        case "pace", _:
            if type(value) in (int, float) and 0 <= value <= LONGEST_PACE:
                return value
            expected = f"a number of seconds from 0 to {LONGEST_PACE}"
        case "content", list() if all(map(_is_path, value)):
            return [absolute(folder / expanded(each)) for each in value]
        case "content", _:
            expected = 'a list of folders, such as ["games"]'
        case "allowed_keys", _:
            if _is_path(value):
                return absolute(folder / expanded(value))
            expected = "the name of a file of public keys"
        case "log_level", _:
            if isinstance(value, str) and value.lower() in LOG_LEVELS:
                return value.lower()
            expected = listed(LOG_LEVELS)
        case "uploads", _:
            if isinstance(value, str) and value.lower() in get_args(Senders):
                return value.lower()
            expected = '"nobody", "everyone" or "named" (by `backline admin allow`)'
        case "alerts", _:
            return alert_settings(value)
        case "limits", dict():
            return {limit: _checked_limit(limit, figure) for limit, figure in value.items()}
        case "limits", _:
            expected = "a table, headed [limits]"
        case _ if name in SETTABLE_LIMITS:
            raise ValueError(f"{name} belongs under [limits]")
        case _:
            raise ValueError(f"there is no setting {name!r}{suggest(name, _names())}")
    raise ValueError(f"{name} must be {expected}, not {value!r:.80}")


def _checked_limit(name: str, value: Any) -> float:
    if name in _names():
        raise ValueError(f"{name} is not a limit; in a file, it goes above [limits]")
    if name not in SETTABLE_LIMITS:
        hint = suggest(name, SETTABLE_LIMITS) or f"; choose from {listed(SETTABLE_LIMITS)}"
        raise ValueError(f"there is no limit {name!r} to set{hint}")
    whole = (_SSH_LIMITS | _HALL_LIMITS)[name] is int
    if type(value) not in (int, int if whole else float) or not 0 < value <= LARGEST_LIMIT:
        kind = "a whole number" if whole else "a number"
        raise ValueError(f"{name} must be {kind} above 0 and up to {LARGEST_LIMIT}, not {value!r}")
    return int(value) if whole else float(value)


def _names() -> list[str]:
    return [each.name for each in fields(Settings)]


def _is_path(value: object) -> bool:
    return isinstance(value, Path) or (isinstance(value, str) and value != "" and "\0" not in value)

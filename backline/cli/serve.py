"""`backline serve`."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import tomli
import typer
from platformdirs import user_data_path

from backline.cli.common import fail
from backline.library import CONTENT, shipped_mods
from backline_rules.content.toml_file import parse_toml
from backline_server.limits.defaults import DEFAULT_PACE

DataOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        envvar="BACKLINE_DATA",
        help="Where the tables, the host key and settings.toml are kept.",
        show_default="your user data folder",
    ),
]
DATABASE_VARIABLE = "BACKLINE_DATABASE"
DatabaseOption = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        envvar=DATABASE_VARIABLE,
        help="Keep the data in PostgreSQL: postgresql://USER:PASSWORD@HOST/NAME.",
        show_default="the settings file's, or else SQLite in the data folder",
    ),
]


def serve(
    host: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="The address to listen on; 0.0.0.0 lets other machines connect.",
            show_default="127.0.0.1",
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", help="0 picks a free one.", show_default="2222")
    ] = None,
    web: Annotated[
        int | None,
        typer.Option(metavar="PORT", help="Also serve browsers, on this port. 0 picks a free one."),
    ] = None,
    web_host: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Where that port listens.", show_default="as --host"),
    ] = None,
    web_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The page's public address, which invitations give."),
    ] = None,
    web_proxy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ADDRESS", help="Believe this proxy's X-Forwarded-For. May be repeated."
        ),
    ] = None,
    # For `make serve`, whose port must give way to the settings file's.
    offer_web: Annotated[int | None, typer.Option(hidden=True)] = None,
    data: DataOption = None,
    database: DatabaseOption = None,
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Processes that share the ports. Needs --database.", show_default="1"
        ),
    ] = None,
    balancer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ADDRESS", help="Expect the PROXY protocol from this address. May be repeated."
        ),
    ] = None,
    drain_seconds: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="How long players may stay after `admin drain` or SIGUSR1.",
            show_default="600",
        ),
    ] = None,
    content: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="Also offer the games and mods here. May be repeated."),
    ] = None,
    pace: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="The pause between automatic moves; 0 for none.",
            show_default=str(DEFAULT_PACE),
        ),
    ] = None,
    public_host: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The name or address that invitations should give."),
    ] = None,
    public_port: Annotated[
        int | None, typer.Option(metavar="N", help="The port that invitations should give.")
    ] = None,
    allowed_keys: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Let in only these public keys, one to a line."),
    ] = None,
    uploads: Annotated[
        str | None,
        typer.Option(
            metavar="WHO",
            help="Who may send games and mods: nobody, named (by `admin allow`) or everyone.",
            show_default="nobody",
        ),
    ] = None,
    log_level: Annotated[
        str | None,
        typer.Option(metavar="LEVEL", help="info, warning or error.", show_default="info"),
    ] = None,
    limit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Such as connections=100. May be repeated."),
    ] = None,
    settings: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A TOML file of settings. These options win over it.",
            show_default="settings.toml in the data folder",
        ),
    ] = None,
) -> None:
    """Host games for players who connect with ssh, or in a browser."""
    from backline_server.hosting.settings import read_settings
    from backline_server.hosting.start import host_until_stopped

    flags = {
        "host": host,
        "port": port,
        "web": web,
        "web_host": web_host,
        "web_url": web_url,
        "web_proxies": web_proxy or None,
        "database": database,
        "workers": workers,
        "balancers": balancer or None,
        "drain_seconds": drain_seconds,
        "content": content or None,
        "pace": pace,
        "public_host": public_host,
        "public_port": public_port,
        "allowed_keys": allowed_keys,
        "uploads": uploads,
        "log_level": log_level,
        "limits": dict(map(_limit, limit or ())),
    }
    given = {name: value for name, value in flags.items() if value is not None}
    with one_line_errors("serve"):
        folder = data_folder(data)
        from_file = read_settings(folder, settings)
        try:
            chosen = from_file.with_values(given, Path())
        except ValueError as error:
            raise typer.BadParameter(str(error)) from error
        host_until_stopped(chosen, folder, [CONTENT, *shipped_mods().values()], offer_web)


def hide_database_url() -> None:
    """Start again with `--database` moved into the environment. Any user can read a process's
    arguments, which its workers inherit, and a mistaken one is repeated in its error."""
    given, kept, url = iter(sys.argv[1:]), [], ""
    if sys.argv[1:2] not in (["serve"], ["admin"]):
        return
    for argument in given:
        name, equals, value = argument.partition("=")
        if name == "--database" and (found := value if equals else next(given, "")):
            url = found
        elif re.search("postgres(ql)?://", argument):
            typer.echo("Give the database's URL after --database.", err=True)
            sys.exit(2)
        else:
            kept.append(argument)
    if url:
        program = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
        environment = {**os.environ, DATABASE_VARIABLE: url}
        os.execve(sys.executable, [sys.executable, *program, *kept], environment)


@contextmanager
def one_line_errors(command: str) -> Iterator[None]:
    from backline_server.hosting import HostingError
    from backline_server.store.errors import StoreError

    try:
        yield
    except (HostingError, StoreError) as error:
        fail(f"backline {command}: {error}")


def data_folder(given: Path | None) -> Path:
    from backline_server.hosting.settings import absolute

    return absolute(given or user_data_path("backline"))


def _limit(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name.strip().replace("-", "_"), parse_toml(f"value = {value}")["value"]
    except tomli.TOMLDecodeError:
        raise typer.BadParameter(f"{text!r} is not in the form NAME=NUMBER") from None
    except ValueError as error:
        raise typer.BadParameter(f"{name}: {error}") from None

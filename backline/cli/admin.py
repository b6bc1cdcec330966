"""`backline admin`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from backline.cli.common import fail
from backline.cli.serve import DatabaseOption, DataOption, data_folder, one_line_errors

app = typer.Typer(
    help="Look after a server, whether or not it is running.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Who = Annotated[str, typer.Argument(metavar="NAME", help="A player's name.")]
Upload = Annotated[str, typer.Argument(metavar="AUTHOR/NAME", help="As `list uploads` gives it.")]
IsAddress = Annotated[
    bool, typer.Option("--address", help="NAME is an address, or a range such as 192.0.2.0/24.")
]
# An RSA key of 16,384 bits takes under 3,000.
LONGEST_KEY_FILE = 10_000


class Listable(StrEnum):
    TABLES = "tables"
    PLAYERS = "players"
    CONNECTIONS = "connections"
    BANS = "bans"
    UPLOADS = "uploads"
    SENDERS = "senders"
    SERVERS = "servers"


@app.command("list")
def list_(
    what: Annotated[Listable, typer.Argument()] = Listable.TABLES,
    data: DataOption = None,
    database: DatabaseOption = None,
) -> None:
    """List unfinished tables, or the players, connections, bans, uploads, senders or servers."""
    _ask(data, database, "list", what)


@app.command()
def close(
    code: Annotated[str, typer.Argument(metavar="CODE")],
    data: DataOption = None,
    database: DatabaseOption = None,
) -> None:
    """Close a table for good."""
    _ask(data, database, "close", code)


@app.command()
def ban(
    name: Who, address: IsAddress = False, data: DataOption = None, database: DatabaseOption = None
) -> None:
    """Disconnect a player or an address, and keep them out."""
    _ask(data, database, "ban address" if address else "ban", name)


@app.command()
def unban(
    name: Who, address: IsAddress = False, data: DataOption = None, database: DatabaseOption = None
) -> None:
    """Lift a ban."""
    _ask(data, database, "unban address" if address else "unban", name)


@app.command()
def key(
    name: Who,
    public_key: Annotated[
        str,
        typer.Argument(metavar="KEY", help="A .pub file, the line in it, or its fingerprint."),
    ],
    data: DataOption = None,
    database: DatabaseOption = None,
) -> None:
    """Give a player a new key in place of all their old ones."""
    from backline_server.hosting.access import fingerprint_in

    try:
        fingerprint = fingerprint_in(public_key.strip())
    except ValueError as error:
        if " AAAA" in public_key:
            fail(f"backline admin: KEY: {error}")
        fingerprint = _fingerprint_in_file(public_key)
    _ask(data, database, "key", name, fingerprint)


@app.command()
def allow(name: Who, data: DataOption = None, database: DatabaseOption = None) -> None:
    """Name a player as one who may send games and mods."""
    _ask(data, database, "allow", name)


@app.command()
def disallow(name: Who, data: DataOption = None, database: DatabaseOption = None) -> None:
    """Take that back. What they have sent is kept, but not offered."""
    _ask(data, database, "disallow", name)


@app.command()
def publish(upload: Upload, data: DataOption = None, database: DatabaseOption = None) -> None:
    """List a player's game or mod in everyone's lobby."""
    _ask(data, database, "publish", upload)


@app.command()
def unpublish(upload: Upload, data: DataOption = None, database: DatabaseOption = None) -> None:
    """Leave it to its author and their friends again."""
    _ask(data, database, "unpublish", upload)


@app.command()
def remove(upload: Upload, data: DataOption = None, database: DatabaseOption = None) -> None:
    """Delete a player's game or mod."""
    _ask(data, database, "remove", upload)


@app.command()
def drain(
    server: Annotated[
        str,
        typer.Argument(help="As `list servers` gives it.", show_default="the only one"),
    ] = "",
    data: DataOption = None,
    database: DatabaseOption = None,
) -> None:
    """Have a server take no new connections, and stop once its players have left."""
    _ask(data, database, "drain", server)


@app.command()
def migrate(data: DataOption = None, database: DatabaseOption = None) -> None:
    """Copy a stopped server's data from SQLite into an empty PostgreSQL database."""
    from backline_server.hosting import migration

    with one_line_errors("admin"):
        if not (url := _database(data, database)):
            fail("backline admin: say where to copy to, with --database postgresql://…")
        typer.echo(migration.migrate(data_folder(data), url))


@app.command()
def rebuild_ratings(data: DataOption = None, database: DatabaseOption = None) -> None:
    """Work out every rating again, from the rated games' journals."""
    _ask(data, database, "rebuild-ratings")


@app.command()
def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    data: DataOption = None,
    database: DatabaseOption = None,
) -> None:
    """Copy the tables, the accounts, the host key and the settings."""
    from backline_server.hosting.backup import back_up
    from backline_server.hosting.settings import absolute

    with one_line_errors("admin"):
        if _database(data, database):
            fail(
                "backline admin: this server's data is in PostgreSQL, host key and bans included."
                " Back it up, while play goes on, with: pg_dump --format custom --file FILE NAME"
                " (for the database's NAME). Keep a copy of settings.toml and any allow-list too."
            )
        back_up(data_folder(data), absolute(folder).resolve())
    typer.echo(f"Backed up to {folder}. It holds the host key and hidden cards: keep it private.")


def _fingerprint_in_file(name: str) -> str:
    from backline_server.hosting.access import NOT_UTF_8, fingerprint_in
    from backline_server.hosting.settings import expanded

    try:
        with expanded(name).open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(LONGEST_KEY_FILE).strip()
    except OSError as error:
        fail(f"backline admin: KEY is not a public key, nor a file to read: {error.strerror}")
    if "\0" in text:
        fail(f"backline admin: {name}: {NOT_UTF_8}")
    text = "\n".join(it for it in map(str.strip, text.split("\n")) if it and it[0] != "#")
    if "PRIVATE KEY" in text:
        fail(f"backline admin: {name} is a private key; give the .pub file that goes with it")
    if "\n" in text and not text.startswith("----"):
        fail(f"backline admin: {name} has several lines; give a file with one key")
    try:
        return fingerprint_in(text)
    except ValueError as error:
        fail(f"backline admin: {name}: {error}")


def _database(data: Path | None, given: str | None) -> str:
    from backline_server.hosting.settings import checked_database, database_of

    try:
        return database_of(data_folder(data)) if given is None else checked_database(given)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _ask(data: Path | None, database: str | None, *request: str) -> None:
    from backline_server.hosting.admin_commands import ask

    with one_line_errors("admin"):
        typer.echo(ask(data_folder(data), *request, database=_database(data, database)))

"""`backline send` and `backline fetch`. Both run the player's own `ssh`."""

import json
import re
import shlex
import subprocess
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from backline import library
from backline.cli.common import fail, warn
from backline.workshop.saving import save
from backline_engine.records.reader import MOST_BYTES, notes_in
from backline_rules.content.manifest import GAME_FILE, MOD_FILE
from backline_rules.content.sources import is_game_or_mod, read_source
from backline_rules.diagnostics import ContentError, counted
from backline_rules.text import CONTROL_CHARACTERS

SSH_PORT, BACKLINE_PORT = 22, 2222
SSH_FAILED = 255


def _plain_host(host: str) -> str:
    if host.startswith("-") or not host.strip():
        raise typer.BadParameter("a host is a name or an address, and cannot begin with -")
    if found := re.fullmatch(r"([^:]+):(\d+)", host):
        raise typer.BadParameter(f"give the port apart, as {found[1]} --port {found[2]}")
    return host


Host = Annotated[
    str,
    typer.Argument(
        metavar="HOST",
        help="As you would give it to ssh, such as moth@games.example.org.",
        callback=_plain_host,
    ),
]
Port = Annotated[
    int | None,
    typer.Option(
        "--port",
        "-p",
        min=1,
        max=65535,
        metavar="N",
        help="The server's port.",
        show_default=f"the one in your ssh config, or {BACKLINE_PORT}",
    ),
]


def send(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A game's or mod's folder.")],
    host: Host,
    port: Port = None,
) -> None:
    """Put a game or mod on a server, or update it there."""
    try:
        found = library.folders_meant_by(folder)
        if len(found) > 1:
            fail(f"{folder}: this holds several games and mods; send one, such as {found[0]}")
        if not is_game_or_mod(found[0]):
            fail(f"{folder}: this folder has no {GAME_FILE} and no {MOD_FILE}")
        source = read_source(found[0])
    except ContentError as error:
        fail(str(error))
    warn(source.warnings)
    upload = json.dumps(source.to_json(), ensure_ascii=False).encode(errors="replace")
    with _ssh(host, port, "send", stdin=subprocess.PIPE) as ssh:
        ssh.communicate(upload)
    again = ["backline", "fetch", source.name, host, *(["--port", str(port)] if port else [])]
    typer.echo(f"To get its finished games, with players' notes:\n    {shlex.join(again)}")


def fetch(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="A game or mod that you sent, or its folder.")
    ],
    host: Host,
    port: Port = None,
    into: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to save the records.", show_default="NAME-games"),
    ] = None,
) -> None:
    """Get the games that were played of what you sent, with players' notes."""
    name = unicodedata.normalize("NFC", Path(name).resolve().name)
    folder, games, new = into or Path(f"{name}-games"), 0, 0
    command = f"fetch -- {shlex.quote(name)}"
    with _ssh(host, port, command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as ssh:
        assert ssh.stdout
        for record in _records(ssh.stdout):
            path, text = folder / f"{record['table']}.json", json.dumps(record).encode()
            games += 1
            if not (path.exists() and path.read_bytes() == text):
                new += 1
                _save(path, text)
                typer.echo(
                    CONTROL_CHARACTERS.sub("", _about(path, record)).encode(errors="replace")
                )
    if not games:
        typer.echo(f"No game of {name} has ended yet.")
        return
    typer.echo(f"{counted(games, 'game')} in {folder}, {new or 'none'} new or with new notes.")
    where = shlex.quote(str(folder))
    typer.echo(f"To step through one:  backline replay {where}/CODE.json")
    typer.echo(f"For a balance report: backline simulate --from {where}")


def _save(path: Path, text: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        save({path: text})
    except OSError as error:
        fail(f"{path.parent}: this cannot be a folder ({error.strerror}); give another with --into")
    except ContentError as error:
        fail(str(error))


def _records(lines: IO[bytes]) -> Iterator[dict[str, Any]]:
    """A source comes whole only once, and after that as its number."""
    sources: list[Any] = []
    # A line with no end was cut off, and ssh will say why.
    while (line := lines.readline(MOST_BYTES)).endswith(b"\n") or len(line) == MOST_BYTES:
        try:
            record = json.loads(line)
            sources += [it for it in record["sources"] if not isinstance(it, int)]
            record["sources"] = [sources[it] if type(it) is int else it for it in record["sources"]]
            has_lists = all(isinstance(record[key], list) for key in ("labels", "steps"))
            # The code becomes a file's name.
            is_record = has_lists and bool(re.fullmatch("[A-Z0-9]{1,20}", record["table"]))
        except (ValueError, LookupError, TypeError, RecursionError):
            is_record = False
        if not is_record:
            fail("The server's answer is not a game's record.")
        yield record


def _about(path: Path, record: dict[str, Any]) -> str:
    labels = dict(enumerate(record["labels"]))
    lines = [f"{path}: {', '.join(map(str, labels.values()))}"]
    if problem := record.get("problem"):
        lines.append(f"  Stopped: {problem}")
    moves = sum(isinstance(step, str) for step in record["steps"])
    for note in notes_in(record):
        when = f"Move {note.move + 1}" if note.move < moves else "At the end"
        lines.append(f"  {when}, {labels.get(note.seat)}: {note.text}")
    return "\n".join(lines)


@contextmanager
def _ssh(
    host: str, port: int | None, command: str, **streams: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """What goes wrong is said by the server, or by ssh itself."""
    try:
        port = port or _configured_port(host)
        ssh = subprocess.Popen(["ssh", "-T", "-p", str(port), "--", host, command], **streams)
    except FileNotFoundError:
        fail("This needs OpenSSH's client, and there is no ssh on the PATH.")
    with ssh:
        yield ssh
    if ssh.returncode == SSH_FAILED:
        fail(f"ssh could not talk to {host} on port {port}.")
    if ssh.returncode:
        raise typer.Exit(1)


def _configured_port(host: str) -> int:
    """Port 22 is a machine's own SSH server, which would hand the command to a shell."""
    config = subprocess.run(["ssh", "-G", "--", host], capture_output=True, check=False).stdout
    found = re.search(rb"(?m)^port (\d+)", config)
    return int(found[1]) if found and int(found[1]) != SSH_PORT else BACKLINE_PORT

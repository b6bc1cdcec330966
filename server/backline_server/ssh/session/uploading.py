"""The commands of an author: `send`, `uploads`, `withdraw` and `fetch`."""

import json
import shlex
from collections.abc import Sequence

from backline_engine.protocol import Refused
from backline_server.hall.hall import Hall
from backline_server.hall.visitor import Visitor
from backline_server.ssh.session.commands import Command
from backline_server.ssh.session.reports import columns
from backline_server.ssh.terminal.terminal import Terminal
from backline_server.store.uploads import Upload
from backline_server.uploads.authors import Receipt
from backline_server.uploads.offers import Offer

COMMANDS = ("send", "uploads", "withdraw", "fetch")


async def carry_out(command: Command, hall: Hall, visitor: Visitor, terminal: Terminal) -> None:
    authors, person = hall.authors, visitor.person
    match command.name:
        case "send":
            if terminal.whole_input is None:
                raise Refused("Send a game or mod with: backline send FOLDER HOST")
            receipt = await authors.send(person, visitor.address, terminal.whole_input.read)
            for warning in receipt.warnings:
                terminal.print(warning, error=True)
            terminal.print(_receipt(receipt, hall.ssh_command))
        case "uploads":
            terminal.print(_uploads(await authors.uploads(person)))
        case "withdraw":
            upload = await authors.withdraw(person, command.upload)
            terminal.print(f"{upload.id} is withdrawn. Its running tables play on.")
        case "fetch":
            await _fetch(command.upload, hall, visitor, terminal)


async def _fetch(name: str, hall: Hall, visitor: Visitor, terminal: Terminal) -> None:
    """Sources are most of a record, so each goes once, and after that only its number."""
    sent: dict[str, int] = {}
    async for record, digests in hall.authors.records(visitor.person, visitor.address, name):
        for at, digest in enumerate(digests):
            if digest in sent:
                record["sources"][at] = sent[digest]
            sent.setdefault(digest, len(sent))
        await terminal.print_slowly(json.dumps(record))


def _receipt(receipt: Receipt, ssh_command: str) -> str:
    offer, upload = receipt.offer, receipt.offer.upload
    outcome = f"is on the server, as version {upload.version}"
    if not receipt.is_changed:
        outcome = f"is unchanged, at version {upload.version}"
    elif upload.version > 1:
        outcome = f"is updated to version {upload.version}. Running tables keep the one they have"
    lines = [f"{upload.id} {outcome}."]
    if offer.problem or not offer.game:
        return "\n".join([*lines, offer.problem])
    words = [offer.game.id, *(["--mod", upload.id] if offer.mod else [])]
    arguments = " ".join(map(_quoted_twice, words))
    who = "Everyone finds it in the lobby."
    if not upload.listed:
        who = "It is unlisted: only you find it in the lobby, and friends join by your invitation."
        who += " Ask the host to list this version too." * receipt.was_listed
    return "\n".join([*lines, who, "To open a table:", f"    {ssh_command} new {arguments}"])


def _quoted_twice(word: str) -> str:
    """The player's shell takes one set of quotes off, and the server another."""
    return word if shlex.quote(word) == word else shlex.quote(json.dumps(word, ensure_ascii=False))


def _uploads(own: Sequence[tuple[Upload, Offer | None]]) -> str:
    def state(upload: Upload, offer: Offer | None) -> str:
        if offer is None or offer.problem:
            return f"not offered: {offer.problem if offer else 'the host does not allow it now'}"
        return "listed" if upload.listed else "unlisted"

    rows = [[it.id, kind_of(it), str(it.version), state(it, offer)] for it, offer in own]
    if not rows:
        return "You have nothing here. Send a game or mod with: backline send FOLDER HOST"
    return columns(["NAME", "KIND", "VERSION", "STATE"], rows)


def kind_of(upload: Upload) -> str:
    return f"mod of {upload.game}" if upload.game else "game"

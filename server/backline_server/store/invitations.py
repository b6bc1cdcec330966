"""Invitations by name, as stored. They are kept until their table ends."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from backline_engine.protocol.people import Answer
from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column
from backline_server.store.tables import Listing, read_listing


class Invitation(NamedTuple):
    code: str
    sender: str
    sender_name: str
    recipient: str
    recipient_name: str
    address: str
    """The sender's."""
    answer: Answer = ""
    told: int = 0
    """Whether the sender has been shown the answer."""


_COLUMNS = ", ".join(Invitation._fields)


class InvitationStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._now = clock.now

    async def add(self, invitation: Invitation) -> None:
        """It takes the place of the same sender's last to that person and table."""

        def add(db: Connection) -> None:
            db.execute("DELETE FROM invitations WHERE code NOT IN (SELECT code FROM running)")
            db.execute(
                f"INSERT INTO invitations ({_COLUMNS}, sent) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (recipient, code, sender)"
                " DO UPDATE SET answer = '', told = 0, sent = excluded.sent,"
                " address = excluded.address, sender_name = excluded.sender_name",
                (*invitation, self._now()),
            )

        await self._database.write(add)

    async def involving(self, people: Sequence[str]) -> list[tuple[Invitation, Listing]]:
        """Those from or to `people`, oldest first, each with its unfinished table."""
        marks = ", ".join("?" * len(people))
        query = (
            f"SELECT {_COLUMNS}, (SELECT listing FROM tables WHERE code = invitations.code)"
            f" FROM invitations WHERE (sender IN ({marks}) OR recipient IN ({marks}))"
            " AND code IN (SELECT code FROM running) ORDER BY sent"
        )
        rows = await self._database.read(
            lambda db: db.execute(query, (*people, *people)).fetchall()
        )
        return [(Invitation(*row), read_listing(listing)) for *row, listing in rows]

    async def answer(self, code: str, recipient: str, answer: Answer) -> None:
        query = "UPDATE invitations SET answer = ? WHERE code = ? AND recipient = ? AND answer = ''"
        await self._database.write(lambda db: db.execute(query, (answer, code, recipient)).close())

    async def note_told(self, invitation: Invitation) -> None:
        query = (
            "UPDATE invitations SET told = 1"
            " WHERE recipient = ? AND code = ? AND sender = ? AND answer <> ''"
        )
        key = invitation.recipient, invitation.code, invitation.sender
        await self._database.write(lambda db: db.execute(query, key).close())

    async def remove_from(self, is_banned: Callable[[str], bool]) -> set[str]:
        """Remove what was sent from some addresses, and return its recipients."""

        def remove(db: Connection) -> set[str]:
            recipients: set[str] = set()
            addresses = column(db, "SELECT DISTINCT address FROM invitations WHERE address <> ''")
            for address in filter(is_banned, addresses):
                query = "SELECT recipient FROM invitations WHERE address = ?"
                recipients.update(column(db, query, address))
                db.execute("DELETE FROM invitations WHERE address = ?", (address,))
            return recipients

        return await self._database.write(remove)

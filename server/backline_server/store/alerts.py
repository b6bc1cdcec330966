"""Where each account's alerts go, the codes that confirm that, and the alerts that are due."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from backline_engine.protocol.alerts import Address, AlertStatus
from backline_server.clock import Clock
from backline_server.store.database import Connection, Database, column
from backline_server.store.tables import Listing, read_listing

CODE_SECONDS, CODE_TRIES = 1800, 5
CODES_COUNTED_SECONDS = 24 * 3600
CODES_PER_DAY = {"mailbox": 3, "account": 10, "origin": 30}

# These writes change no row that a move does, so they need not wait for one.
_ONLY = "alerts"
_LIVE_CODE = "FROM alert_codes WHERE account = ? AND code <> '' AND sent > ?"
# Each seat with an address, if its table has changed or its alert is still to go.
_TO_REVIEW = """
    SELECT alert_addresses.account, channel, alert_addresses.address, listing, seat, tables.length,
        clock_due - coalesce(clock_paused_at, ?), alerts.length, turn, due, coalesce(tries, 0)
    FROM alert_addresses
    CROSS JOIN seated
    JOIN accounts ON accounts.id = alert_addresses.account
    JOIN running ON running.code = seated.code
    JOIN tables ON tables.code = seated.code
    LEFT JOIN alerts ON alerts.code = seated.code AND alerts.account = seated.person
    WHERE seated.person = alert_addresses.account AND ended IS NULL AND banned = 0
        AND (due IS NOT NULL OR coalesce(alerts.length, -1) <> tables.length)
"""


class TooManyCodes(Exception):
    def __init__(self, counted_by: str, wait: float) -> None:
        self.counted_by, self.wait = counted_by, wait


class Schedule(NamedTuple):
    """A row of `alerts`, less its key."""

    length: int | None
    """Of the table's journal, when it was last looked at."""
    turn: int | None
    """The `Listing.turn_began` of the last turn that has an alert, sent or to come."""
    due: float | None
    """None if there is nothing more to send."""
    tries: int


class Turn(NamedTuple):
    account: str
    address: Address
    listing: Listing
    seat: int
    length: int
    left: float | None
    """The seconds on this seat's clock."""
    schedule: Schedule

    @property
    def tries(self) -> int:
        return self.schedule.tries


class AlertStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._now = clock.now

    async def status(self, account: str) -> AlertStatus:
        def read(db: Connection) -> AlertStatus:
            query = "SELECT channel, address FROM alert_addresses WHERE account = ?"
            confirmed = db.execute(query, (account,)).fetchone()
            query = f"SELECT channel, address {_LIVE_CODE}"
            asked = db.execute(query, (account, self._now() - CODE_SECONDS)).fetchone()
            return AlertStatus(confirmed and Address(*confirmed), asked and Address(*asked))

        return await self._database.read(read)

    async def count_code(self, letter: str, account: str, mailbox: str, origin: str) -> None:
        """Before a code is sent. Raises `TooManyCodes`."""

        def count(db: Connection) -> None:
            now = self._now()
            db.execute("DELETE FROM alert_codes WHERE sent <= ?", (now - CODES_COUNTED_SECONDS,))
            for name, value in ("mailbox", mailbox), ("account", account), ("origin", origin):
                times = column(db, f"SELECT sent FROM alert_codes WHERE {name} = ?", value)
                if value and len(times) >= CODES_PER_DAY[name]:
                    raise TooManyCodes(name, min(times) + CODES_COUNTED_SECONDS - now)
            db.execute(
                "INSERT INTO alert_codes (letter, account, mailbox, origin, sent)"
                " VALUES (?, ?, ?, ?, ?)",
                (letter, account, mailbox, origin, now),
            )

        await self._database.write(count, only=_ONLY)

    async def note_code_unsent(self, letter: str) -> None:
        """It troubled no reader, so it counts only against whoever asked."""
        query = "UPDATE alert_codes SET mailbox = '' WHERE letter = ?"
        await self._database.write(lambda db: db.execute(query, (letter,)).close(), only=_ONLY)

    async def note_code_sent(self, letter: str, account: str, to: Address, code: str) -> None:
        """It takes the place of the account's earlier codes."""

        def note(db: Connection) -> None:
            _end_codes(db, account)
            query = "UPDATE alert_codes SET channel = ?, address = ?, code = ? WHERE letter = ?"
            db.execute(query, (*to, code, letter))

        await self._database.write(note, only=_ONLY)

    async def confirm(self, account: str, code: str) -> int | None:
        """None if the code is right. Otherwise, the tries that are left."""

        def confirm(db: Connection) -> int | None:
            query = f"SELECT letter, channel, address, code, tries {_LIVE_CODE}"
            if not (row := db.execute(query, (account, self._now() - CODE_SECONDS)).fetchone()):
                return 0
            letter, channel, address, wanted, tries = row
            if code == wanted:
                _end_codes(db, account)
                db.execute("DELETE FROM alert_addresses WHERE account = ?", (account,))
                query = "INSERT INTO alert_addresses VALUES (?, ?, ?)"
                db.execute(query, (account, channel, address))
                return None
            db.execute("UPDATE alert_codes SET tries = tries + 1 WHERE letter = ?", (letter,))
            if not (left := CODE_TRIES - int(tries) - 1):
                _end_codes(db, account)
            return left

        return await self._database.write(confirm, only=_ONLY)

    async def remove(self, account: str) -> None:
        def remove(db: Connection) -> None:
            _end_codes(db, account)
            db.execute("DELETE FROM alert_addresses WHERE account = ?", (account,))

        await self._database.write(remove, only=_ONLY)

    async def review(self, delay: float, is_connected: Callable[[str], bool]) -> list[Turn]:
        """Bring each schedule up to its table, and return the alerts that are due, oldest first.
        It writes only if something has changed."""

        def rescheduled(turn: Turn) -> Schedule:
            return _rescheduled(turn, self._now() + delay, turn.account in connected)

        def update(db: Connection) -> list[Turn]:
            # Read again under the lock, or this could undo another process's claim.
            turns = []
            for turn in _to_review(db, self._now()):
                if (new := rescheduled(turn)) != turn.schedule:
                    db.execute(
                        "INSERT INTO alerts VALUES (?1, ?2, ?3, ?4, ?5, ?6)"
                        " ON CONFLICT (code, account)"
                        " DO UPDATE SET length = ?3, turn = ?4, due = ?5, tries = ?6",
                        (turn.listing.code, turn.account, *new),
                    )
                turns.append(turn._replace(schedule=new))
            db.execute("DELETE FROM alerts WHERE code NOT IN (SELECT code FROM running)")
            db.execute(
                "DELETE FROM alert_codes WHERE sent <= ?", (self._now() - CODES_COUNTED_SECONDS,)
            )
            return turns

        turns = await self._database.read(lambda db: _to_review(db, self._now()))
        connected = {it.account for it in turns if is_connected(it.account)}
        if any(rescheduled(it) != it.schedule for it in turns):
            turns = await self._database.write(update, only=_ONLY)
        now = self._now()
        due = [it for it in turns if it.schedule.due is not None and it.schedule.due <= now]
        return sorted(due, key=lambda it: it.schedule.due or 0)

    async def claim(self, turn: Turn, again_after: float | None) -> bool:
        """Take one try at an alert. Of all who saw it due, one succeeds, and only if its table,
        its address and its account are as they saw them. Unless it is then finished, it is due
        again after `again_after` seconds."""
        query = (
            "UPDATE alerts SET due = ?1, tries = tries + 1"
            " WHERE code = ?2 AND account = ?3 AND due = ?4 AND tries = ?5"
            " AND ?6 = (SELECT length FROM tables WHERE code = ?2)"
            " AND ?7 = (SELECT address FROM alert_addresses WHERE account = ?3)"
            " AND 0 = (SELECT banned FROM accounts WHERE id = ?3)"
        )
        due = None if again_after is None else self._now() + again_after
        seen = turn.schedule.due, turn.tries, turn.length, turn.address.text
        values = due, turn.listing.code, turn.account, *seen
        return bool(
            await self._database.write(lambda db: db.execute(query, values).rowcount, only=_ONLY)
        )

    async def finish(self, turns: Sequence[Turn]) -> None:
        query = "UPDATE alerts SET due = NULL, turn = ?3 WHERE code = ?1 AND account = ?2"
        query += " AND coalesce(turn, ?3) = ?3"
        rows = [(it.listing.code, it.account, it.listing.turn_began) for it in turns]
        await self._database.write(lambda db: db.executemany(query, rows), only=_ONLY)


def merge_alerts(db: Connection, account: str, into: str) -> None:
    """If both accounts have an address, that of `into` stays."""
    _end_codes(db, account)
    db.execute("UPDATE alert_codes SET account = ? WHERE account = ?", (into, account))
    db.execute(
        "UPDATE alert_addresses SET account = ?1 WHERE account = ?2"
        " AND NOT EXISTS (SELECT 1 FROM alert_addresses WHERE account = ?1)",
        (into, account),
    )
    db.execute(
        "UPDATE alerts SET account = ?1 WHERE account = ?2"
        " AND code NOT IN (SELECT code FROM alerts WHERE account = ?1)",
        (into, account),
    )


def _end_codes(db: Connection, account: str) -> None:
    db.execute("UPDATE alert_codes SET code = '', address = '' WHERE account = ?", (account,))


def _to_review(db: Connection, now: float) -> list[Turn]:
    turns = []
    for row in db.execute(_TO_REVIEW, (now,)).fetchall():
        account, channel, address, text, seat, length, left, *schedule = row
        listing = read_listing(text)
        if left is not None:
            left += sum(lead for whose, lead in listing.clock_leads if whose == seat)
        to = Address(channel, address)
        turns.append(Turn(account, to, listing, seat, length, left, Schedule(*schedule)))
    return turns


def _rescheduled(turn: Turn, after_delay: float, is_connected: bool) -> Schedule:
    listing, old = turn.listing, turn.schedule._replace(length=turn.length)
    if turn.seat not in (listing.waits_for, *listing.also_waits_for):
        # An undo can bring the same turn back. It is owed an alert only if it has had none.
        return old if old.due is None else Schedule(turn.length, None, None, 0)
    if old.turn != listing.turn_began:
        return Schedule(turn.length, listing.turn_began, after_delay, 0)
    if is_connected and old.due is not None:
        return old._replace(due=max(old.due, after_delay))
    return old

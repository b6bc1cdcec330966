"""Tables, their journals and their chat, as stored.

Only the unfinished have a row in `running`. Every query that is not for one code or one person
starts there, so that none grows with the number of games played.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from backline_engine.protocol import Options, Status, author_of
from backline_rules.content.sources import Source
from backline_server.clock import Clock
from backline_server.known_fields import from_known_fields
from backline_server.rating import Result
from backline_server.store.database import Connection, Database, column, dump, rows_among
from backline_server.store.errors import Conflict
from backline_server.store.ratings import rate
from backline_server.store.uploads import PlayedRoom, UploadKey, note_played

Json = Mapping[str, Any]

CHAT_LINES_KEPT = 200
_LAST_CHAT = "(SELECT coalesce(max(id), 0) FROM chat WHERE code = {})"
_WITH_RUNNING = "tables LEFT JOIN running ON running.code = tables.code"
_PROGRESS = (
    f"SELECT tables.code, length, {_LAST_CHAT.format('tables.code')}, runner"
    f" FROM {_WITH_RUNNING} WHERE tables.code IN ({{}})"
)
# A row for each new entry, or one with none. Only a clock needs the listing, and only once.
_SINCE = f"""
    SELECT entry, length, {_LAST_CHAT.format("?1")}, runner,
        clock_due - coalesce(clock_paused_at, ?3),
        CASE WHEN clock_due IS NOT NULL AND coalesce(number, length) = length THEN listing END
    FROM {_WITH_RUNNING} LEFT JOIN journal ON journal.code = tables.code AND number > ?2
    WHERE tables.code = ?1 ORDER BY number
"""


@dataclass(frozen=True)
class TableSettings:
    """What a table's host settles, beside the game's own options.

    Stored as JSON under its fields' names: never rename one, and give a new one a default.
    """

    forced: Sequence[str] = ()
    private: bool = False
    clock: int | None = None
    hints: bool = True
    uploads: Sequence[Sequence[str]] = ()
    """The `UploadKey` of each source that a player sent, in order."""
    branched_from: str = ""
    """If it began part of the way through another game: that table's code, or "record"."""
    games_before: int = 0
    """How many games of a series of rematches came before this one."""
    wins_before: Sequence[tuple[str, int]] = ()
    rated: bool = False


@dataclass(frozen=True)
class Setup:
    """What is fixed when a table opens."""

    code: str
    sources: Sequence[Source]
    players: int
    options: Options
    settings: TableSettings


@dataclass(frozen=True)
class Listing:
    """What the lobby needs of a table, kept beside its journal so that listing replays nothing.

    Stored as JSON under its fields' names: never rename one, and give a new one a default.
    """

    code: str
    game: str
    game_name: str
    mods: Sequence[str]
    private: bool
    clock: int | None
    status: Status
    changed: float
    moves: int
    labels: Sequence[str]
    """Of the seats that are taken."""
    open_seats: int
    seats: Mapping[str, int]
    """Each person's seat."""
    waits_for: int | None
    """The first seat whose person must move."""
    results: Sequence[Sequence[int]]
    """Seat, place and score, best first."""
    clock_left: float | None = None
    """At the time of the change, the seconds on the first clock of those who must move, or else
    on the last of those who have answered."""
    forced: Sequence[str] = ()
    """The names of the items that are forced into the deal."""
    also_waits_for: Sequence[int] = ()
    waits_for_bot: bool = False
    turn_began: int = 0
    """How many moves came before the turn of those who must move, as the clock counts turns."""
    clock_leads: Sequence[Sequence[float]] = ()
    """Each seat whose clock differs from `clock_left`, and how much more it had."""
    verdict: str = ""
    authors: Sequence[str] = ()
    branched_from: str = ""
    rated: bool = False
    sides: Sequence[int] = ()
    """Once it is finished: for each seat, the first seat of its team."""
    levels: Sequence[str] = ()
    """Then too: for each seat, its bot's level, or "" for a person."""
    resigned: Sequence[int] = ()

    @property
    def rated_result(self) -> Result | None:
        if not (self.rated and self.status == "finished"):
            return None
        people = {seat: person for person, seat in self.seats.items()}
        places = {seat: place for seat, place, _ in self.results}
        return Result(
            self.game, people, self.levels, places, self.sides, self.resigned, self.verdict
        )

    @property
    def is_running(self) -> bool:
        return self.status in ("waiting", "playing")


def read_listing(text: str) -> Listing:
    return from_known_fields(Listing, json.loads(text))


class Progress(NamedTuple):
    """How far a table has come."""

    length: int = 0
    """Of its journal."""
    last_chat: int = 0
    is_run_here: bool = False
    """Whether this process plays its bots and watches its clock."""


@dataclass(frozen=True)
class Latest:
    """What has been added to a table since some earlier `Progress`."""

    journal: Sequence[Json]
    chat: Sequence[Json]
    progress: Progress
    clock_left: float | None
    clock_leads: Sequence[Sequence[float]]


@dataclass(frozen=True)
class SavedTable(Latest):
    setup: Setup


class TableStore:
    def __init__(self, database: Database, clock: Clock, process: str) -> None:
        self._process = process
        self._database = database
        self._now = clock.now

    async def create(
        self,
        setup: Setup,
        entries: Sequence[Json],
        listing: Listing,
        address: str,
        chat: Sequence[Json] = (),
        room: PlayedRoom | None = None,
    ) -> None:
        """Raises `Conflict` if the code is taken, and `NoRoom`."""

        def create(db: Connection) -> None:
            code, now = setup.code, self._now()
            fixed = (
                dump([source.digest for source in setup.sources]),
                setup.players,
                dump(dict(setup.options)),
                dump(asdict(setup.settings)),
            )
            query = "INSERT INTO tables VALUES (?, ?, ?, ?, ?, ?, 0, '') ON CONFLICT DO NOTHING"
            if not db.execute(query, (code, *fixed, now)).rowcount:
                raise Conflict(f"the code {code} is taken")
            db.execute(
                "INSERT INTO running (code, address, private, active) VALUES (?, ?, ?, ?)",
                (code, address, listing.private, now),
            )
            uploads = iter(setup.settings.uploads)
            for source in setup.sources:
                body = ""
                if not column(db, "SELECT 1 FROM sources WHERE digest = ?", source.digest):
                    body = dump(source.to_json())
                    db.execute("INSERT INTO sources VALUES (?, ?)", (source.digest, body))
                if author_of(source.name) and (key := next(uploads, None)):
                    note_played(db, UploadKey(*key), code, len(body.encode()), now, room)
            _append(db, now, self._process, 0, entries, listing, chat)

        await self._database.write(create)

    async def append(
        self,
        length: int,
        entries: Sequence[Json],
        listing: Listing,
        chat: Sequence[Json] = (),
        *,
        stays_idle: bool = False,
        same_seats: bool = False,
    ) -> None:
        """Add to a journal that has `length` entries; raises `Conflict` if it has more.

        This process becomes the one that runs the table, as it is the first to know the position.
        """

        def append(db: Connection) -> None:
            now = self._now()
            _append(db, now, self._process, length, entries, listing, chat, stays_idle, same_seats)

        await self._database.write(append, only="" if listing.rated_result else listing.code)

    async def append_unlisted(self, code: str, length: int, entries: Sequence[Json]) -> None:
        """As `append`, for entries of which the lobby must show no sign, not even their time."""
        await self._database.write(
            lambda db: _add_entries(db, self._now(), code, length, entries), only=code
        )

    async def add_chat(self, code: str, line: Json) -> None:
        await self._database.write(lambda db: _add_chat(db, self._now(), code, line), only=code)

    async def load(self, code: str) -> SavedTable | None:
        def load(db: Connection) -> SavedTable | None:
            query = "SELECT sources, players, options, settings FROM tables WHERE code = ?"
            if (row := db.execute(query, (code,)).fetchone()) is None:
                return None
            digests, players, options, settings = row
            sources = [
                Source.from_json(body)
                for digest in json.loads(digests)
                for body in _json(db, "SELECT body FROM sources WHERE digest = ?", digest)
            ]
            settings = from_known_fields(TableSettings, json.loads(settings))
            setup = Setup(code, sources, players, json.loads(options), settings)
            return SavedTable(**vars(self._since(db, code, Progress())), setup=setup)

        return await self._database.read(load)

    async def since(self, code: str, known: Progress) -> Latest:
        return await self._database.read(lambda db: self._since(db, code, known), snapshot=False)

    async def progress(self, codes: Sequence[str]) -> dict[str, Progress]:
        rows = await self._database.read(
            lambda db: [*rows_among(db, _PROGRESS, codes)], snapshot=False
        )
        return {
            code: Progress(length, last_chat, runner == self._process)
            for code, length, last_chat, runner in rows
        }

    async def listing(self, code: str) -> tuple[Listing, int] | None:
        """A table's listing and the length of its journal."""
        query = "SELECT listing, length FROM tables WHERE code = ?"
        row = await self._database.read(lambda db: db.execute(query, (code,)).fetchone())
        return (read_listing(row[0]), row[1]) if row else None

    async def running(self, *, private: bool, most: int = 2**31) -> list[Listing]:
        """The unfinished tables, latest first."""
        query = (
            "SELECT (SELECT listing FROM tables WHERE code = running.code) FROM running"
            " WHERE private <= ? ORDER BY active DESC LIMIT ?"
        )
        rows = await self._database.read(lambda db: column(db, query, private, most))
        return [*map(read_listing, rows)]

    async def running_of(self, person: str) -> list[tuple[Listing, int]]:
        """A person's unfinished tables, each with their seat."""
        return await self._seated("ended IS NULL", person)

    async def past_of(self, person: str, skip: int, most: int) -> list[tuple[Listing, int]]:
        """The tables that a person sat at to their end, latest first, each with their seat."""
        condition = "ended IS NOT NULL ORDER BY ended DESC LIMIT ? OFFSET ?"
        return await self._seated(condition, person, most, skip)

    async def opened_from(self, address: str) -> int:
        query = "SELECT count(*) FROM running WHERE address = ?"
        return int((await self._database.read(lambda db: column(db, query, address)))[0])

    def _since(self, db: Connection, code: str, known: Progress) -> Latest:
        rows = db.execute(_SINCE, (code, known.length, self._now())).fetchall()
        _, length, last_chat, runner, left, listing = rows[-1]
        chat = "SELECT line FROM chat WHERE code = ? AND id > ? AND id <= ? ORDER BY id"
        has_chat = last_chat > known.last_chat
        return Latest(
            [json.loads(entry) for entry, *_ in rows if entry is not None],
            _json(db, chat, code, known.last_chat, last_chat) if has_chat else [],
            Progress(length, last_chat, runner == self._process),
            left,
            json.loads(listing).get("clock_leads", ()) if listing else (),
        )

    async def _seated(self, condition: str, *parameters: str | int) -> list[tuple[Listing, int]]:
        query = (
            "SELECT (SELECT listing FROM tables WHERE code = seated.code), seat FROM seated"
            f" WHERE person = ? AND {condition}"
        )
        rows = await self._database.read(lambda db: db.execute(query, parameters).fetchall())
        return [(read_listing(listing), seat) for listing, seat in rows]


def _json(db: Connection, query: str, *parameters: str | int) -> list[Any]:
    return [json.loads(text) for text in column(db, query, *parameters)]


def _add_entries(
    db: Connection,
    now: float,
    code: str,
    length: int,
    entries: Sequence[Json],
    listing: str | None = None,
) -> None:
    query = (
        "UPDATE tables SET length = ?, listing = coalesce(?, listing) WHERE code = ? AND length = ?"
    )
    if not db.execute(query, (length + len(entries), listing, code, length)).rowcount:
        raise Conflict(f"table {code} was changed by another process")
    db.executemany(
        "INSERT INTO journal VALUES (?, ?, ?, ?)",
        [(code, number, now, dump(entry)) for number, entry in enumerate(entries, length + 1)],
    )


def _append(
    db: Connection,
    now: float,
    process: str,
    length: int,
    entries: Sequence[Json],
    listing: Listing,
    chat: Sequence[Json],
    stays_idle: bool = False,
    same_seats: bool = False,
) -> None:
    code = listing.code
    _add_entries(db, now, code, length, entries, dump(vars(listing)))
    for line in chat:
        _add_chat(db, now, code, line)
    was_running = db.execute(
        "UPDATE running SET active = CASE WHEN ?6 = 1 THEN active ELSE ?1 END, bot_to_act = ?2,"
        " clock_due = ?1 + ?3, clock_paused_at = NULL, runner = ?4 WHERE code = ?5",
        (now, listing.waits_for_bot, listing.clock_left, process, code, stays_idle),
    ).rowcount
    if not was_running:
        return
    seated = "SELECT person, seat FROM seated WHERE code = ?"
    if not same_seats and dict(db.execute(seated, (code,)).fetchall()) != listing.seats:
        db.execute("DELETE FROM seated WHERE code = ?", (code,))
        rows = [(code, person, seat) for person, seat in listing.seats.items()]
        db.executemany("INSERT INTO seated VALUES (?, ?, ?, NULL)", rows)
    if not listing.is_running:
        db.execute("DELETE FROM running WHERE code = ?", (code,))
        db.execute("UPDATE seated SET ended = ? WHERE code = ?", (now, code))
        if result := listing.rated_result:
            rate(db, code, result)


def _add_chat(db: Connection, now: float, code: str, line: Json) -> None:
    query = "INSERT INTO chat (code, written, line) VALUES (?, ?, ?)"
    db.execute(query, (code, now, dump(line)))
    db.execute(
        "DELETE FROM chat WHERE code = ?1"
        " AND id <= (SELECT id FROM chat WHERE code = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
        (code, CHAT_LINES_KEPT),
    )

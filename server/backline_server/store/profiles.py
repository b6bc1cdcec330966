"""What a profile is made from. It reads the tables' own listings, so old games are there too."""

import json
from collections import defaultdict
from typing import NamedTuple

from backline_engine.protocol import Options
from backline_engine.protocol.ratings import RatingChange
from backline_server.rating import points
from backline_server.store.database import Connection, Database
from backline_server.store.tables import Listing, read_listing

_LATEST = (
    "(SELECT code, seat, ended FROM seated WHERE person = ? AND ended IS NOT NULL"
    " ORDER BY ended DESC LIMIT ?) AS own"
)


class PastGame(NamedTuple):
    listing: Listing
    options: Options
    seat: int
    ended: float
    change: RatingChange | None
    accounts: dict[int, str]
    """By seat, the present name of each account that is not banned."""


class History(NamedTuple):
    games: list[PastGame]
    """Finished or stopped, latest first."""
    ratings: dict[str, tuple[int, int]]
    """For each game, the rating and how many games it rests on."""


class ProfileStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, person: str, most: int) -> History:
        tables = (
            f"SELECT listing, options, seat, ended, mu_before, mu_after FROM {_LATEST}"
            " JOIN tables USING (code) LEFT JOIN rating_changes USING (code, seat)"
            " ORDER BY ended DESC"
        )
        accounts = (
            f"SELECT code, seated.seat, name FROM {_LATEST} JOIN seated USING (code)"
            " JOIN accounts ON id = person WHERE banned = 0"
        )
        ratings = "SELECT game, mu, games FROM ratings WHERE person = ?"

        def read(db: Connection) -> History:
            names: dict[str, dict[int, str]] = defaultdict(dict)
            for code, seat, name in db.execute(accounts, (person, most)).fetchall():
                names[code][seat] = name
            past = []
            for text, chosen, seat, ended, old, new in db.execute(
                tables, (person, most)
            ).fetchall():
                listing, options = read_listing(text), json.loads(chosen)
                change = None if old is None else RatingChange(points(old), points(new))
                past.append(PastGame(listing, options, seat, ended, change, names[listing.code]))
            rows = db.execute(ratings, (person,)).fetchall()
            return History(past, {game: (points(mu), games) for game, mu, games in rows})

        return await self._database.read(read)

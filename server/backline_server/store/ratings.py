"""Ratings, as stored. They follow from the rated games and the merges, taken in order.

Whatever changes them must run in a write that names no `only`: two games may share a player.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from backline_engine.protocol.ratings import RatingChange
from backline_server.rating import Result, Skill, points, skills_after
from backline_server.store.database import Connection, Database, column

_LAST_NUMBER = "(SELECT coalesce(max(number), 0) FROM rated_games)"
_UNBANNED = "FROM ratings JOIN accounts ON id = person WHERE game = ?1 AND banned = 0"


class Rating(NamedTuple):
    rank: int
    person: str
    name: str
    mu: float
    games: int


class RatingStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def changes(self, code: str) -> dict[int, RatingChange]:
        """By seat."""
        query = "SELECT seat, mu_before, mu_after FROM rating_changes WHERE code = ?"
        rows = await self._database.read(lambda db: db.execute(query, (code,)).fetchall())
        return {seat: RatingChange(points(old), points(new)) for seat, old, new in rows}

    async def leaders(self, game: str, most: int, person: str) -> list[Rating]:
        """The best, and `person` wherever they stand. Equal ratings share a rank."""
        select = f"SELECT person, name, mu, games {_UNBANNED}"

        def read(db: Connection) -> list[Rating]:
            query = f"{select} ORDER BY mu DESC, folded_name LIMIT ?2"
            rows = db.execute(query, (game, most)).fetchall()
            mus = [mu for _, _, mu, _ in rows]
            found = [Rating(1 + mus.index(row[2]), *row) for row in rows]
            own = db.execute(f"{select} AND person = ?2", (game, person)).fetchone()
            if own and own not in rows:
                (ahead,) = column(db, f"SELECT count(*) {_UNBANNED} AND mu > ?2", game, own[2])
                found.append(Rating(1 + ahead, *own))
            return found

        return await self._database.read(read)

    async def ended_tables(self) -> list[str]:
        """Every rated table that is over. This alone reads all tables, for a rebuild."""
        return await self._database.read(lambda db: [code for code, _ in _ended_tables(db)])

    async def rebuild(self, results: Mapping[str, Result | None]) -> int | None:
        """Rate them all afresh; a stopped table has None. Returns how many ratings now differ,
        or None, with nothing done, if a table has ended that `results` lacks."""

        def ratings(db: Connection) -> dict[tuple[str, str], object]:
            rows = db.execute("SELECT game, person, mu, sigma, games FROM ratings").fetchall()
            return {(game, person): rest for game, person, *rest in rows}

        def rebuild(db: Connection) -> int | None:
            tables, before = _ended_tables(db), ratings(db)
            if any(code not in results for code, _ in tables):
                return None
            merges = defaultdict(list)
            query = "SELECT after_game, account, heir FROM merges ORDER BY number"
            for after_game, account, heir in db.execute(query).fetchall():
                merges[after_game].append((account, heir))
            for table in ("ratings", "rating_changes", "rated_games"):
                db.execute(f"DELETE FROM {table}")
            finished = [(code, result) for code, _ in tables if (result := results[code])]
            for number, (code, result) in enumerate(finished, 1):
                rate(db, code, result)
                for account, heir in merges[number]:
                    _hand_over(db, account, heir)
            after = ratings(db)
            return sum(before.get(key) != after.get(key) for key in {*before, *after})

        return await self._database.write(rebuild)


def rate(db: Connection, code: str, result: Result) -> None:
    """In the transaction that finishes the game, so that it happens once, or not at all."""
    db.execute(f"INSERT INTO rated_games VALUES (?, 1 + {_LAST_NUMBER})", (code,))
    query = "SELECT mu, sigma FROM ratings WHERE game = ? AND person = ?"
    before = {
        seat: Skill(*db.execute(query, (result.game, person)).fetchone() or ())
        for seat, person in result.people.items()
    }
    for seat, skill in skills_after(result, before).items():
        db.execute(
            "INSERT INTO ratings VALUES (?, ?, ?, ?, 1) ON CONFLICT (person, game) DO UPDATE"
            " SET mu = excluded.mu, sigma = excluded.sigma, games = ratings.games + 1",
            (result.people[seat], result.game, *skill),
        )
        change = (code, seat, before[seat].mu, skill.mu)
        db.execute("INSERT INTO rating_changes VALUES (?, ?, ?, ?)", change)


def merge_ratings(db: Connection, account: str, heir: str) -> None:
    """The journals keep the old id, so a rebuild needs to know when the two became one."""
    query = f"INSERT INTO merges (after_game, account, heir) VALUES ({_LAST_NUMBER}, ?, ?)"
    db.execute(query, (account, heir))
    _hand_over(db, account, heir)


def _hand_over(db: Connection, account: str, heir: str) -> None:
    """Of two ratings for one game, the one that rests on more games stays; if level, the heir's."""
    db.execute(
        "DELETE FROM ratings WHERE person = ?2 AND games <"
        " (SELECT games FROM ratings AS other WHERE person = ?1 AND other.game = ratings.game)",
        (account, heir),
    )
    db.execute(
        "UPDATE ratings SET person = ?2 WHERE person = ?1"
        " AND game NOT IN (SELECT game FROM ratings WHERE person = ?2)",
        (account, heir),
    )
    db.execute("DELETE FROM ratings WHERE person = ?", (account,))


def _ended_tables(db: Connection) -> list[tuple[str, float | None]]:
    """In the order in which they were rated or, if that is lost, in which they ended."""
    query = (
        "SELECT code, (SELECT max(ended) FROM seated WHERE code = tables.code) AS ended"
        " FROM tables LEFT JOIN rated_games USING (code)"
        " WHERE settings LIKE ? AND code NOT IN (SELECT code FROM running)"
        " ORDER BY number IS NULL, number, ended, code"
    )
    return db.execute(query, ('%"rated":true%',)).fetchall()

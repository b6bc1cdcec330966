"""The fixtures of each release, and what is noted of a server to compare one with another.

The notes are saved with the fixtures. So a key may be added here, but never changed or taken away.
"""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

from backline_server.limits.defaults import HallLimits

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIRST = "0.1.0"
NAMES = sorted(path.parent.name for path in FIXTURES.glob("*/backline.db"))
ROOMY = HallLimits(tables_per_player=1000, change_burst=1000)


def marks(release):
    """Later releases have twice the games, and far more besides."""
    return [] if release == FIRST else [pytest.mark.slow]


RELEASES = [pytest.param(name, marks=marks(name)) for name in NAMES]
LATER_RELEASES = [it for it in RELEASES if it.values != (FIRST,)]


def saved_json(release, name):
    return json.loads((FIXTURES / release / f"{name}.json").read_text())


def described(table):
    """What ann must find at a table."""
    it = table.snapshot()
    return {
        "game": it.game.id,
        "mods": [mod.id for mod in it.game.program.mods],
        "status": it.status,
        "labels": list(it.labels),
        "to_act": it.to_act,
        "moves": sorted(move.id for move in it.decision.moves) if it.decision else None,
        "scores": [[standing.seat, standing.score] for standing in it.standings],
        "chat": [line.text for line in it.feed if isinstance(line.text, str)],
    }


def replayed(state):
    return {"over": state.over, "scores": state.scores, "record": _brief(state.record())}


async def everything(hall):
    """All else that a server has stored, as its players and its host are given it."""
    store, accounts = hall.services.store, await hall.admin.accounts()
    await hall.offers.refresh()
    found = {
        "accounts": {it.name: [it.fingerprints, it.banned] for it in accounts},
        "senders": await hall.admin.senders(),
        "banned addresses": await store.servers.banned(),
        "people": {},
        "uploads": {},
        "alerts due": sorted(
            [it.listing.code, *it.address] for it in await store.alerts.review(0, lambda _: False)
        ),
    }
    visitors = {
        it.name: await hall.visitor(it.name, it.fingerprints[0]) for it in accounts if not it.banned
    }
    for name, visitor in visitors.items():
        found["people"][name] = await _person(visitor)
    for it in await hall.admin.uploads():
        records = hall.authors.records(visitors[it.author].person, "", it.name)
        found["uploads"][it.id] = {
            "version": it.version,
            "listed": it.listed,
            "is offered": not hall.offers.offer(it.key).problem,
            "records": [_brief(record) async for record, _ in records],
        }
    ann, now = visitors["ann"], hall.clock.monotonic()
    found["lobby chat"] = [[it.speaker, it.text] for it in ann.people.chat()]
    found["tables"] = {code: _table(await ann.join(code), now) for code in await codes_of(ann)}
    for visitor in visitors.values():
        visitor.close()
    return json.loads(json.dumps(found))


async def codes_of(visitor):
    own = [it for it, _ in await visitor.own_tables()] + await visitor.past_games(0, 1000)
    return sorted(it.code for it in own)


def as_far_as(saved, found):
    """`found`, without the keys that have been added since `saved` was."""
    if isinstance(saved, dict) and isinstance(found, dict):
        return {key: as_far_as(saved[key], found[key]) for key in saved if key in found}
    if isinstance(saved, list) and isinstance(found, list) and len(saved) == len(found):
        return [*map(as_far_as, saved, found)]
    return found


def _brief(record):
    return record | {"sources": [source["name"] for source in record["sources"]]}


async def _person(visitor):
    await visitor.people.arrive()
    await visitor.inbox.refresh()
    profile = await visitor.ratings.profile()
    return {
        "preferences": asdict(visitor.preferences),
        "muted": visitor.person.muted,
        "learned": visitor.person.learned,
        "alerts": [*vars(await visitor.alerts.status()).values()],
        "unread": {it.code: it.unread for it, _ in await visitor.own_tables()},
        "inbox": sorted([it.kind, it.code] for it in visitor.inbox.items()),
        "totals": {
            it.game_name: [it.played, it.won, it.rating, it.rated_games] for it in profile.games
        },
        "results": [[it.code, it.place, it.score, it.verdict, it.change] for it in profile.results],
    }


def _table(table, now):
    it = table.snapshot()
    settings = "clock", "hints", "private", "forced", "rated", "options"
    progress = "seat", "moves", "deciding", "answered", "problem", "has_returned", "bot_has_played"
    series = "game_number", "rematch", "rematch_code"
    of_seats = "kind", "player", "stand_in", "missed", "resigned", "wins", "wants_rematch"
    return {
        **{name: getattr(it, name) for name in (*settings, *progress, *series)},
        "seats": [{name: getattr(seat, name) for name in of_seats} for seat in it.seats],
        "sealed moves": len(it.answer),
        "minutes left": it.deadline and round((it.deadline - now) / 60),
        "verdict": it.outcome.verdict,
        "rating changes": it.rating_changes,
        "is trained": it.game.estimate is not None,
        "record": _brief(table.record()) if it.status == "finished" else None,
    }

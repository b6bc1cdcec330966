"""Two small games, one of them with secrets, and a hall to play them in."""

import asyncio
import functools
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from backline_engine import coaching
from backline_engine.bots import advise
from backline_engine.catalogue import Catalogue
from backline_engine.loading import load_game
from backline_engine.protocol import ChatLine, Notice, TableRequest
from backline_rules.content.sources import Source
from backline_rules.text import plain
from backline_server.alerts.settings import NO_ALERTS
from backline_server.clock import SYSTEM_CLOCK
from backline_server.hall.hall import HOUSEKEEPING_SECONDS, Hall
from backline_server.limits.defaults import HallLimits
from backline_server.store import Store
from backline_server.tables import bot_pool

GAME = """
format = 1
name = "High Card"
about = "Play a card from your hand and score its worth."
credits = "Made for these tests."
notice = "Every value is ours."
players = [2, 3]
seat_word = "crew"
seat_names = ["Moth", "Wasp", "Sleet"]

[option.bonus]
name = "Starting points"
about = "What everyone begins with."
default = 0
values = [0, 5]

[option.broken]
name = "Broken rule"
"""

RULES = """
kind card:
    value: number

each player has:
    hand: group of card, seen by owner
    points: number

the table has:
    deck: pile of card, seen by nobody
    played: group of card

rank players by points

to play:
    for each c in every card:
        add c to deck
    shuffle deck
    for each p in players:
        as p:
            gain bonus points
            deal 2 from deck to your hand
            tell you "You hold {your hand}"
    repeat 2 times:
        for each p in players:
            turn of p:
                choose c from your hand
                move c from your hand to played
                gain c.value points
                say "{you} plays {c}"
                deal 1 from deck to your hand
                while broken:
                    gain 0 points
    turn of first(players):
        choose one:
            bow "Take a bow":
                say "{you} bows"
"""

CARD_NAMES = (
    *("Amber", "Beryl", "Coral", "Flint", "Garnet", "Jade", "Jasper", "Lapis"),
    *("Onyx", "Opal", "Pearl", "Quartz", "Ruby", "Topaz"),
)


def high_card(*, worth=1):
    cards = "".join(
        f'[card.{name.lower()}]\nname = "{name}"\nvalue = {worth * n}\n'
        for n, name in enumerate(CARD_NAMES, 1)
    )
    files = {"game.toml": GAME, "cards.toml": cards, "play.rules": RULES}
    return load_game([Source("high-card", files)])


LADDER = {
    "game.toml": 'format = 1\nname = "Ladder"\nplayers = [1, 2, 3]\n',
    "play.rules": """
each player has:
    points: number

rank players by points

to play:
    repeat 3 times:
        for each p in players:
            turn of p:
                repeat 2 times:
                    choose one:
                        step "Step":
                            gain 1 points
                            say "{you} steps"
                        leap "Leap":
                            gain 2 points
                            say "{you} leaps"
                        gamble "Gamble":
                            roll won from 0..1
                            gain won points
""",
}


def ladder():
    """Three turns each, of two choices. Nothing is hidden, and only `gamble` meets chance."""
    return load_game([Source("ladder", LADDER)])


class FixedCatalogue(Catalogue):
    """Games that are loaded already, and have no folder."""

    def __init__(self, games):
        super().__init__([])
        self._games = tuple(games)

    @property
    def games(self):
        return self._games


class Host:
    """A hall that can be restarted. Its data is in a folder, or at a PostgreSQL URL."""

    def __init__(self, place, pace=0, clock=SYSTEM_CLOCK):
        self.place, self.clock, self.alerts = place, clock, NO_ALERTS
        self.hall = self.another_process(pace=pace)

    @property
    def folder(self):
        if isinstance(self.place, str):
            pytest.skip("It reaches into SQLite's file")
        return self.place

    @folder.setter
    def folder(self, folder):
        self.place = folder

    def another_process(self, games=None, pace=0, senders="nobody", **limits):
        if not isinstance(games, Catalogue):
            games = FixedCatalogue(games or [high_card(), ladder()])
        given = {"clock": self.clock, "pace": pace, "limits": HallLimits(**limits)}
        given |= {"senders": senders, "alerts": self.alerts}
        return Hall(Store(self.place, self.clock), games, ssh_command="ssh -t example", **given)

    async def restart(self, games=None, pace=0, **limits):
        await self.hall.close()
        self.hall = self.another_process(games, pace, **limits)

    async def time_passes(self, seconds):
        """Moves a started hall's fake clock on, and waits out the housekeeping that follows."""
        await until(lambda: HOUSEKEEPING_SECONDS in self.clock.sleeping)
        self.clock.advance(seconds)
        await until(lambda: HOUSEKEEPING_SECONDS in self.clock.sleeping)

    def database(self):
        return closing(sqlite3.connect(self.folder / "backline.db", isolation_level=None))

    async def visitor(self, name, address=""):
        return await self.hall.visitor(name, f"SHA256:{name}", address)

    async def guest(self, name, address=""):
        return await self.hall.visitor(name, None, address)

    async def open(self, name="ann", game="high-card", **request):
        visitor = await self.visitor(name)
        return await visitor.new(TableRequest(game, **{"first": 0, "level": "random", **request}))

    async def join(self, name, table):
        return await (await self.visitor(name)).join(table.snapshot().code)

    async def watch(self, name, table):
        return await (await self.visitor(name)).watch(table.snapshot().code)

    async def two_players(self, **request):
        ann = await self.open(**{"players": 2, **request})
        return ann, await self.join("bob", ann)


def with_host(test):
    """Runs an async test whose first argument is a `Host`; the others are fixtures as usual."""

    @functools.wraps(test)
    def run(host, **fixtures):
        async def main():
            try:
                async with asyncio.timeout(60):
                    await test(host, **fixtures)
            finally:
                await host.hall.close()

        asyncio.run(main())

    return run


def think_on_threads(monkeypatch):
    """Bots then see what a test patches, and no process starts. The coach thinks only a little."""
    monkeypatch.setattr(bot_pool, "ProcessPoolExecutor", lambda size, *_: ThreadPoolExecutor(size))
    monkeypatch.setattr(coaching, "advise", functools.partial(advise, level="medium"))


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


async def move(table, *move_ids):
    """Waits for the viewer's turn and plays each move, or else the first that is on offer."""
    for move_id in move_ids or [None]:
        await until(lambda: table.snapshot().decision)
        snapshot = table.snapshot()
        await table.play(move_id or snapshot.decision.moves[0].id, snapshot.revision)


async def finish(*tables):
    def to_move():
        return [table for table in tables if table.snapshot().decision]

    while tables[0].snapshot().status != "finished":
        await until(lambda: to_move() or tables[0].snapshot().status == "finished")
        for table in to_move():
            await move(table)


def read(table):
    """The viewer's feed, as lines of text."""

    def text(line):
        if isinstance(line, ChatLine):
            return f"<{line.speaker}> {line.text}"
        return f"* {line.text}" if isinstance(line, Notice) else plain(line.text, snapshot.labels)

    snapshot = table.snapshot()
    return [text(line) for line in snapshot.feed]

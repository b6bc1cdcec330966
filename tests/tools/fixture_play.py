"""The play that fills a release's database: every game, and every kind of thing that is stored."""

import random

from backline_engine.protocol import Preferences, TableRequest
from backline_engine.protocol.alerts import Address
from backline_rules.content.file_names import ESTIMATE_FILE
from backline_rules.content.sources import Source
from backline_server.accounts.accounts import browser_key
from tests.support import orchard
from tests.support.hall import until
from tests.support.uploads import mod_files

NAMES = ("ann", "bob", "cy", "dot", "eve")
MOVES_IN_A_RUNNING_GAME = 4
TURN_SECONDS, DAY = 600, 86400
choices = random.Random(1)


async def play_one(table):
    it = table.snapshot()
    await table.play(choices.choice(it.decision.moves).id, it.revision)


async def play(tables, enough=lambda _: False):
    """Until the game ends, or there is a person to move and `enough` of the moves made here."""
    moves = 0
    while True:
        await until(lambda: tables[0].snapshot().status != "playing" or _movers(tables))
        if not _movers(tables) or enough(moves):
            return
        await play_one(_movers(tables)[0])
        moves += 1


def _movers(tables):
    return [it for it in tables if it.snapshot().decision]


async def play_a_little(tables):
    await play(tables, lambda n: n >= MOVES_IN_A_RUNNING_GAME and tables[0].snapshot().decision)


class Club:
    """ann has a seat at every table."""

    def __init__(self, hall, visitors):
        self.hall, self.store = hall, hall.services.store
        self.visitors = visitors
        self.ann, self.bob, self.cy = visitors[:3]
        self.records = {}
        """Those with optional keys, by their files' names."""

    async def seated(self, game, players=None, **request):
        if players is None:
            players = next(it for it in self.hall.catalogue.game(game).player_counts if it > 1)
        request = TableRequest(game, players, **{"first": 0, "level": "random", **request})
        first = await self.ann.new(request)
        others = self.visitors[1 : players - request.bots]
        return [first, *[await it.join(first.snapshot().code) for it in others]]

    async def finished_and_running(self, game):
        """Returns the finished one's record."""
        await play(finished := await self.seated(game.id))
        mods = [mod.id for mod in self.hall.catalogue.mods(game.id)][:1]
        await play_a_little(await self.seated(game.id, mods=mods, forced=game.forceable[:1]))
        return finished[0].record()

    async def seats_and_rematches(self):
        ann, bob = await self.seated("tic-tac-toe")
        await ann.play("centre", ann.snapshot().revision)
        await ann.undo(ann.snapshot().revision)
        await ann.rename("Zoë [x]")
        await bob.say("good luck")
        await bob.stand_in(1)
        await play([ann], lambda moves: moves == 1)
        await bob.come_back()
        await bob.resign()
        self.records["tic-tac-toe.resigned"] = ann.record()
        await bob.answer_rematch(True)
        await ann.answer_rematch(True)
        await play([branch := await ann.play_from(1, 0)])
        self.records["tic-tac-toe.branched"] = branch.record()
        closed = await self.ann.new(TableRequest("pig", 4, bots=1, level="easy", clock=DAY))
        await self.cy.join(closed.snapshot().code)
        await closed.choose_first(0)
        await closed.remove([it.player for it in closed.snapshot().seats].index("cy"))
        await self.hall.admin.close_table(closed.snapshot().code)
        for table in await self.seated("soundcheck", 2):
            await table.resign()
        self.records["soundcheck.resigned"] = table.record()

    async def a_missed_turn(self):
        """It moves the clock on, so it comes before any other table that has one."""
        ann, _ = await self.seated("connect-four", clock=TURN_SECONDS)
        await play_one(ann)
        await until(lambda: TURN_SECONDS in self.hall.clock.sleeping)
        self.hall.clock.advance(TURN_SECONDS)
        await until(lambda: ann.snapshot().decision)

    async def sealed_answers(self):
        """Two of three have answered."""
        ann, bob, _ = tables = await self.seated("goofspiel", 3, clock=DAY, hints=False)
        await play(tables, lambda moves: moves == 3)
        await play_one(ann)
        await ann.undo(ann.snapshot().revision)
        for table in (ann, bob):
            await play_one(table)
        self.records["goofspiel.sealed"] = ann.table.current.state.record()

    async def ratings(self):
        """One rating is earned by a key that then joins ann's account."""
        await play(await self.seated("tic-tac-toe", rated=True, first=None))
        await play(await self.seated("tic-tac-toe", rated=True, first=None, bots=1))
        await play_a_little(await self.seated("connect-four", rated=True, first=None))
        laptop = await self.hall.visitor("laptop", "SHA256:laptop")
        table = await laptop.new(TableRequest("pig", 2, rated=True))
        await (await self.bob.join(table.snapshot().code)).resign()
        await laptop.link(await self.ann.link_code())
        laptop.close()

    async def uploads(self):
        await self.hall.admin.set_may_send("ann", True)
        trained = orchard.trained({"grove has stump": 1, "fruit": 0.001}, sharpness=[0.1] * 4)
        for name, files, game in (
            ("orchard", orchard.FILES, ""),
            ("orchard", orchard.FILES | {ESTIMATE_FILE: trained}, ""),
            ("tweak", mod_files("pig"), "pig"),
        ):
            source = Source(name, files)
            await self.store.uploads.put(self.ann.person.id, source, game, each=9, in_all=9)
        await self.hall.admin.set_listed("ann/orchard", True)
        await play_a_little(tables := await self.seated("ann/orchard", 2))
        await tables[1].pin_note("Is a stump ever worth it?", 2)
        await play(tables)
        await play_a_little(await self.seated("ann/orchard", 2, bots=1))
        await play_a_little(await self.seated("pig", mods=["ann/tweak"], private=True))
        async for record, _ in self.hall.authors.records(self.ann.person, "", "orchard"):
            self.records["orchard.for-its-author"] = record

    async def people(self):
        await self.ann.prefer(Preferences("light", True, False, False, "fast", True))
        await self.ann.learn("garage-rock", "A first chapter")
        await self.bob.people.mute("cy", True)
        browser = await self.hall.visitor("guest", browser_key("a browser's secret"))
        await browser.link(await self.bob.link_code())
        pest, guest = await self.hall.visitor("pest", "SHA256:pest"), await self.guest()
        for visitor in (self.bob, guest, pest):
            await visitor.people.say(f"Hello from {visitor.name}")
        await self.hall.admin.set_banned("pest", True)
        await self.store.servers.set_banned("192.0.2.0/24", True)
        code = (await self.ann.new(TableRequest("pig", 3, private=True))).snapshot().code
        for name in ("bob", "cy"):
            await self.ann.people.invite(name, code)
        await self.cy.inbox.decline(code)

    async def chat_and_log_left_unread(self):
        ann, bob = tables = await self.seated("connect-four")
        await bob.say("read")
        await play(tables, lambda moves: moves == 3)
        ann.close()
        await self.ann.tables()
        await play_one(bob)
        await bob.say("unread")

    async def alerts(self):
        """ann has had an alert, and is owed others. bob has yet to give his code."""
        alerts = self.store.alerts
        for visitor, address in (
            (self.ann, Address("email", "ann@example.org")),
            (self.bob, Address("ntfy", "bobs-turns")),
        ):
            await alerts.count_code(visitor.name, visitor.person.id, address.text, "192.0.2.1")
            await alerts.note_code_sent(visitor.name, visitor.person.id, address, "123456")
        await self.ann.alerts.confirm("123456")
        await alerts.finish((await alerts.review(0, lambda _: False))[:1])

    async def guest(self):
        return await self.hall.visitor("di", None, "198.51.100.1")

"""Games and mods that players have sent."""

import json

from backline_engine.protocol import TableRequest
from backline_rules.content.sources import Source
from tests.support.hall import LADDER


def ladder_files(leap=2):
    return LADDER | {"play.rules": LADDER["play.rules"].replace("gain 2", f"gain {leap}")}


def mod_files(game="high-card", more=""):
    return {"mod.toml": f'format = 1\ngame = "{game}"\nname = "Tweak"\n{more}'}


async def send(host, author, name, files):
    """The whole way, with the check in its own process."""

    async def receive():
        return json.dumps({"name": name, "files": files}).encode()

    return await host.hall.authors.send((await host.visitor(author)).person, "", receive)


async def store(host, author, name, files, game=""):
    """As if it had been sent, which saves starting a process."""
    account = (await host.visitor(author)).person.id
    await host.hall.services.store.uploads.put(account, Source(name, files), game, each=9, in_all=9)
    await host.hall.offers.refresh()


async def playtest(host, **request):
    """A table of ann's upload, with her in the first of its two seats."""
    await host.restart(senders="everyone")
    await store(host, "ann", "steps", ladder_files())
    wish = TableRequest("ann/steps", 2, **{"first": 0, "level": "random", **request})
    return await (await host.visitor("ann")).new(wish)


async def fetched(host, author="ann", name="steps"):
    person = (await host.visitor(author)).person
    return [record async for record, _ in host.hall.authors.records(person, "", name)]

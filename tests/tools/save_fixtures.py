"""Saves a database, the shipped content and a record of each game, for every later version to open.

    python -m tests.tools.save_fixtures tests/fixtures/VERSION

Run it once for each release, and never again for that release: its files are the promise.
"""

import asyncio
import json
import random
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import get_args

import backline
from backline import library
from backline_engine.catalogue import Catalogue
from backline_engine.chance import SystemChance
from backline_engine.loading import opening_with
from backline_engine.protocol import TableRequest
from backline_server.hall.hall import Hall
from backline_server.store import Store
from backline_server.store.database import column
from backline_server.store.sqlite import copy_database
from backline_server.tables.journal import Entry
from tests.support.clock import FakeClock
from tests.support.releases import ROOMY, codes_of, described, everything, replayed
from tests.support.steps import step_lines
from tests.tools.fixture_play import NAMES, Club, choices

OPENING = "Making a band"
# These hold only what running processes tell each other, and a secret.
NOT_SAVED = {"presence", "processes", "reports", "admin_orders", "host_key"}


def from_a_scenario():
    """A finished game that began from a scenario, with decks that the record does not list."""
    game = library.load_with_scenarios("label-legends")
    scenario = next(it for it in game.program.scenarios if it.name == OPENING)
    state = opening_with(game, scenario).new(scenario.players, None, scenario.options)
    while not state.over:
        state.play(choices.choice(state.moves()))
    return state


def left_out(database):
    """The SQL tables and kinds of journal entry of which it has no example."""
    with closing(sqlite3.connect(database)) as db:
        tables = column(db, "SELECT name FROM sqlite_master WHERE type = 'table'")
        empty = {it for it in tables if not column(db, f"SELECT 1 FROM {it} LIMIT 1")}
        kinds = {json.loads(it)["kind"] for it in column(db, "SELECT entry FROM journal")}
    return sorted(empty - NOT_SAVED | {it.__name__ for it in get_args(Entry)} - kinds)


async def save(folder, hall, data):
    def write(name, value, **how):
        (folder / f"{name}.json").write_text(json.dumps(value, **how) + "\n")

    club = Club(hall, [await hall.visitor(name, f"SHA256:{name}") for name in NAMES])
    await club.a_missed_turn()
    finished = {game.id: await club.finished_and_running(game) for game in hall.catalogue.games}
    finished["label-legends.opening"] = from_a_scenario().record()
    await club.seats_and_rematches()
    await club.sealed_answers()
    await club.ratings()
    await club.uploads()
    await club.people()
    await club.chat_and_log_left_unread()
    await club.alerts()
    guest = await club.guest()
    ticket = (await guest.new(TableRequest("pig", private=True))).snapshot().ticket
    link_code = await club.cy.link_code()
    for visitor in (*club.visitors, guest):
        visitor.close()
        # It waits for the notes of what they have seen.
        await visitor.tables()
    await hall.services.store.running.note_alive()
    # First, as to look at a table changes what is unread there.
    copy_database(data, folder / "backline.db")
    if missing := left_out(folder / "backline.db"):
        sys.exit(f"fixture_play.py must also store: {', '.join(missing)}. Delete {folder} first.")

    expected = {
        "saved at": hall.clock.now(),
        "ticket": ticket,
        "cy's link code": link_code,
        "records": {name: backline.replay(it).scores for name, it in finished.items()},
        "other records": {name: replayed(backline.replay(it)) for name, it in club.records.items()},
    }
    write("everything", await everything(hall), indent=0)
    codes = await codes_of(club.ann)
    expected["tables"] = {code: described(await club.ann.join(code)) for code in codes}
    write("expected", expected, indent=1)
    for name, record in (records := finished | club.records).items():
        write(name, record)
    write("steps", {name: step_lines(record) for name, record in records.items()}, indent=0)
    shutil.make_archive(str(folder / "content"), "zip", library.CONTENT)


async def main(folder, data):
    catalogue, clock = Catalogue([library.CONTENT, *library.shipped_mods().values()]), FakeClock()
    hall = Hall(Store(data, clock), catalogue, clock=clock, pace=0, limits=ROOMY, senders="named")
    try:
        await save(folder, hall, data)
    finally:
        await hall.close()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    SystemChance._random = random.Random(1)
    (target := Path(sys.argv[1])).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(target, Path(scratch)))

"""Saves a database, the shipped content and a record of each game, for every later version to open.

    python -m tests.tools.save_fixtures tests/fixtures/VERSION

Run it once for each release, and never again for that release: its files are the promise.
"""

import asyncio
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from backline import library
from backline_engine.catalogue import Catalogue
from backline_engine.chance import SystemChance
from backline_engine.loading import opening_with
from backline_engine.protocol import Preferences, TableRequest
from backline_server.hall.hall import Hall
from backline_server.store import Store
from backline_server.store.sqlite import copy_database
from tests.support.steps import step_lines

NAMES = ("ann", "bob", "cy")
MOVES_IN_A_RUNNING_GAME = 4
OPENING = "A first game"
choices = random.Random(1)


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


async def seated(visitors, game, **request):
    players = next(count for count in game.player_counts if count > 1)
    first = await visitors[0].new(TableRequest(game.id, players, first=0, **request))
    return [first, *[await it.join(first.snapshot().code) for it in visitors[1:players]]]


async def play(tables, until):
    moves = 0
    while tables[0].snapshot().status == "playing" and not until(moves):
        table = tables[tables[0].snapshot().to_act]
        it = table.snapshot()
        await table.play(choices.choice(it.decision.moves).id, it.revision)
        moves += 1


async def play_a_little(tables):
    await play(tables, lambda n: n >= MOVES_IN_A_RUNNING_GAME and tables[0].snapshot().decision)


async def every_kind_of_entry(hall, visitors):
    """Tables that hold whatever else a journal can."""
    ann, bob = tables = await seated(visitors, hall.catalogue.game("tic-tac-toe"))
    await ann.play("centre", ann.snapshot().revision)
    await ann.undo(ann.snapshot().revision)
    await ann.rename("Zoë [x]")
    await bob.say("good luck")
    await bob.stand_in(1)
    await bob.come_back()
    await bob.resign()
    rematch = await ann.rematch()
    await visitors[2].join(rematch.snapshot().code)
    closed = await visitors[0].new(TableRequest("pig", 3, bots=1, level="easy", clock=86400))
    await closed.remove(2)
    await hall.admin.close_table(closed.snapshot().code)
    return [tables[0], rematch, closed]


def from_a_scenario():
    """A finished game that began from a scenario, with decks that the record does not list."""
    game = library.load_with_scenarios("label-legends")
    scenario = next(it for it in game.program.scenarios if it.name == OPENING)
    state = opening_with(game, scenario).new(scenario.players, None, scenario.options)
    while not state.over:
        state.play(choices.choice(state.moves()))
    return state


async def save(folder, data):
    catalogue = Catalogue([library.CONTENT, *library.shipped_mods().values()])
    hall = Hall(Store(data), catalogue, pace=0)
    visitors = [await hall.visitor(name, f"SHA256:{name}") for name in NAMES]
    await visitors[0].prefer(Preferences(theme="light"))
    anns, scores = await every_kind_of_entry(hall, visitors), {}
    for game in catalogue.games:
        finished = await seated(visitors, game)
        await play(finished, lambda _: False)
        (folder / f"{game.id}.json").write_text(json.dumps(finished[0].record()))
        scores[game.id] = [score for _, score in sorted(described(finished[0])["scores"])]
        running = await seated(
            visitors,
            game,
            mods=[mod.id for mod in catalogue.mods(game.id)][:1],
            forced=game.forceable[:1],
        )
        await play_a_little(running)
        anns += [finished[0], running[0]]
    opened = from_a_scenario()
    (folder / "label-legends.opening.json").write_text(json.dumps(opened.record()))
    scores["label-legends.opening"] = opened.scores
    guest = await (await hall.visitor("di", None)).new(TableRequest("pig", private=True))
    expected = {
        "ticket": guest.snapshot().ticket,
        "records": scores,
        "tables": {table.snapshot().code: described(table) for table in anns},
    }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
    records = {name: json.loads((folder / f"{name}.json").read_text()) for name in scores}
    steps = {name: step_lines(record) for name, record in records.items()}
    (folder / "steps.json").write_text(json.dumps(steps, indent=0) + "\n")
    shutil.make_archive(str(folder / "content"), "zip", library.CONTENT)
    copy_database(data, folder / "backline.db")
    await hall.close()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    SystemChance._random = random.Random(1)
    (target := Path(sys.argv[1])).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(save(target, Path(scratch)))

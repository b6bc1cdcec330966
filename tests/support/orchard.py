"""A game whose `worth` misleads: it counts only fruit, though a tree planted early bears more."""

import hashlib
import json

from backline_engine.bots.levels import SearchingBot
from backline_engine.loading import load_game
from backline_rules.content.file_names import ESTIMATE_FILE
from backline_rules.content.sources import Source

FILES = {
    "game.toml": 'format = 1\nname = "Orchard"\nplayers = [2, 3]\n',
    "trees.toml": "[tree]\nfig.crop = 1\npear.crop = 2\nstump.crop = 0\n",
    "game.rules": """
kind tree:
    crop: number
each player has:
    fruit: number
    grove: group of tree
each tree has:
    planter: player
the table has:
    year: number from 0 to 8

define harvest = sum(tree.crop for each tree in grove)
define fruit_a_tree = fruit / count(grove)

to play:
    while year < 8:
        for each player in players:
            turn of player:
                gain harvest fruit
                choose one:
                    pick "Pick wild fruit":
                        roll found from 3..5
                        gain found fruit
                    plant "Plant {tree}" for each tree in every tree:
                        add tree to grove
                        set tree.planter to you
        gain 1 year

rank players by fruit
worth = fruit
""",
}


def glance(state):
    """The move of a bot that uses training, but has no time to see past its own turn."""
    return SearchingBot(100, 0).choose(state)


def trained(weights, **changes):
    """The text of a file. A weight that is one number holds at every stage."""
    estimate = {
        "format": 1,
        "clock": "year",
        "spans": {"2": [0, 16]},
        "sizes": {},
        "worth": hashlib.sha256(b"fruit").hexdigest()[:8],
        "sharpness": [1] * 4,
        "par": [0] * 4,
        "weights": {k: it if isinstance(it, list) else [it] * 4 for k, it in weights.items()},
    }
    return json.dumps(estimate | changes)


def orchard(estimate=None, mod=None):
    sources = [Source("orchard", FILES | ({} if estimate is None else {ESTIMATE_FILE: estimate}))]
    if mod:
        manifest = 'format = 1\ngame = "orchard"\nname = "Graft"\n'
        sources.append(Source("graft", {"mod.toml": manifest, **mod}))
    return load_game(sources)

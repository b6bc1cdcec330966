"""A small game held in memory, for tests of how content is read."""

from textwrap import dedent

import pytest

from backline_engine.loading import load_game
from backline_rules.cards import cards
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError

FILES = {
    "game.toml": """\
format = 1
name = "Bazaar"
players = [2, 3]

[option.rounds]
values = [2, 4]
default = 2
""",
    "goods.toml": '''\
[ware.carpet]
price = 3
demand = { winter = 2 }
used = "gain 2 points"

[ware.lantern]
name = "Brass lantern"
price = 1
goes_with = "carpet"
extras = ["gain 1 coins", "restock(1)"]

[ware.saffron]
price = 5
is_rare = true
used = """
pay 1 coins
gain 4 points
"""

[charm.amulet]
power = "change cost by -1"
''',
    "game.rules": """\
kind season is summer, winter
kind ware:
    price: number from 1 to 9
    copies: number = 2
    is_rare: truth = false
    demand: number per season = 0
    goes_with: ware = nothing
    used: effect = ""
    extras: list of effect = []
kind charm:
    power: ongoing effect

check each ware: ware.copies <= 4 because "the box holds only 4 of {ware}"
check count(every ware) >= count(players) because "{count(players)} players need more wares"

each player has:
    coins: number from 0, starting at 4, shown as "{n} {n:coin|coins}" or "${n}"
    points: number from 0, shown as "{n} {n:point|points}"
    fame: number per season
    hand: group of ware, seen by owner
    charms: group of charm, in force
the table has:
    deck: pile of ware, seen by nobody
    stall: group of ware
    now: season, starting at summer

open define cost(ware: ware) "to the cost of {ware}" = ware.price + ware.demand[now]
define wage = 2
event bought(ware: ware) "you buy {ware}"

to set_up:
    for each ware in every ware:
        add [ware] * ware.copies to deck
    shuffle deck
    restock(2)

to restock(amount: number) "Turn up {amount} {amount:ware|wares}":
    deal amount from deck to stall

to play:
    repeat rounds times:
        for each player in players:
            turn of player:
                take_turn

open to take_turn:
    choose one:
        buy "Buy {ware}" for each ware in stall:
            pay cost(ware) coins
            move ware from stall to your hand
            announce bought(ware)
        use "Use {ware}" for each ware in hand:
            remove ware from hand
            do ware.used
        work "Work":
            gain wage coins

rank players by points then coins
""",
}
MOD_TOML = 'format = 1\ngame = "bazaar"\n'


def mod(toml="", rules="", *, name="mod", **files):
    """Other files are given by name, with __ for / and the last _ for the dot."""
    named = {".".join(key.replace("__", "/").rsplit("_", 1)): text for key, text in files.items()}
    named = {"mod.toml": MOD_TOML, "items.toml": toml, "mod.rules": rules} | named
    return Source(name, {path: dedent(text) for path, text in named.items()})


def load(*mods, files=None):
    return load_game([Source("bazaar", FILES | (files or {})), *mods])


def refusal(*mods, files=None):
    with pytest.raises(ContentError) as raised:
        load(*mods, files=files)
    return raised.value


def card(game, item_id):
    return next(it for it in cards(game.program) if it.id == item_id)


def write(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder

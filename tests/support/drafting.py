"""A small drafting game with known answers, for testing bots and the lab."""

from backline_engine.loading import load_game
from backline_rules.content.sources import Source

RULES = """
kind ware:
    value: number
    effect: effect = ""

each player has:
    coins: number

the table has:
    deck: pile of ware, seen by nobody
    stall: pile of ware

to play:
    repeat rounds times:
        for each player in players:
            turn of player:
                take_turn

to take_turn:
    clear deck
    clear stall
    add every ware to deck
    shuffle deck
    deal 3 from deck to stall
    choose ware from stall
    gain ware.value coins for "wares"
    do ware.effect
    roll luck from 1..6
    gain luck coins for "luck"

rank players by coins
"""
WARES = ("fig", "lime", "mint", "plum", "sage", "salt", "silk", "wool")
FILES = {
    "game.toml": 'format = 1\nname = "Market"\nplayers = [1, 2, 3]\n'
    "[option.rounds]\nvalues = [1, 2]\ndefault = 2\n",
    "game.rules": RULES,
    "wares.toml": "".join(f"[ware.{ware}]\nvalue = 3\n" for ware in WARES),
}


def mod_files(toml="", rules=""):
    return {"mod.toml": 'format = 1\ngame = "market"\n', "more.toml": toml, "more.rules": rules}


def market(toml="", rules=""):
    mods = [Source("change", mod_files(toml, rules))] if toml or rules else []
    return load_game([Source("market", FILES), *mods])


def game_of(rules, players=2, items=""):
    manifest = f'format = 1\nname = "Trial"\nplayers = [{players}]\n'
    files = {"game.toml": manifest, "game.rules": rules, "items.toml": items}
    return load_game([Source("trial", files)])


def write_folder(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return str(folder)

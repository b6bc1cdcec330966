"""A small game whose items have a field of every type."""

RULES = """\
kind season is summer, winter

kind fruit:
    price: number from -9 to 9
    copies: number = 2
    ripe: truth = false
    best_in: season = nothing
    demand: number per season = 0
    sizes: list of number = []
    seasons: list of season = []
    rows: list of list of number = []
    cries: list of text = []
    slogan: text per season = ""
    stalls: list of effect = []
    eaten: effect = ""

each player has:
    coins: number

the table has:
    deck: pile of fruit, seen by nobody

check each fruit: fruit.copies <= 999 because "the box is too small"

to set_up:
    for each fruit in every fruit:
        add [fruit] * fruit.copies to deck
    shuffle deck

to play:
    as first(players):
        choose one:
            buy "Buy":
                gain 1 coins

rank players by coins
"""

FRUIT = '''\
# The fruit.

[fruit.apple]
price = 1     # cheap
color = "red"
sizes = [
    1, # small
    2, # large
]

# Plums come second.

[fruit.plum]
name = "=Plum, \\"purple\\""
price = -2
ripe = true
best_in = "winter"
demand = {
    winter = 3, # in jam
}
sizes = [-1, 4]
seasons = ["summer", "winter"]
rows = [[1, 2], []]
cries = ["a | b", "[c]"]
slogan = { summer = "Ripe, now" }
stalls = ["", "gain 1 coins"]
eaten = """
if coins > 0:
    gain 2 coins
"""
text = "+2 coins"
short = "'-ish"
glyph = "@"
note = "007"
'''

FILES = {
    "game.toml": 'format = 1\nname = "Market"\nplayers = [2, 3]\n',
    "game.rules": RULES,
    "fruit.toml": FRUIT,
    "help.md": "# Market\n\nBuy **fruit**, or #panic() $x$.\n\n- Apples\n- Plums\n",
}


def write_market(here, **mods):
    """Each mod is given by the text of its fruit.toml."""
    folders = {"market": FILES} | {
        name: {"mod.toml": 'format = 1\ngame = "market"\n'} | ({"fruit.toml": it} if it else {})
        for name, it in mods.items()
    }
    for folder, files in folders.items():
        (here / folder).mkdir()
        for name, text in files.items():
            (here / folder / name).write_text(text, encoding="utf-8")

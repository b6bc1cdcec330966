"""A small game with a deck, a die, a forced move and a refusal, for testing the workshop."""

import textwrap

from backline_engine.loading import load_game
from backline_rules.content.sources import Source

FILES = {
    "game.toml": 'format = 1\nname = "Dicey"\nplayers = [2, 3]\n\n[option.rich]\n',
    "cards.toml": """\
# The cards.

[card.ant]
price = 1   # the cheapest
effect = "gain 1 points"

[card.bee]
price = 2
effect = "gain 3 points"

[card.cat]
price = 9
effect = "gain 20 points"
""",
    "game.rules": """\
kind card:
    price: number
    effect: effect

each player has:
    coins: number from 0, starting at 2
    points: number
    hand: group of card, seen by owner

the table has:
    deck: pile of card, seen by nobody

to set_up:
    add (every card) * 4 to deck
    shuffle deck
    for each player in players where rich:
        gain 10 player.coins

to play:
    for each player in players * 3:
        turn of player:
            choose one:
                throw "Throw the die":
                    roll wage from 1..6
                    gain wage coins
                    say "{you} throws a {wage}"
            choose one:
                draw "Draw":
                    deal 1 from deck to your hand
                use "Use {card}" for each card in your hand:
                    pay card.price coins
                    remove card from your hand
                    do card.effect
                rest "Rest":
                    say "{you} rests"

rank players by points

always all(player.points < 100 for each player in players) because "nobody has 100 points"
""",
}


def files(scenarios="", **edits):
    """`edits` are by file, without its dot: `game_rules=("old", "new")` replaces some text."""
    edited = dict(FILES)
    for key, (old, new) in edits.items():
        name = key.replace("_", ".")
        assert old in edited[name], old
        edited[name] = edited[name].replace(old, new)
    if scenarios:
        edited["scenarios/all.rules"] = textwrap.dedent(scenarios).lstrip("\n")
    return edited


def dicey(scenarios="", **edits):
    return load_game([Source("dicey", files(scenarios, **edits))])


def write(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder

"""A small game with dice, secret hands, a choice of several and a refusal, for testing screens."""

from backline_engine.loading import load_game
from backline_rules.content.sources import Source

FILES = {
    "game.toml": 'format = 1\nname = "Fairground"\nplayers = [2, 3]\nnotice = "All made up."\n',
    "help.md": """
# Aim

Most **coins** wins.

## Prizes
<!-- for: sell, prize -->

Sell them.

## The wheel
<!-- for: wheel -->

It goes round, and pays no prizes.
""",
    "prizes.toml": """
[prize]
bear = { price = 3, color = "orange", text = "Soft and large", note = "Its price is ours" }
kite = { price = 2, color = "blue" }
whistle = { price = 1 }
""",
    "game.rules": """
kind prize:
    price: number
kind face is sun, moon
kind stall is tent, wheel

each player has:
    coins: number, starting at 2
    bag: group of prize, seen by owner
    visits: number per stall

each stall has:
    keeper: player

the table has:
    deck: pile of prize, seen by nobody
    shown: pile of face

moment arrived(place: stall)

to set_up:
    add [sun, moon, sun] to shown
    add [whistle, whistle] to deck
    for each player in players:
        add ([bear, kite, kite] if player is first(players) else [whistle]) to player.bag

to play:
    for each player in players * 2:
        turn of player:
            choose one asking "At the fair":
                visit "Visit the {place}" for each place in every stall:
                    pay 1 coins for "tickets"
                    gain 1 visits[place]
                    set place.keeper to you
                    say "{you} visits the {place}" showing arrived(place)
                sell "Sell prizes" if bag is not empty:
                    choose 1..2 sold from bag asking "Sell which?"
                    for each it in sold:
                        remove it from bag
                        gain it.price coins for "prizes"
                ride "Ride the coaster":
                    require coins >= 9 because "it costs 9 coins"
                    pay 9 coins

rank players by coins
""",
}

SCREEN = """
header = ["a header that is far too long to fit on the top line of a narrow screen", "the fair"]
narrow = ["stalls | bag", "moves | log"]
preview = ["coins {coins}", "{'Broke!' if coins == 0 else ''}"]

[slots.stalls]
title = "Stalls"
each = "place in every stall"
show = "{place.name if place.keeper is nothing else '{place.keeper}'}"
width = 5

[hand.bag]
title = "{you}'s bag"
each = "card in bag"
show = "{card}"
"""


def fairground(screen=SCREEN, more=None):
    files = {**FILES, **({} if screen is None else {"screen.toml": screen}), **(more or {})}
    return load_game([Source("fairground", files)])

"""Games that keep within every limit on one evaluation, but ask for a great many."""

from backline_engine.loading import load_game
from backline_rules.content.sources import Source

_DECLARATIONS = """
each player has:
    points: number
the table has:
    tick: number
rank players by points
define heavy(x: number) = sum(sum(a - b + x for each a in 1..500) for each b in 1..400)
"""
"""`heavy` adds up 200,000 terms."""
_PLAY = """to play:
    while true:
        turn of players[1]:
            choose n from 1..{moves}
            gain n tick
            {then}
"""
_SCREEN = 'narrow = ["a", "moves | log"]\n'


def files(then="gain 0 points", moves=2, screen='[text.a]\nlines = "{tick}"'):
    """A game for one, who chooses a number for ever. `then` follows each choice, from line 6."""
    return {
        "game.toml": 'format = 1\nname = "Heavy"\nplayers = [1]\n',
        "play.rules": _PLAY.format(moves=moves, then=then.replace("\n", "\n" + " " * 12)),
        "table.rules": _DECLARATIONS,
        "screen.toml": _SCREEN + screen,
    }


def heavy(content):
    return load_game([Source("heavy", content)])


ROWS = files(screen='[table.a]\neach = "n in 1..60"\nshow = "{heavy(n + tick)}"')
PREVIEWS = files("set points to heavy(tick)", 30, 'preview = ["{points}"]\n[text.a]\nlines = "x"')
FORCED = files(
    "repeat 60 times:\n    choose m from [1]\n    gain 1 tick\n    set points to heavy(tick)"
)
TALK = files('repeat 5 times:\n    for each m in 1..2000: say "line {m}"')

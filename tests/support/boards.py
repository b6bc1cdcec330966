"""Small games on boards, for the screens to draw and play."""

from backline_engine.loading import load_game
from backline_rules.content.sources import Source

ROWS = 'narrow = ["field 65% | moves, log"]\n'
DISCS = """
[board.field]
each = "cell in every cell"
show = "{'' if cell.owner is nothing else '●' if cell.owner is first(players) else '○'}"
color = "cell.owner"
"""
_PLAY = """
each cell has:
    owner: player

to play:
    repeat 50 times:
        for each player in players:
            turn of player:
                choose one:
                    pass "Pass":
                        say "{you} passes"
MOVES
rank players by count(every cell where cell.owner is you)
"""
_PLACE = """\
                    place "Claim {cell}" for each cell in PLACES:
                        require cell.owner is nothing because "it is taken"
                        set cell.owner to you
"""
_WALK = """\
                    walk "{start} to {goal}" for each start in mine, goal in neighbours(start):
                        require goal.owner is nothing because "it is taken"
                        set start.owner to nothing
                        set goal.owner to you
                    run "Run to {goal}" for each start in mine, goal in steps(start, [[0, 1]]):
                        require goal.owner is nothing because "it is taken"
                        set goal.owner to you
"""
_MEN = """
define mine = every cell where cell.owner is you

to set_up:
    set a1.owner to players[1]
    set b1.owner to players[1]
    set d1.owner to players[1]
    set d4.owner to players[2]
"""
_TOWNS = """
[cell]
ash = { column = 1, row = 1, links = ["birch"] }
birch = { column = 3, row = 4 }
cedar = { column = 6, row = 1 }
damson = { column = 7, row = 5 }

[road]
low_road = { ends = ["ash", "cedar"], length = 4 }
high_road = { ends = ["birch", "damson"], length = 3 }
hill_road = { ends = ["cedar", "damson"], length = 2 }
"""
_ROADS = """
map cell
link road joins cell

each road has:
    keeper: player
"""
_PAVE = """\
                    pave "Pave {road}" for each road in every road where road.keeper is nothing:
                        set road.keeper to you
"""


def game_of(rules, screen=None, items=""):
    files = {"game.toml": 'format = 1\nname = "Field"\nplayers = [2]\n', "game.rules": rules}
    files |= {"items.toml": items} | ({"screen.toml": ROWS + screen} if screen else {})
    return load_game([Source("field", files)])


def claiming(size="5 by 5", screen=DISCS, places="every cell"):
    moves = _PLACE.replace("PLACES", places)
    return game_of(f"grid cell is {size}\n" + _PLAY.replace("MOVES", moves), screen)


def spreading(screen=DISCS):
    places = "[centre] + neighbours(every cell where cell.owner is not nothing)"
    return claiming("growing", screen, places)


def walking(screen=DISCS):
    return game_of("grid cell is 8 by 8\n" + _MEN + _PLAY.replace("MOVES", _WALK), screen)


_UNITS = """
grid cell is 6 by 6
piece unit

each unit has:
    owner: player
    wounds: number
    at: cell

to set_up:
    set scout_1.owner to players[1]
    set scout_1.at to b1
    set scout_1.wounds to 2
    set scout_2.owner to players[2]
    set scout_2.at to e6

define mine = every unit where unit.owner is you

to play:
    repeat 9 times:
        for each player in players:
            turn of player:
                choose one:
                    march "{unit} to {goal}" for each unit in mine, goal in neighbours(unit.at):
                        set unit.at to goal
                    rest "{unit} rests" for each unit in mine:
                        set unit.wounds to 0

rank players by count(mine)
"""


def sowing():
    rules = """
grid cell is 4 by 4

each cell has:
    owner: player

to play:
    for each player in players:
        turn of player:
            choose 2 spots from (every cell where cell.owner is nothing)
            for each spot in spots:
                set spot.owner to you

rank players by count(every cell where cell.owner is you)
"""
    return game_of(rules, DISCS)


def skirmish():
    return game_of(_UNITS, None, "[unit.scout]\ncopies = 2\n")


def paving(screen=None):
    return game_of(_ROADS + _PLAY.replace("MOVES", _PAVE), screen, _TOWNS)

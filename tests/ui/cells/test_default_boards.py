import pytest

from backline_ui.cells.scene import Scene
from backline_ui.presenting import lines as ln
from tests.support.boards import game_of
from tests.support.table_screen import SeededTable

RULES = """
{board}
kind stone is flint, slate

{has}

to set_up:
    {set_up}

to play:
    for each player in players:
        turn of player:
            choose cell from every cell asking "Where?"

rank players by 0
"""
GRID, CELLS = "grid cell is 2 by 2", "each cell has:\n    "


@pytest.mark.parametrize(
    ("board", "has", "set_up", "shown"),
    [
        (GRID, CELLS + "top: stone", "set a1.top to flint", "F"),
        (GRID, CELLS + "heap: pile of stone", "add [slate, slate] to a1.heap", "S+1"),
        (GRID, CELLS + "depth: number, starting at 3", "set a1.depth to 7", "7"),
        (GRID, CELLS + "is_wet: truth", "set a1.is_wet to true", "*"),
        (GRID, CELLS + "trap: stone, seen by nobody", "set a1.trap to flint", ""),
        (GRID, "each player has:\n    at: cell", "set players[2].at to a1", "○"),
        (f"{GRID}\ngrid yard is 3 by 1, hexagonal", "", 'say "Go"', ""),
        ("grid cell is growing, hexagonal", CELLS + "top: stone", "set centre.top to slate", "S"),
    ],
)
def test_the_default_screen_draws_what_a_place_has(board, has, set_up, shown):
    game = game_of(RULES.format(board=board, has=has, set_up=set_up))

    scene = Scene(SeededTable(game).snapshot(), 80, 24)

    assert scene.problem == ""
    places = scene.boxes[0].board.picture.data.places
    assert "".join(ln.text(line) for place in places for line in place.texts) == shown


def test_printed_terrain_shows_where_it_is_unusual_and_nothing_stands():
    board = "grid cell is 3 by 2:\n    floor: stone = flint"
    rules = RULES.format(board=board, has=CELLS + "is_wet: truth", set_up="set b1.is_wet to true")
    game = game_of(rules, items='[cell]\na1 = { floor = "slate" }\nb1 = { floor = "slate" }\n')

    places = Scene(SeededTable(game).snapshot(), 80, 24).boxes[0].board.picture.data.places

    assert {it.name: ln.text(it.texts[0]) for it in places if not it.is_empty} == {
        "a1": "S",
        "b1": "*",
    }


def test_a_copy_of_a_piece_shows_its_number_and_its_wounds():
    rules = RULES.format(
        board=f"{GRID}\npiece unit",
        has=CELLS + "guard: unit\neach unit has:\n    wounds: number",
        set_up="set a1.guard to orc_2\n    set b1.guard to orc_1\n    gain 3 orc_1.wounds",
    )
    table = SeededTable(game_of(rules, items="unit.orc.copies = 2"))

    places = Scene(table.snapshot(), 80, 24).boxes[0].board.picture.data.places

    assert [" ".join(map(ln.text, it.texts)).strip() for it in places] == ["O2", "O1 3", "", ""]


def test_a_board_with_a_great_many_values_still_gets_a_default_screen():
    def values(name, type_):
        return "".join(f"    {name}{n}: {type_}\n" for n in range(100))

    has = f"each cell has:\n{values('c', 'player')}each player has:\n{values('p', 'cell')}"
    game = game_of(RULES.format(board=GRID, has=has, set_up='say "Go"'))

    assert Scene(SeededTable(game).snapshot(), 80, 24).problem == ""

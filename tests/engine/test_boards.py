"""Grids, maps, and the functions that go over them. Expected values are worked out by hand."""

import pytest

from backline_engine.errors import RuleError
from backline_engine.loading import load_game
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError
from tests.support.sketches import log, mistake_in, played, reasons, whole_game

END = "\nrank players by 0\n"
# 4  . . # .
# 3  . # # .
# 2  . # ~ .      ~ costs 5
# 1  . . . .
FIELD = """
grid square is 4 by 4:
    toll: number = 1
define dry(square: square) = square.toll >= 0
define toll(square: square) = square.toll
define uphill(here: square, there: square) = there.row > here.row
"""
TOLLS = "[square]\nb2.toll = -1\nb3.toll = -1\nc3.toll = -1\nc4.toll = -1\nc2.toll = 5"
ROADS = """
map town
link road joins town:
    is_paved: truth = true
link ferry joins town
define paved(road: road) = road.is_paved
"""
TOWNS = """
[town]
ash.links = ["elm"]
birch = {}
cedar = {}
elm = {}
far = {}
[road]
ab = { ends = ["ash", "birch"], length = 2 }
bc = { ends = ["birch", "cedar"], length = 3 }
ca = { ends = ["cedar", "ash"], length = 9, is_paved = false }
ce = { ends = ["cedar", "elm"], length = 7 }
[ferry]
be = { ends = ["birch", "elm"], length = 4 }
"""


def game(rules, toml="", options=""):
    files = {
        "game.toml": f'format = 1\nname = "B"\nplayers = [2]\n{options}',
        "game.rules": rules + END,
        "items.toml": toml,
    }
    return load_game([Source("b", files)])


def said(value, rules, toml=""):
    return log(game(f'{rules}\nto play: say "{{{value}}}"', toml).new(), 0)[0]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("first(5, every square)", "a1, b1, c1, d1, a2"),
        ("[c2.column, c2.row]", "3, 2"),
        ("square(2, 3)", "b3"),
        ("square(5, 1) is nothing", "yes"),
        ("neighbours(a1)", "b1, a2"),
        ("neighbours([a1, b1])", "c1, a2, b2"),
        ("step(b1, 1, 2)", "c3"),
        ("step(step(a1, -1, 0), 1, 0) is nothing", "yes"),
        ("steps(b1, [[1, 2], [-1, 2], [-2, 1]])", "c3, a3"),
        ("[beside(b2, side) for each side in 1..4]", "b3, c2, b1, a2"),
        ("ray(a1, 1, 1)", "b2, c3, d4"),
        ("ray(c1, 0, 1, dry)", "c2, c3"),
        ("count(ray(c1, 0, 0))", "0"),
        ("rays(a1, [[1, 1], [0, 1]], dry)", "b2, a2, a3, a4"),
        ("count(lines(every square, 4))", "10"),
        ("count(lines(every square, 3))", "24"),
        ("lines([a3, b2, c1, d1], 3)", "a3, b2, c1"),
        ("reachable(a1, 1)", "a1, b1, a2"),
        ("reachable(b4, dry, 2)", "a3, a4, b4"),
        ("reachable(b2, every square where not dry(square))", "b2, b3, c3, c4"),
        ("reachable(a1, [a2, b2, d4])", "a1, a2, b2"),
        ("reachable(a2, uphill)", "a2, a3, a4"),
        ("[count(it) for each it in regions([a1, a2, c1, d4, c4, c3])]", "2, 1, 3"),
        ("distance(a1, d4)", "6"),
        ("distance(b4, d4, dry)", "10"),
        ("distance(c1, c2, toll)", "5"),
        ("distance([a1, d1], [a4, d3], dry)", "2"),
        ("distance(a1, b2, dry)", "1000000"),
        ("longest_path([a1, b1, c1, b2, b3])", "4"),
        ("turned([1, 2, 3, 4], 1)", "4, 1, 2, 3"),
        ("turned([1, 2, 3, 4], -5)", "2, 3, 4, 1"),
    ],
)
def test_a_square_grid(value, expected):
    assert said(value, FIELD, TOLLS) == expected


@pytest.mark.parametrize(
    ("grid", "value", "expected"),
    [
        ("3 by 3, with diagonals", "neighbours(a1)", "b1, a2, b2"),
        ("3 by 3, hexagonal", "neighbours(b2)", "b1, c1, a2, c2, a3, b3"),
        ("3 by 3, hexagonal", "[beside(b2, n) for each n in 1..6]", "b3, c2, c1, b1, a2, a3"),
        ("3 by 3, hexagonal", "[distance(a1, c3), distance(a3, c1)]", "4, 2"),
        ("3 by 3, hexagonal", "count(lines(every cell, 3))", "7"),
        ("28 by 1", "last(every cell)", "ab1"),
        ("growing", "neighbours(centre)", "1S, 1W, 1E, 1N"),
        ("growing", "step(n1, 2, 0) is n1e2", "yes"),
        ("2 by 2\ngrid yard is 2 by 1", "last(every yard) is yard_b1", "yes"),
    ],
)
def test_other_grids(grid, value, expected):
    assert said(value, f"grid cell is {grid}") == expected


def test_a_removed_cell_leaves_a_hole():
    assert said("distance(a2, c2)", "grid cell is 3 by 3", "cell.b2.remove = true") == "4"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("neighbours(ash)", "Birch, Cedar, Elm"),
        ("ab", "Ash to Birch"),
        ("distance(ash, cedar)", "5"),
        ("distance(ash, elm)", "1"),
        ("distance(ash, elm, every road)", "12"),
        ("distance(ash, cedar, [ca])", "9"),
        ("distance(ash, far)", "1000000"),
        ("reachable(ash, paved, 5)", "Ash, Birch, Cedar"),
        ("count(regions(every town, [ab, ce]))", "3"),
        # Elm, Cedar, Ash, Birch and Cedar again: a place may be passed twice, but not a link.
        ("longest_path(every road)", "21"),
        ("longest_path(paved)", "12"),
    ],
)
def test_a_map(value, expected):
    assert said(value, ROADS, TOWNS) == expected


@pytest.mark.parametrize(("size", "expected"), [(2, "4 b2 b1, a2 2"), (3, "9 c3 b1, a2, c2, b3 3")])
def test_an_option_sizes_a_grid(size, expected):
    text = "{count(every cell)} {last(every cell)} {neighbours(b2)} {1 + count(ray(a1, 1, 1))}"
    rules = f'grid cell is size by size\nto play: say "{text}"'
    sized = game(rules, options="[option.size]\nvalues = [2, 3]\ndefault = 2")

    assert log(sized.new(options={"size": size}), 0) == [expected]


def test_the_largest_go_board_can_be_flooded_for_every_move_on_offer():
    rules = """
grid point is 19 by 19
each point has:
    stone: player
define group(start: point) = reachable(start, every point where point.stone is start.stone)
to play:
    turn of players[1]:
        choose spot from every point
        set spot.stone to you
        require count(group(spot)) == 1 because "it touches another"
        say "{count(group(j10))}"
"""
    state = game(rules).new()

    assert len(state.moves()) == 361
    assert log(played(state, "a1"), 0) == ["360"]


def test_a_search_with_no_end_in_sight_meets_the_step_limit():
    with pytest.raises(RuleError, match="300,000 steps"):
        said("longest_path(every cell)", "grid cell is 19 by 19")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("grid cell is 50 by 50", "1:14: a grid has at most 2,000 cells, and this has 2,500"),
        ("grid cell is 0 by 3", "1:14: the side of a grid is a number from 1 up"),
        ("grid cell is n by 3", '1:14: no option is called "n"'),
        ("grid cell is 3 by 3, hexagonal, with diagonals", "no diagonal neighbours"),
        ("grid cell is 3 by 3\nlink road joins cell", "2:17: a link joins the places of a map"),
        ("define x = neighbours(3)", "begins with a place on a grid or a map"),
        (FIELD + "define x = longest_path(uphill)", "longest_path cannot take uphill"),
        (FIELD + "define x = reachable(a1, 2, dry)", "as in reachable(start, vacant, 3)"),
        ("kind unit is orc\ndefine x = every orc", 'write "piece unit" in place of "kind unit"'),
        (FIELD + "define x(it: square) = square.row", 'the one named here is "it"'),
        ("map town is a, b\ndefine x = step(a, 1, 1)", "a map has no directions"),
        ("grid cell is 3 by 3\ndefine x = step(a1, 1)", "write it as in step(square, 1, 2)"),
        (
            "grid cell is 3 by 3\ndefine f(n: number) = n\ndefine x = reachable(a1, f)",
            "f must take a cell, two of them or a link",
        ),
    ],
)
def test_misuse_says_what_to_write(rules, message):
    assert message in mistake_in(f"{rules}\nto play: stop{END}")


@pytest.mark.parametrize(
    ("rules", "toml", "message"),
    [
        ("grid cell is 2 by 2", "[cell.c3]", 'the grid has no cell called "c3"'),
        ("grid cell is 2 by 2", "[cell.a1]\nrow = 2", "the grid sets each row"),
        (ROADS, '[town.a]\n[road.r]\nends = ["a", "a"]', "ends needs two of town"),
    ],
)
def test_items_that_do_not_fit_their_board_are_refused(rules, toml, message):
    with pytest.raises(ContentError, match=message):
        game(f"{rules}\nto play: stop", toml)


def test_a_menus_else_runs_unasked_only_when_no_move_can_be_completed():
    state = whole_game(
        """
        the table has:
            stones: number from 0, starting at 3
        to play:
            while true:
                for each p in players:
                    turn of p:
                        choose one:
                            take "Take {n}" for each n in 2..4: pay n stones
                            else: end the game in defeat for you
        """
    ).new()

    assert (state.moves(), list(reasons(state))) == (["take:2", "take:3"], ["take:4"])
    assert played(state, "take:2").winners == [0, 2]
    assert state.record()["steps"] == ["take:2"]


def test_a_view_lists_only_the_used_cells_of_a_growing_grid():
    rules = "grid spot is growing\neach spot has:\n    height: number\nto play: gain 2 n1.height"

    assert game(rules).new().view(0)["items"] == {"spot": {"n1": {"height": 2}}}


def test_boards_and_copies_past_the_limit_on_values_are_refused_before_they_are_all_made():
    grids = "".join(f"grid g{n} is growing\n" for n in range(500))
    pieces = "".join(f"piece p{n}\n" for n in range(500))
    copies = "".join(f"p{n}.i{n}.copies = 2000\n" for n in range(500))

    for rules, toml in ((grids, ""), (pieces, copies)):
        with pytest.raises(ContentError, match="at most 200,000 values"):
            game(f"{rules}to play: stop", toml)


def test_places_of_a_map_that_would_hide_one_another_get_a_warning():
    (warning,) = game("map town is ash, elm\nto play: stop").program.warnings

    assert "elm would be drawn on top of ash" in warning.message

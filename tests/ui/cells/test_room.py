"""What a larger terminal adds: other rows, longer forms, larger dice and cards, and the legend."""

from dataclasses import replace

import pytest

import backline
from backline_engine.loading import load_game
from backline_engine.protocol import Preferences
from backline_rules import limits
from backline_rules.content.sources import Source
from backline_rules.screen.model import Sign
from backline_rules.text import COLORS
from backline_ui.cells.appearance import Appearance
from backline_ui.cells.legend_box import captions
from backline_ui.cells.scene import Scene
from backline_ui.plain.panels import IN_WORDS
from backline_ui.presenting import lines as ln
from backline_ui.presenting.offline import snapshot_of
from backline_ui.presenting.topics import board_topics
from tests.support.fairground import FILES, fairground
from tests.support.table_screen import NAMES, SeededTable

ROWS = 'narrow = ["a", "moves | log"]\n'
LEGEND = (
    '[text.a]\nlines = "3♥ on the rack, {bear:glyph}"\n'
    '[legend]\n"♥" = "fans: the most wins"\n"ϟ" = "Motivation"\n'
    '"rack" = "for bikes"\n"the" = "an article"\n"on t" = "both"\n"ack" = "part of a word"\n'
)


def seen(screen):
    state = fairground(screen).new(2, seed=1, logged=True)
    return snapshot_of(state, NAMES[:2], 0, Preferences(), 0, choosing=True)


def text_of(scene):
    assert not scene.problem
    return "\n".join(ln.text(line) for box in scene.boxes for line in box.block.lines)


def shown(screen, width=80, height=24):
    return text_of(Scene(seen(screen), width, height))


def lines_of(name, count):
    return f'[text.{name}]\nlines = "<{name}_line>"\n' + (
        f'[text.{name}_line]\nrepeat = "n in 1..{count}"\nlines = "{name} {{n}}"\n'
    )


@pytest.mark.parametrize(
    ("size", "box"),
    [((119, 70), "a"), ((120, 36), "b"), ((240, 44), "b"), ((160, 45), "c"), ((300, 90), "c")],
)
def test_the_largest_rows_that_fit_are_used(size, box):
    rows = 'wide = ["b", "moves | log"]\n160x45 = ["c", "moves | log"]\n'
    screen = ROWS + rows + "".join(lines_of(name, 1) for name in "abc")

    assert [it.name for it in Scene(seen(screen), *size).boxes] == [box]


# The header, the footer, a border and ten lines of moves leave a box 14 fewer than the terminal.
@pytest.mark.parametrize(
    ("height", "boxes"),
    [(24, ["short"]), (26, ["short", "extra"]), (40, ["short", "extra"]), (41, ["tall", "extra"])],
)
def test_room_goes_to_an_optional_box_and_then_to_a_longer_form(height, boxes):
    screen = 'narrow = ["tall or short, extra?", "moves | log"]\n'
    screen += lines_of("tall", 20) + lines_of("short", 5) + lines_of("extra", 5)

    assert [it.name for it in Scene(seen(screen), 80, height).boxes] == boxes


def test_a_box_or_a_line_that_is_too_wide_gives_way_to_a_shorter_one():
    long = "word " * 20
    boxes = f'narrow = ["a or b", "moves | log"]\n[text.a]\nlines = "{long}"\n'
    boxes += '[text.b]\nlines = "brief"'
    line = ROWS + f'[text.a]\nlines = [["{long}", "brief", "b"]]'

    for screen in (boxes, line):
        assert "brief" in shown(screen, 103)
        assert long in shown(screen, 104)
    assert ln.text(board_topics(seen(line), IN_WORDS)[0].lines(20)[0]) == long


def test_a_table_passes_160_by_48_only_if_it_has_more_to_show():
    little, much = (Scene(seen(ROWS + lines_of("a", n)), 260, 80).body for n in (5, 50))

    assert (little.width, little.height) == (160, 46)
    assert (much.width, much.height) == (240, 68)


def test_a_die_gets_pips_and_then_doubles_as_room_allows():
    screen = 'narrow = ["b, a", "moves | log"]\n[dice.a]\neach = "n in [4]"\nshow = "{n}"\n'
    screen += lines_of("b", 5)

    assert "│ 4 │" in shown(screen, height=24)
    assert shown(screen, height=26).count("│ ●   ● │") == 2
    assert shown(screen, height=29).count("│ ▄▄      ▄▄ │") == 2


def test_a_large_card_has_its_picture_between_two_corners():
    hand = '[hand.a]\neach = "n in 1..7"\nshow = "Q"\npicture = "[\'▀▄\']"'

    rows = shown(ROWS + hand).splitlines()

    assert [rows[y].count(it) for y, it in ((2, "│Q  "), (4, " ▀▄ "), (6, "  Q│"))] == [7, 7, 7]


def test_the_first_dice_can_be_set_apart():
    dice = '[dice.a]\neach = "n in [7, 7, 7]"\nshow = "{n}"\nfirst_apart = "coins"'

    assert shown(ROWS + dice).count("║ 7 ║") == 2


def test_a_small_table_explains_the_signs_that_it_shows_on_its_borders():
    foot = shown(ROWS.replace('"a"', '"a, b"') + lines_of("b", 5) + LEGEND).splitlines()[2]

    assert "♥: fans  rack: for bikes" in foot
    assert "B Bear" in foot
    assert "Motivation" not in foot
    assert "part of a word" not in foot


def test_the_glyphs_of_items_are_explained_together_on_one_border():
    glyphs = [Sign((it[0],), it, "red") for it in ("Ant", "Bear", "Cat")]
    boxes = ((frozenset(glyphs[:1]), 24, False), (frozenset(glyphs[1:]), 22, False))

    assert [ln.text(it) for it in captions(tuple(glyphs), boxes)] == ["A Ant  B Bear  C Cat", ""]


def test_a_legend_takes_the_top_of_a_tall_log_and_is_read_in_plain_play():
    snapshot = seen(ROWS + LEGEND)

    for text in (
        text_of(Scene(snapshot, 120, 36)),
        "\n".join(map(ln.text, board_topics(snapshot, IN_WORDS)[-1].lines(80))),
    ):
        assert "fans: the most wins" in text
        assert "Motivation" in text


def test_a_games_own_panel_may_be_called_legend():
    screen = 'narrow = ["legend", "moves | log"]\n[text.legend]\nlines = "ours ★"'

    assert "ours ★" in shown(screen)


def test_a_mod_may_bring_a_symbol_that_the_legend_lacks():
    files = {
        **FILES,
        "screen.toml": ROWS + '[text.a]\nlines = "{badge}"\n[legend]\n"♥" = "fans"',
        "badge.rules": 'open define badge = "♥"',
    }
    mod = {
        "mod.toml": 'format = 1\nname = "Stars"\ngame = "fair"',
        "stars.rules": 'replace define badge = "★"',
    }

    game = load_game([Source("fair", files), Source("stars", mod)])

    assert [sign.symbols for sign in game.screen.legend] == [("♥",)]


@pytest.mark.parametrize("theme", ["dark", "light"])
@pytest.mark.parametrize("taken", [{"pink", "green"}, set(COLORS)])
def test_no_seat_has_the_colour_of_an_item_or_of_another_seat(theme, taken):
    appearance = Appearance(theme, item_colors=frozenset(taken))
    inks = [*taken, *map(ln.seat_ink, range(min(limits.SEATS, 10)))]

    assert len({appearance.style(ink, False, False).color.triplet for ink in inks}) == len(inks)


@pytest.mark.parametrize(
    ("name", "players", "words"),
    [
        ("garage-rock", 4, ["Battle goals", "bike rack", "Kiln", "where", "Signs"]),
        ("rock-and-roll", 5, ["Set list worth", "The crowd", "Pay and risk", "Signs"]),
        ("label-legends", 7, ["Waiting room", "Band area", "in bands", "Signs"]),
    ],
)
def test_a_main_game_is_whole_at_every_size_and_shows_all_on_a_large_one(name, players, words):
    table = SeededTable(backline.load(name), players).play_until(lambda state: state.turn >= 25)
    snapshot = table.snapshot()

    for size in ((80, 24), (100, 30), (120, 36), (140, 40), (120, 60), (160, 45), (240, 70)):
        assert "more: tab" not in text_of(Scene(snapshot, *size)), size
    large = text_of(Scene(snapshot, 200, 55))
    assert [it for it in words if it not in large] == []
    assert snapshot.game.screen.item_colors >= {"pink", "orange"}


@pytest.mark.parametrize(
    ("name", "item"), [("garage-rock", "offer.two_merch"), ("label-legends", "musician.trap")]
)
def test_a_mod_may_remove_an_item_that_the_screen_has_words_or_a_picture_for(name, item):
    files = {"mod.toml": f'format = 1\nname = "Less"\ngame = "{name}"'}
    mod = Source("less", {**files, "less.toml": f"[{item}]\nremove = true"})

    game = load_game([*backline.load(name).sources, mod])

    assert "Signs" in text_of(Scene(SeededTable(game, 3).snapshot(), 200, 55))


def test_a_bots_mark_goes_before_anything_is_cut():
    table = '[table.a]\neach = "p in players"\nshow = ["{p}", "' + "x" * 68 + '"]'
    snapshot = seen(ROWS + table)
    snapshot = replace(snapshot, seats=(snapshot.seats[0], replace(snapshot.seats[1], kind="bot")))

    assert "Wasp  " + "x" * 68 in text_of(Scene(snapshot, 80, 24))
    assert "Wasp (bot)  " + "x" * 68 in text_of(Scene(snapshot, 90, 24))

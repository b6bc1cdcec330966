import pytest

from backline_ui.cells.arrangement import arrange
from backline_ui.cells.boxes import Area
from backline_ui.cells.panels import IN_CELLS
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import OverBudget
from backline_ui.presenting.panel_evaluator import PanelEvaluator
from backline_ui.presenting.topics import details
from tests.support.fairground import fairground

ROWS = 'narrow = ["a", "moves | log"]\n'


def evaluator(game, *moves, viewer=0):
    state = game.new(2, seed=1)
    for move in moves:
        state.play(move)
    return PanelEvaluator(state.view_for(viewer), ["Moth", "Wasp"], viewer or 0, IN_CELLS)


def drawn(panels, room=40):
    game = fairground(ROWS + panels)
    brush = evaluator(game)
    panel = brush.panel(game.screen.look[0], brush.top)
    return [ln.text(line) for line in IN_CELLS.body(panel, room)]


def boxes(game, brush, height=22):
    board = arrange(brush.page(game.screen).rows_for(80, 24), brush, Area(0, 0, 80, height))
    return board, "\n".join(ln.text(line) for box in board.boxes for line in box.block.lines)


def test_a_line_that_comes_out_empty_is_left_out_but_a_blank_one_stays():
    assert drawn('[text.a]\nlines = ["one", "{nothing}", "", "two"]') == ["one", "", "two"]


def test_a_meter_is_full_up_to_its_value():
    assert drawn('[meter.a]\nvalue = "coins"\nmost = 5') == ["▮▮▯▯▯"]


def test_a_track_marks_its_space_and_the_way_there():
    track = '[track.a]\neach = "n in 1..4"\nshow = "{n}"\nat = "coins"'

    assert drawn(track) == ["1━◉─3─4"]


def test_slots_are_spaced_on_a_line_of_their_own_and_packed_among_text():
    slots = '[slots.b]\neach = "p in players"\nshow = "{p}"\nwidth = 3'

    assert drawn('[text.a]\nlines = ["<b>", "at <b>"]\n' + slots) == [
        "[Mot] [Was]",
        "at [Mot][Was]",
    ]


def test_a_sideways_table_has_a_column_for_each_element():
    table = (
        '[table.a]\neach = "p in players"\nheads = ["", "bag"]\nshow = ["{p}", "{count(p.bag)}"]'
    )

    assert drawn(table + "\nsideways = true") == ["     Moth  Wasp", "bag  3     1   "]


def test_dice_that_are_set_apart_come_first_in_a_double_border():
    dice = '[dice.a]\neach = "die in shown"\nshow = "{die}"\napart = "die is moon"'

    assert drawn(dice) == [
        "╔══════╗   ╭──────╮╭──────╮",
        "║ Moon ║   │ Sun  ││ Sun  │",
        "╚══════╝   ╰──────╯╰──────╯",
    ]


def test_a_hand_takes_a_second_row_when_it_must():
    hand = '[hand.a]\neach = "card in bag"\nshow = ["{card}", "${card.price}"]'

    assert drawn(hand, room=13)[1::4] == ["│Bear││Kite│", "│Kite│"]


def test_a_card_has_a_heading_and_an_edge():
    card = '[card.b]\ntitle = "{bear}"\nlines = "{bear.text}"'

    assert drawn('[text.a]\nlines = "<b>"\n' + card) == ["▌Bear", "▌Soft and large"]


def test_repeating_as_each_player_shows_their_things_but_not_their_secrets():
    rivals = '[text.b]\nrepeat = "you in players"\nlines = "{you}: {bag}"'

    assert drawn('[text.a]\nlines = "<b>"\n' + rivals) == ["Moth: Bear, Kite, Kite", "Wasp: ?"]


def test_a_page_takes_over_while_its_condition_holds():
    game = fairground(
        ROWS + '[text.a]\nlines = "rich"\n[text.b]\nlines = "poor"\n'
        '[page.poor]\nwhen = "coins < 2"\nnarrow = ["b", "moves | log"]'
    )

    assert "rich" in boxes(game, evaluator(game))[1]
    assert "poor" in boxes(game, evaluator(game, "visit:tent"))[1]


def test_a_board_that_is_too_tall_is_cut_and_the_moves_keep_their_room():
    game = fairground(ROWS + '[table.a]\neach = "n in 1..50"\nshow = "{n}"')

    board, text = boxes(game, evaluator(game))

    assert "more: tab" in text
    assert [(area.y, area.height) for area in board.areas.values()] == [(14, 8), (14, 8)]


def test_a_screen_that_repeats_without_end_is_stopped():
    nested = '[text.a]\nlines = "<b>"\n[text.b]\nrepeat = "m in 1..999"\nlines = "<c>"\n'

    with pytest.raises(OverBudget):
        drawn(nested + '[text.c]\nrepeat = "n in 1..999"\nlines = "{n}"')


def test_a_panel_opened_in_full_gives_each_items_text_and_note():
    game = fairground()
    brush = evaluator(game)

    lines = [ln.text(line) for line in details(game.screen.look[1], brush.top, brush, 60)]

    assert lines[3:] == ["", "Bear: Soft and large", "", "Bear: Its price is ours"]


@pytest.mark.parametrize(
    ("viewer", "bag"), [(0, "Bear, Kite, Kite"), (1, "3 hidden"), (None, "3 hidden")]
)
def test_a_game_with_no_screen_shows_every_variable_that_the_viewer_may_see(viewer, bag):
    game = fairground(screen=None)

    _, text = boxes(game, evaluator(game, "visit:wheel", viewer=viewer), height=34)

    for fact in ("Deck: 2 hidden", "Shown: Sun, Moon, Sun", "Keeper Moth", "Coins: 1", "Wheel (1)"):
        assert fact in text
    assert f"Bag: {bag}" in text
    assert ("Bear" in text) == (viewer == 0)

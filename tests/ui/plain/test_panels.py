import pytest

from backline_engine.protocol import Preferences
from backline_ui.plain.panels import IN_WORDS
from backline_ui.presenting import lines as ln
from backline_ui.presenting.offline import snapshot_of
from backline_ui.presenting.topics import board_topics
from tests.support.fairground import fairground

NUMBERS = 'each = "n in 1..4"\nshow = "{n}"\n'
PANELS = {
    '[meter.a]\nvalue = "coins"\nmost = 5': ["▮▮▯▯▯"],
    f'[track.a]\n{NUMBERS}at = "coins"': ["1 ◉ 3 4"],
    f'[text.a]\nlines = "at <b>"\n[track.b]\n{NUMBERS}': ["at 1 2 3 4"],
    '[slots.a]\neach = "p in players"\nshow = "{p}"\nwidth = 3': ["[Moth] [Wasp]"],
    f'[grid.a]\n{NUMBERS}columns = 2\nheads = ["a", "b"]': ["a  b", "1  2", "3  4"],
    '[table.a]\neach = "p in players"\nshow = ["{p}", "{count(p.bag)}"]': ["Moth  3", "Wasp  1"],
    '[dice.a]\neach = "d in shown"\nshow = "{d}"\napart = "d is moon"': ["Moon  Sun  Sun"],
    '[hand.a]\neach = "card in bag"\nshow = "{card}"': ["Bear  Kite  Kite"],
    '[text.a]\nlines = "<b>"\n[card.b]\ntitle = "Odds"\nlines = "even"': ["Odds", "even"],
}


@pytest.mark.parametrize(("panels", "expected"), PANELS.items())
def test_each_kind_of_panel_is_read_with_no_frame_or_padding(panels, expected):
    state = fairground('narrow = ["a", "moves | log"]\n' + panels).new(2, seed=1, logged=True)
    snapshot = snapshot_of(state, ["Moth", "Wasp"], 0, Preferences(), 0)

    lines = board_topics(snapshot, IN_WORDS)[0].lines(40)

    assert [ln.text(line) for line in lines if line][: len(expected)] == expected

import random

import pytest

from backline_engine.protocol import Preferences
from backline_rules import limits
from backline_ui.cells.panels import IN_CELLS, shaved
from backline_ui.cells.scene import Scene
from backline_ui.plain.speech import told
from backline_ui.presenting import lines as ln
from backline_ui.presenting.feed import new_entries
from backline_ui.presenting.offline import snapshot_of
from backline_ui.presenting.previews import Previews
from backline_ui.presenting.topics import board_topics, help_topics
from tests.support.heavy import PREVIEWS, ROWS, files, heavy

LONG = "x" * 1900
SCREENS = {
    "rows of a heavy formula": ROWS["screen.toml"].partition("\n")[2],
    "long texts": f'[text.a]\nrepeat = "n in 1..2000"\nwrap = true\nlines = "{LONG}"',
    "blank lines": '[text.a]\nrepeat = "n in 1..2000"\nlines = [' + '"",' * 500 + "]",
    "long expressions": '[table.a]\neach = "n in 1..2000"\nshow = ['
    + f'"{{count([{"n," * 900}n])}}",' * 3
    + "]",
    "a grid with one wide square": '[grid.a]\neach = "n in 1..2000"\ncolumns = 40\n'
    f"show = \"{{'{LONG}' if n == 1 else ''}}\"",
}


def seen(state):
    return snapshot_of(state, ["Moth"], 0, Preferences(), 0, choosing=True)


@pytest.mark.parametrize("screen", SCREENS.values(), ids=SCREENS)
def test_a_whole_frame_has_one_budget(screen):
    snapshot = seen(heavy(files(screen=screen)).new(logged=True))

    problem = Scene(snapshot, 120, 36).problem

    assert problem.startswith("heavy/screen.toml:")
    assert "more than 400,000 steps" in problem
    assert snapshot.view.effort < 410_000


@pytest.mark.parametrize(("content", "worked_out"), [(PREVIEWS, 1), (files(moves=30), 0)])
def test_a_list_of_previews_stops_at_its_budget(content, worked_out):
    state, asked = heavy(content).new(logged=True), []

    def foresee(move):
        asked.append(move)
        return state.preview(move).view_for(0)

    previews = Previews(foresee, seen(state), IN_CELLS)

    assert previews.can_list(state.decision().moves) == (not worked_out)
    assert len(asked) == worked_out


def test_plain_play_tells_a_line_that_repeats_one_that_the_log_let_go(monkeypatch):
    monkeypatch.setattr(limits, "LOG_LINES", 4)
    state = heavy(files('say "again"')).new(logged=True)
    for _ in range(3):
        state.play("1")
    before = seen(state).feed

    state.play("1")

    assert told(new_entries(before, seen(state).feed), seen(state)) == ["again"]


def test_shaving_takes_each_unit_from_the_first_of_the_largest():
    chance = random.Random(1)
    for _ in range(300):
        sizes = [chance.randrange(9) for _ in range(chance.randrange(1, 6))]
        amount, expected = chance.randrange(30), sizes[:]
        for _ in range(min(amount, sum(sizes))):
            expected[expected.index(max(expected))] -= 1

        assert shaved(sizes, amount) == expected


def test_the_topics_of_a_board_share_one_budget():
    screen = '[text.a]\nrepeat = "n in 1..20"\nlines = "{heavy(n)}"'
    snapshot = seen(heavy(files(screen=screen)).new(logged=True))

    pages = [topic.lines(200) for topic in board_topics(snapshot, IN_CELLS)]

    assert "heavy/screen.toml:" in ln.text(pages[-1][0])
    assert snapshot.view.effort < 410_000


def test_a_very_long_help_is_shown_whole_as_it_was_written():
    content = {**files(), "help.md": "# Long\n" + "some *words*\n" * 20_000}

    lines = help_topics(seen(heavy(content).new(logged=True)), IN_CELLS)[0].lines(80)

    assert [*map(ln.text, lines)].count("some *words*") == 20_000

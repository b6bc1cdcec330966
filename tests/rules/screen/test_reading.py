import re
from pathlib import Path

import pytest

from backline_rules.diagnostics import ContentError
from backline_rules.screen.panels import KEYS_BY_KIND
from tests.support.fairground import fairground

ROWS = 'narrow = ["a", "moves | log"]\n'
TEXT = ROWS + "[text.a]\n"
MOMENT = TEXT + 'lines = "x"\n[moment.arrived]\nshow = "a"\n'


def mistakes(screen):
    with pytest.raises(ContentError) as caught:
        fairground(screen)
    return caught.value.diagnostics


@pytest.mark.parametrize(
    ("screen", "marked", "message"),
    [
        (TEXT + 'lines = "x"\ntitel = "x"', "titel", 'did you mean "title"?'),
        ('heeder = "x"\n' + TEXT + 'lines = "x"', "heeder", 'did you mean "header"?'),
        (TEXT + 'lines = ["fine", "<right> {coyns}"]', "coyns", 'did you mean "coins"?'),
        (TEXT + 'lines = "see <b>"', "<b>", 'no panel is called "b"'),
        (TEXT + 'lines = "<a>"', "<a>", "inside itself"),
        (TEXT + 'lines = "<log>"', "<log>", "a box of its own"),
        (TEXT + "lines = 3", "3", "needs text in quotes"),
        (TEXT + 'lines = "x\\ny"', "x\\ny", "goes on one line"),
        (TEXT + 'lines = "x\\u001b"', "\\u001b", "control character U+001B"),
        (TEXT + 'lines = "x"\nwhen = "coins"', "coins", "true or false"),
        (TEXT + 'lines = "x"\ncolor = "coins"', "coins", "a colour, an item or a player"),
        (TEXT + 'lines = "x"\nabout = "coins"', "coins", "an item or a player"),
        (TEXT + 'lines = "x"\nrepeat = "players"', "players", '"in" and a list'),
        (TEXT + 'lines = "x"\nrepeat = "p in playrs"', "playrs", 'did you mean "players"?'),
        (TEXT + 'lines = "x"\nrepeat = "you in every stall"', "every stall", "player"),
        (TEXT + 'lines = "x"\nacross = 0', "0", "from 1 to 8"),
        (TEXT + 'lines = "x"\n[text.b]\nlines = "x"', "b", "never shown"),
        (TEXT + 'lines = "x"\n[card.a]\nlines = "x"', "a", "already a [text.a]"),
        (TEXT + 'lines = "x"\n[ascii]\n"🎸" = "g"', '"🎸"', "one column wide"),
        (ROWS + '[meter.a]\nvalue = "coins"', "a", '"most" is missing'),
        (
            ROWS + '[table.a]\neach = "p in players"\nshow = "x"\nheads = ["a", "b"]',
            "heads",
            "one head for each column: 1, not 2",
        ),
        (TEXT + 'lines = [["x", "{coyns}"]]', "coyns", 'did you mean "coins"?'),
        (TEXT + "lines = [[]]", "[]", "the longest first"),
        ('narrow = ["moves | log?"]', "log", 'takes no "or" and no "?"'),
        ('narrow = ["moves | log, a or b"]\n[text.a]\nlines = "x"', "b", "no panel is called"),
        ('narrow = ["moves | log"]\n300x40 = ["moves | log"]', "300x40", "to 240x70"),
        ('narrow = ["moves | log"]\n80x24 = ["moves | log"]', "80x24", "already rows"),
        (TEXT + 'lines = "x★"\n[legend]\n"♥" = "fans"', "x★", 'the legend lacks "★"'),
        (TEXT + 'lines = "x"\n[ascii]\n"ϟ" = "m"\n[legend]', '"ϟ"', 'the legend lacks "ϟ"'),
        (TEXT + 'lines = "x"\n[legend]\n"♥" = ""', '""', "say what it means"),
        (TEXT + 'lines = "x"\n[legend]\n" " = "blank"', '" "', "write symbols or words"),
        ('narrow = ["moves"]', "narrow", 'must name "log" exactly once'),
        ('narrow = ["moves | lgo"]', "lgo", 'no panel is called "lgo"'),
        ('narrow = ["moves log"]', "moves log", '"|" sets panels side by side'),
        ('narrow = ["moves 90% | log"]', "moves 90% | log", "more than 100%"),
        ('narrow = ["moves | log"]\nfinal = ["moves | log"]', "final", 'cannot name "moves"'),
        ('narrow = ["moves | log", "score_chart"]', "narrow", 'cannot name "score_chart"'),
        (TEXT + 'lines = "x"\nabout = "tent & coins"', "coins", "an item or a player"),
        (MOMENT.replace("arrived", "arived"), "arived", 'did you mean "arrived"?'),
        (MOMENT + "seconds = 60", "60", "from 0.05 to 2"),
        (MOMENT + 'frames = "place"', "place", "number"),
        (MOMENT + 'over = "b"', '"b"', 'no row places a box called "b"'),
        ('narrow = ["moves | log"]\n[page.b]\nnarrow = ["moves | log"]', "b", '"when" is missing'),
    ],
)
def test_a_mistake_is_reported_once_where_it_is_written(screen, marked, message):
    (mistake,) = mistakes(screen)

    assert mistake.path.endswith("screen.toml")
    assert screen.splitlines()[mistake.line - 1][mistake.column - 1 :][: mistake.length] == marked
    assert message in mistake.message


def test_every_mistake_is_reported_in_one_go():
    found = mistakes(TEXT + 'title = "{nope}"\nwhen = "never"\nlines = ["{one}", "{two}"]')

    assert [mistake.line for mistake in found] == [3, 4, 5, 5]


def test_a_panel_knows_the_names_of_the_panels_around_it_and_no_others():
    inner = '[text.b]\nlines = "{place}"\n'
    fairground(TEXT + 'repeat = "place in every stall"\nlines = "<b>"\n' + inner)

    (mistake,) = mistakes(TEXT + 'lines = "<b>"\n' + inner)

    assert '"place"' in mistake.message


def test_the_manual_lists_every_kind_of_panel_with_its_keys():
    manual = (Path(__file__).parents[3] / "docs/screens.md").read_text(encoding="utf-8")

    for kind, keys in KEYS_BY_KIND.items():
        row = re.search(rf"^\| `{kind}` .*", manual, re.MULTILINE)[0]
        if kind == "board":
            row = manual.partition("## Boards")[2].partition("\n## ")[0]
        assert all(f"`{key}" in row for key in keys), row

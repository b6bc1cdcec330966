import re
import sys
from collections import Counter
from pathlib import Path

import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

import backline
from backline.cli import app
from backline.workshop.printing.deck import card_kinds, count_copies
from tests.support.market import write_market

pytest.importorskip("typst")

MM = 72 / 25.4


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_market(tmp_path, mod="")


def printed(*options, fruit=None):
    if fruit:
        Path("mod/fruit.toml").write_text(fruit, encoding="utf-8")
    arguments = ["print", "mod" if fruit else "market", "out.pdf", *options]
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def pages():
    return [" ".join(page.extract_text().split()) for page in PdfReader("out.pdf").pages]


def cards_on(page):
    return Counter(re.findall(r"fruit\.([a-z]+)", page))


def test_cards_come_nine_to_a_page_and_then_the_rules():
    result = printed(fruit="[fruit.apple]\ncopies = 8")

    first, second, rules = pages()
    assert (cards_on(first), cards_on(second)) == ({"apple": 8, "plum": 1}, {"plum": 1})
    assert '=Plum, "purple"' in second
    assert "Gain 1 coin" in second
    assert "or #panic() $x$." in rules
    assert "10 cards (fruit 10) and the rules" in result.output


@pytest.mark.parametrize("paper, size", [("A4", (210, 297)), ("letter", (216, 279))])
def test_cards_are_poker_size_on_either_paper(paper, size):
    printed("--paper", paper, fruit="[fruit.apple]\ncopies = 9")

    page, corners = PdfReader("out.pdf").pages[0], []

    def note_corner(words, matrix, *_):
        if words.strip() == "FRUIT":
            corners.append((matrix[4] / MM, matrix[5] / MM))

    page.extract_text(visitor_text=note_corner)
    assert (round(page.mediabox.width / MM), round(page.mediabox.height / MM)) == size
    assert corners[1][0] - corners[0][0] == pytest.approx(63, abs=0.1)
    assert corners[0][1] - corners[3][1] == pytest.approx(88, abs=0.1)


def test_changed_prints_new_cards_changed_cards_and_extra_copies():
    printed("--changed", fruit="[fruit.apple]\ncopies = 3\n[fruit.fig]\nprice = 1")
    assert cards_on(pages()[0]) == {"apple": 1, "fig": 2}

    printed("--changed", fruit="[fruit.apple]\nprice = 3")
    cards, changes = pages()
    assert cards_on(cards) == {"apple": 2}
    assert "1 → 3" in changes
    assert "Buy fruit" not in changes


@pytest.mark.parametrize("players, copies", [(3, 11), (None, 23)])
def test_copies_are_counted_as_the_rules_deal_them(players, copies):
    game = backline.load("label-legends")

    assert count_copies(game, players)[game.program.kinds["musician"], "rock"] == copies


def test_a_deck_made_after_the_first_choice_is_counted():
    rules = Path("market/game.rules")
    text = rules.read_text().replace("to set_up:", "to stock:").replace("* fruit.copies", "* 5")
    rules.write_text(text.replace("            gain 1 coins\n", "            stock\n"))
    game = backline.load("market")

    assert count_copies(game, None)[game.program.kinds["fruit"], "apple"] == 5


def test_cards_are_told_from_boards_and_tokens():
    kinds = card_kinds(backline.load("garage-rock").program)

    assert {kind.name for kind in kinds} == {"album", "gig", "ability", "bot_card"}


def test_long_text_shrinks_and_longer_text_is_reported_and_printed_after_the_rules():
    words = "Ripe and red. "
    result = printed(
        fruit=f'[fruit.apple]\ntext = "{words * 25}End"\n[fruit.plum]\ntext = "{words * 140}Stop"'
    )

    cards, *rules = pages()
    assert re.findall(r"warning: (\S+) does not fit", result.output) == ["fruit.plum"]
    assert "End" in cards
    assert "Stop" not in cards
    assert "Stop" in "".join(rules).partition("Long cards")[2]


def test_other_scripts_are_printed_and_characters_that_no_font_has_are_named():
    # Unicode has not assigned U+0378.
    result = printed(fruit='[fruit.apple]\nname = "Яблоко μήλο"\ntext = "2♥ \\u0378"')

    assert "Яблоко μήλο" in pages()[0]
    assert "no font has ? (U+0378). " in result.output


@pytest.mark.parametrize(
    "options, message",
    [
        (["--changed"], "--changed needs a mod"),
        (["--players", "9"], "is for 2 or 3 players"),
        (["--kind", "friut"], 'did you mean "fruit"'),
        (["--paper", "A3"], "A4 or Letter"),
        (["--font", "market/help.md"], "this is not a .ttf"),
        (["--font", "No Such Face"], "no such file or installed font"),
    ],
)
def test_a_wrong_option_writes_nothing(options, message):
    assert message in printed(*options).output
    assert not Path("out.pdf").exists()


def test_too_many_cards_are_refused():
    fruit = "[fruit.apple]\ncopies = 999\n[fruit.plum]\ncopies = 999\n"
    Path("mod/seasons.rules").write_text("kind leaf:\n    copies: number = 3\n")

    result = printed("--kind=fruit", "--kind=leaf", fruit=f"{fruit}[leaf.oak]")

    assert "2,001 cards, and a PDF holds at most 2,000" in result.output


def test_rules_that_break_while_dealing_are_reported():
    rules = Path("market/game.rules")
    rules.write_text(rules.read_text().replace("* fruit.copies", "* (1 / count(deck))"))

    assert "the numbers of copies may be wrong" in printed("--kind", "fruit").output


def test_a_machine_without_typst_is_told_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)

    result = printed()

    assert result.exit_code == 1
    assert "pip install 'typst" in result.output

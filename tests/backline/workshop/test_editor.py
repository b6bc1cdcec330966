"""`backline lsp`, as an editor meets it: one process, spoken to over its pipes."""

import pytest

import backline
from backline import library
from backline_engine.scenarios import run_scenario
from tests.support.editor import Editor, Refusal

FILES = {
    "dig/game.toml": 'format = 1\nname = "Dig"\nplayers = [2]\n',
    "dig/game.rules": """\
kind card:
    cost: number
    needs: list of card = []
    effect: effect(luck: number)

piece token:
    worth: number = 1

each player has:
    # Spent at the market.
    coins: number from 0, starting at 2
    points: number

the table has:
    market: group of card
    bag: group of token

define price(ware: card) = ware.cost + 1
define cheap = every card where card.cost < 3
event dug(found: number)

to set_up:
    add every card to market
    add gem_2 to bag

to dig(depth: number) "Dig {depth} deep":
    roll found from 1..6
    gain found + depth coins
    say "🎸 {you} digs up {found}, and has {coins}"
    announce dug(found)

to play:
    for each rival in players:
        turn of rival:
            choose one:
                rest "Rest":
                    dig(1)
                buy "Buy {card}" for each card in market:
                    pay card.cost coins
                    do card.effect(2)

rank players by points
""",
    "dig/cards.toml": """\
[card.shell]
cost = 2
effect = "gain 3 points"

[card.old_map]
cost = 1
needs = ["shell"]
effect = \"""
say "\\u00e9 {luck}"
gain luck coins
\"""

[token.gem]
copies = 2
""",
    "dig/screen.toml": """\
narrow = ["purse | moves, log"]

[text.purse]
lines = ["{coins} coins <wares>"]

[slots.wares]
each = "ware in market"
show = "{ware.cost}"
""",
    "dig/scenarios/buying.rules": """\
scenario "A shell" for 2 players:
    play "buy:shell"
    expect players[1].coins == 0
""",
    "dear/mod.toml": 'format = 1\ngame = "dig"\n',
    "dear/cards.toml": '[card.shell]\ncost = 1\neffect = "gain 9 coins"\n',
    "dear/more.rules": "define bonus = 2\n\nwhen dug(n):\n    gain bonus points\n",
}
RULES, CARDS, SCREEN = "dig/game.rules", "dig/cards.toml", "dig/screen.toml"
SCENARIO, MOD_RULES = "dig/scenarios/buying.rules", "dear/more.rules"


@pytest.fixture(scope="module")
def running():
    editor = Editor()
    yield editor
    assert editor.quit() == 0


@pytest.fixture
def editor(running):
    yield running
    running.close_all()


@pytest.fixture
def root(tmp_path):
    root = tmp_path.resolve() / "my gämes"
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def fixed(editor, path):
    """The one mistake's marked text. Its fix is then applied."""
    (mistake,) = editor.diagnostics(path)
    marked = editor.marked(path, mistake["range"])
    (action,) = editor.ask(
        "textDocument/codeAction",
        textDocument={"uri": path.as_uri()},
        range=mistake["range"],
        context={"diagnostics": [mistake]},
    )
    editor.apply(action["edit"])
    return marked


@pytest.mark.parametrize(
    ("file", "right", "wrong", "marked"),
    [
        (RULES, "has {coins}", "has {coisn}‸", "coisn"),
        (RULES, "roll found", "rol‸ found", "rol"),
        (CARDS, "luck coins", "luck cions‸", "cions"),
        (CARDS, '["shell"]', '["shel"]‸', '"shel"'),
        (SCREEN, "<wares>", "<wares2>‸", "<wares2>"),
        (MOD_RULES, "bonus points", "bonus point‸", "point"),
    ],
)
def test_a_slip_is_marked_before_saving_and_its_fix_puts_it_right(
    editor, root, file, right, wrong, marked
):
    editor.point(root / file, right, wrong)

    assert fixed(editor, root / file) == marked
    assert editor.text(root / file) == FILES[file]


def test_a_mark_goes_once_the_mistake_does(editor, root):
    editor.point(root / RULES, "by points", "by pints‸")
    assert editor.diagnostics(root / RULES)

    editor.write(root / RULES, FILES[RULES])

    assert editor.diagnostics(root / RULES) == []


def test_positions_are_right_with_crlf_a_bom_and_loose_accents(editor, root):
    text = "\ufeffdefine e\u0301te\u0301 = coins\n" + FILES[RULES].replace("🎸", "🎸e\u0301")
    editor.write(root / RULES, text := text.replace("\n", "\r\n"))
    (root / CARDS).write_bytes(FILES[CARDS].replace("\n", "\r\n").encode("utf-8-sig"))

    at = editor.point(root / RULES, "has {‸coins}")
    editor.apply(editor.ask("textDocument/rename", **at, newName="gold"))

    assert editor.text(root / RULES) == text.replace("coins", "gold")
    assert "luck gold\r\n" in editor.text(root / CARDS)


def test_a_file_that_was_never_saved_is_checked_with_its_game(editor, root):
    editor.write(new := root / "dig/new.rules", "define rich = coins > pionts\n")

    assert fixed(editor, new) == "pionts"


def test_a_file_in_no_game_is_coloured_and_says_why_it_is_not_checked(editor, root):
    editor.write(loose := root / "loose.rules", "to play:\n")

    assert "game.toml" in editor.diagnostics(loose)[0]["message"]
    assert ("to", "keyword") in editor.colours(loose)


@pytest.mark.parametrize(
    ("file", "old", "typed", "offered", "withheld"),
    [
        (RULES, "announce dug(found)", "gain 2 ‸", "coins found", "market shell"),
        (RULES, "announce dug(found)", "ga‸", "gain dig reveal", "coins kind"),
        (RULES, "announce dug(found)", "announce ‸", "dug", "dig"),
        (RULES, "announce dug(found)", "if count(every c in market where c.‸", "cost", "coins"),
        (RULES, "announce dug(found)", 'say "so {fo‸', "found depth price", "rival"),
        (RULES, "announce dug(found)", "deal 2 ‸", "from", "coins"),
        (RULES, "announce dug(found)", "# so ‸", "", "coins gain"),
        (RULES, "dig(1)", "add rival.‸", "coins price", "market cost"),
        (RULES, "ware.cost + 1", "max(ware.co‸", "cost name", "coins"),
        (RULES, "ware.cost + 1", "sum(card.‸", "cost", "coins"),
        (RULES, "announce dug(found)", "say \"{'{you}' if true else 'a {fo‸", "found", "rival"),
        (CARDS, "[token.gem]\ncopies = 2", "[token]\ngem = { copies = 2, ‸", "worth", "cost"),
        (CARDS, "[token.gem]\ncopies = 2", '[card]\nx = { needs = ["‸', "shell", "cost"),
        (RULES, "points: number", "points: pile of ‸", "card number", "coins"),
        (RULES, "rank players by points", "wh‸", "when define", "gain"),
        (CARDS, "gain 3 points", "gain lu‸ points", "luck count", "found"),
        (CARDS, 'gain 3 points"', "gain this.‸", "cost", "coins"),
        (CARDS, "gain luck coins", "for each c in market:\n  gain c.‸", "cost", "coins"),
        (CARDS, '["shell"]', '["‸', "shell old_map", "gem coins"),
        (CARDS, "cost = 2", "co‸", "cost effect", "coins"),
        (CARDS, "cost = 2", 'name = "A ‸"', "", "coins gain"),
        ("dear/cards.toml", "[card.shell]", "[card.‸", "shell old_map", "gem"),
        (SCREEN, "{ware.cost}", "{ware.‸", "cost", "coins"),
        (SCREEN, "ware in market", "ware in market where wa‸", "ware viewer", "found"),
        (SCREEN, "<wares>", "<‸", "wares", "coins"),
        (SCREEN, "} coins", "} co‸", "", "coins"),
        (SCENARIO, '"buy:shell"', '"‸', "buy rest shell", "coins"),
        (SCENARIO, "players[1].coins == 0", "game‸", "game_over", "gain"),
    ],
)
def test_completion_in_a_half_typed_line(editor, root, file, old, typed, offered, withheld):
    items = editor.ask("textDocument/completion", **editor.point(root / file, old, typed))

    words = {it["label"] for it in items}
    assert words >= set(offered.split())
    assert not words & set(withheld.split())


@pytest.mark.parametrize(
    ("file", "where", "said"),
    [
        (RULES, "depth co‸ins", "each player has coins: number\n\nSpent at the market."),
        (RULES, "define pri‸ce", "define price(ware: card): number"),
        (RULES, "turn of ri‸val", "rival: player"),
        (SCREEN, "ware.co‸st", "card.cost: number"),
        (SCENARIO, "buy:sh‸ell", "shell: card\n\nShell [card.shell]\n  cost: 2\n  Gain 3 points"),
        (CARDS, "ga‸in 3", "On the card: Gain 3 points"),
    ],
)
def test_hover(editor, root, file, where, said):
    hover = editor.ask("textDocument/hover", **editor.point(root / file, where))

    assert hover["contents"]["value"].removesuffix(".") == said.removesuffix(".")


@pytest.mark.parametrize(
    ("file", "old", "typed", "declared"),
    [
        (CARDS, "gain lu‸ck", None, "game.rules: effect: effect(luck: number)"),
        (SCREEN, "<wa‸res>", None, "screen.toml: [slots.wares]"),
        (SCENARIO, "b‸uy:", None, 'game.rules: buy "Buy {card}" for each card in market:'),
        (MOD_RULES, "when d‸ug", None, "game.rules: event dug(found: number)"),
        (RULES, "gem‸_2", None, "cards.toml: [token.gem]"),
        (RULES, "announce dug(found)", "if fo‸und >", "game.rules: roll found from 1..6"),
        (RULES, "dig(1)", "gain pri‸ce(", "game.rules: define price(ware: card) = ware.cost + 1"),
    ],
)
def test_go_to_definition(editor, root, file, old, typed, declared):
    found = editor.ask("textDocument/definition", **editor.point(root / file, old, typed))

    assert [editor.line_at(it) for it in found] == [declared]


def test_references_tell_apart_names_that_are_spelt_alike(editor, root):
    at = editor.point(root / RULES, "roll fo‸und")

    found = editor.ask("textDocument/references", **at, context={"includeDeclaration": False})

    assert [it["range"]["start"]["line"] + 1 for it in found] == [28, 29, 30]


@pytest.mark.parametrize(
    ("file", "where", "old", "left"),
    [
        (RULES, "co‸ins: number", "coins", ['lines = ["{zed} coins <wares>"]']),
        (CARDS, "[card.sh‸ell]", "shell", ['scenario "A shell" for 2 players:']),
        (CARDS, "co‸st = 2", "cost", []),
        (CARDS, "token.g‸em", "gem", []),
        (CARDS, "{lu‸ck}", "luck", []),
        (RULES, "dig(de‸pth", "depth", []),
        (RULES, "bu‸y ", "buy", []),
        (SCREEN, "pu‸rse |", "purse", []),
        (MOD_RULES, "gain bo‸nus", "bonus", []),
        (
            RULES,
            "kind ca‸rd",
            "card",
            [
                'buy "Buy {card}" for each card in market:',
                "pay card.cost coins",
                "do card.effect(2)",
            ],
        ),
    ],
)
def test_rename_leaves_a_game_and_its_mod_that_work(editor, root, file, where, old, left):
    at = editor.point(root / file, where)

    editor.apply(editor.ask("textDocument/rename", **at, newName="zed"))
    editor.save_all()

    lines = [it.strip() for name in FILES for it in editor.text(root / name).split("\n")]
    assert [it for it in lines if old in it] == left
    game = library.load_with_scenarios(root / "dig")
    assert run_scenario(game, game.program.scenarios[0]) is None
    assert backline.load(root / "dig", [root / "dear"]).program.mods


@pytest.mark.parametrize(
    ("file", "old", "typed", "name", "why"),
    [
        (MOD_RULES, "bonus po‸ints", None, "zed", "belongs to dig"),
        (RULES, "to set‸_up", None, "zed", "looks for"),
        (RULES, "in pla‸yers", None, "zed", "Backline gives"),
        (RULES, "co‸ins: number", None, "points", "is taken"),
        (RULES, "co‸ins: number", None, "bonus", "is taken"),
        (RULES, "co‸ins: number", None, "gain", "a word of the language"),
        (RULES, "co‸ins: number", None, "two words", "only letters"),
        (RULES, "roll fo‸und", None, "depth", "change meaning"),
        (RULES, "roll fo‸und", None, "coins", "change meaning"),
        (RULES, "gain found + depth", "gain fo‸und + deep", "zed", "mistakes right first"),
    ],
)
def test_rename_refuses_what_is_not_safe(editor, root, file, old, typed, name, why):
    with pytest.raises(Refusal, match=why):
        editor.ask("textDocument/rename", **editor.point(root / file, old, typed), newName=name)


def test_a_mod_cannot_rename_what_belongs_to_a_shipped_game(editor, root):
    (root / "dear/mod.toml").write_text('format = 1\ngame = "pig"\n')
    editor.write(root / "dear/cards.toml", "")
    editor.write(root / MOD_RULES, "define twice = 2 * score\n")

    with pytest.raises(Refusal, match="belongs to pig, which comes with Backline"):
        editor.ask("textDocument/prepareRename", **editor.point(root / MOD_RULES, "sc‸ore"))


def test_colours_follow_what_each_name_is(editor, root):
    editor.point(root / RULES, "announce dug(found)", "gain price(‸")

    assert {
        ("# Spent at the market.", "comment"),
        ('"🎸 {', "string"),
        ("found", "parameter"),
        ("coins", "variable"),
        ("dig", "method"),
        ("price", "function"),
        ("cost", "property"),
        ("card", "type"),
        ("gain", "keyword"),
    } <= set(editor.colours(root / RULES))
    assert editor.colours(root / CARDS)[2:7] == [
        ("cost", "property"),
        ("effect", "property"),
        ("gain", "keyword"),
        ("3", "number"),
        ("points", "variable"),
    ]

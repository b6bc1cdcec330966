import re

import pytest
from lark import Lark, Token
from lark.indenter import Indenter

from backline import library
from backline_rules.diagnostics import Excerpt, File, Mistake
from backline_rules.syntax import parser, tables
from backline_rules.syntax.parser import parse
from backline_rules.words import NAME, RESERVED_WORDS
from tests.support import bazaar


def parsed(text, start="effect"):
    return parse(Excerpt(text, File("f", "f", text)), start)


def shape(node):
    return node and ((node.kind, [*map(shape, node.parts)]) if node.parts else node.source)


def grouping(text):
    def bracketed(node):
        inner = [bracketed(part) for part in node.parts if part]
        return f"({' '.join(inner)})" if len(inner) > 1 or node.kind == "not" else node.source

    return bracketed(parsed(text, "snippet").parts[0])


class Blocks(Indenter):
    NL_type, INDENT_type, DEDENT_type = "_NL", "_INDENT", "_DEDENT"
    OPEN_PAREN_types, CLOSE_PAREN_types = ("LPAR", "LSQB"), ("RPAR", "RSQB")
    always_accept = ("_NL", "NAME")
    tab_len = 8


@pytest.mark.slow
def test_every_shipped_rule_parses_to_the_tree_that_lark_itself_gives():
    lark = Lark(tables.GRAMMAR.read_text("utf-8"), parser="lalr", start="file", postlex=Blocks())

    def larks(tree):
        if tree is None or isinstance(tree, Token):
            return tree and (tree.type, str(tree))
        return (str(tree.data), [larks(child) for child in tree.children])

    def ours(node):
        if node is None or node.kind.isupper():
            return node and (node.kind, node.source)
        return (node.kind, [ours(part) for part in node.parts])

    paths = sorted(library.CONTENT.rglob("*.rules"))
    assert paths
    for path in paths:
        text = path.read_text("utf-8")
        bare = re.sub(r"\A(\s|#.*)*", "", text) + "\n"
        assert ours(parsed(text, "file")) == larks(lark.parse(bare)), path


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3", "(1 + (2 * 3))"),
        ("1 - 2 - 3", "((1 - 2) - 3)"),
        ("a or b and not c", "(a (b (c)))"),
        ("a in 1..n + 1", "(a in (1 (n + 1)))"),
        ("a if b else c if d else e", "(a b (c d e))"),
    ],
)
def test_operators_bind_as_in_arithmetic(text, expected):
    assert grouping(text) == expected


def test_a_node_covers_its_own_brackets_but_not_those_round_it():
    product = parsed("(1 + 2) * (3)", "snippet").parts[0]
    assert [it.source for it in (product, *product.parts)] == ["(1 + 2) * (3)", "1 + 2", "*", "3"]


def test_a_keyword_is_not_matched_as_the_start_of_a_name():
    with pytest.raises(Mistake, match="tomato"):
        parsed("set x tomato")
    assert shape(parsed("set settle to tomato").parts[0]) == (
        "set",
        [("name", ["settle"]), ("name", ["tomato"])],
    )


@pytest.mark.parametrize(
    "text",
    [
        "if a:\n\tgain 1 b\nstop",
        "\n\n    if a:\n      gain 1 b\n    stop\n    ",
        "# first\nif a:  # why\n\n# flush left\n    gain 1 b\n        # deep\nstop # last",
        "if (\na\n):\n    gain 1 b\nstop",
        "if a: gain 1 b\nstop",
        "if\xa0a:\n\xa0\xa0gain 1 b\nstop",
    ],
)
def test_layout_and_comments_do_not_change_the_meaning(text):
    assert shape(parsed(text)) == shape(parsed("if a:\n    gain 1 b\nstop\n"))


@pytest.mark.parametrize("name", ["açaí", "日本", "सिक्के", "เหรียญ", "монеты", "_2"])
def test_a_name_can_be_in_any_script(name):
    assert NAME.fullmatch(name)
    assert shape(parsed(name, "snippet").parts[0]) == ("name", [name])


@pytest.mark.slow
def test_a_keyword_that_is_not_reserved_works_as_a_name():
    for word in sorted(set(filter(str.isalpha, tables.tables().literals)) - RESERVED_WORDS):
        rules = (
            f"to try_it(ware: ware):\n    let {word} = 1\n    gain {word} {word}\n"
            f"    set {word} to {word} + 1\n    if {word} > 1: say '{{{word}}}'\n"
            f"    choose {word} from [1] where {word} is {word}\n"
        )
        assert bazaar.load(bazaar.mod(rules=rules))


@pytest.mark.parametrize("state", ["missing", "damaged", "unwritable"])
def test_the_tables_do_not_depend_on_their_cache(state, tmp_path, monkeypatch):
    expected = tables.tables()
    monkeypatch.setattr(tables, "_built", lambda: expected)
    monkeypatch.setattr(tables, "user_cache_path", lambda name: tmp_path / name)
    if state == "unwritable":
        (tmp_path / "backline").write_text("a file where the folder would go")
    if state == "damaged":
        tables.tables.__wrapped__()
        (kept,) = (tmp_path / "backline").iterdir()
        kept.write_text(kept.read_text()[:1000])

    assert tables.tables.__wrapped__() == expected
    assert tables.tables.__wrapped__() == expected


def test_the_parser_lets_go_of_old_texts(monkeypatch):
    monkeypatch.setattr(parser, "_MOST_CACHED_CHARACTERS", 1_000)

    for n in range(20):
        text = f"gain {n} {'x' * 300}"
        parser.parse(Excerpt(text, File("", "", text)), "effect")

    assert parser._tree.cache_info().currsize <= 3

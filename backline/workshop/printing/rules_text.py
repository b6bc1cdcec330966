"""A game's help, from Markdown to the blocks that `pages.typ` draws."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from backline_engine.game import Game

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)

Block = dict[str, Any]


def rules_of(game: Game, *, only_mods: bool) -> list[Block]:
    """The game's help and credits, and then what each mod changes."""
    blocks = [] if only_mods else _from_markdown(game.help)
    if blocks:
        blocks += _section("", [game.manifest.credits, game.manifest.notice], [])
    for mod in game.program.mods:
        blocks += _section(mod.name, [mod.about, mod.credits], mod.changes)
    return blocks


def _from_markdown(markdown: str) -> list[Block]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(_COMMENT.sub("", markdown))
    for token in tokens:
        # Emphasis can nest without limit, so it is kept out of the tree.
        token.meta["runs"], token.children = [*_runs(token.children or [])], None
    return _blocks(SyntaxTreeNode(tokens))


def _runs(tokens: list[Any]) -> Iterator[dict[str, Any]]:
    depth = {"strong": 0, "em": 0}
    for token in tokens:
        if token.tag in depth:
            depth[token.tag] += token.nesting
        elif words := {"softbreak": " ", "hardbreak": "\n"}.get(token.type, token.content):
            yield {"words": words, "bold": depth["strong"] > 0, "italic": depth["em"] > 0}


def _blocks(parent: SyntaxTreeNode) -> list[Block]:
    return [_block(node) for node in parent.children]


def _block(node: SyntaxTreeNode) -> Block:
    match node.type:
        case "heading":
            return {"heading": node.children[0].meta["runs"], "level": int(node.tag[1])}
        case "paragraph":
            return {"runs": node.children[0].meta["runs"]}
        case "bullet_list":
            return {"bullets": [_blocks(it) for it in node.children]}
        case "ordered_list":
            start = int(node.attrs.get("start", 1))
            return {"numbered": [_blocks(it) for it in node.children], "start": start}
        case "table":
            rows = (row for part in node.children for row in part.children)
            return {"rows": [[it.children[0].meta["runs"] for it in row.children] for row in rows]}
        case "fence" | "code_block":
            return {"code": node.content.rstrip("\n")}
    return {"indented": _blocks(node)}


def _section(heading: str, paragraphs: Iterable[str], bullets: Sequence[str]) -> list[Block]:
    """From words that are not Markdown."""
    blocks: list[Block] = [{"heading": _plain(heading), "level": 1}] if heading else []
    blocks += ({"runs": _plain(it, italic=True)} for it in paragraphs if it)
    return blocks + [{"bullets": [[{"runs": _plain(it)}] for it in bullets]}] * bool(bullets)


def _plain(words: str, *, italic: bool = False) -> list[dict[str, Any]]:
    return [{"words": words, "bold": False, "italic": italic}]

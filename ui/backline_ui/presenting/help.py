"""The rules: a game's help by topic, and what is particular to this table."""

import io
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from rich.console import Console
from rich.markdown import Markdown

from backline_engine.game import Game
from backline_engine.messages import Decision, Move
from backline_engine.protocol import Snapshot
from backline_rules.text import plain
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import Renderer
from backline_ui.presenting.topics import WIDEST_PROSE, Topic, under_headings

_HEADING = re.compile(r"^##? +(.+)$", re.MULTILINE)
_SUBJECTS = re.compile(r"<!--\s*for:([^>]*)-->", re.IGNORECASE)
# Markdown is slow to lay out, and a search lays out all of it.
_MOST_MARKDOWN, _SECTION_COST = 40_000, 100


class _Section(NamedTuple):
    title: str
    text: str
    subjects: tuple[str, ...]


def help_topics(snapshot: Snapshot, renderer: Renderer) -> list[Topic]:
    """One for each first- or second-level heading of the game's help, and then the table's own."""
    topics, characters = [], 0
    for section in _sections(snapshot.game):
        characters += _SECTION_COST + len(section.text)
        draw = _markdown if characters <= _MOST_MARKDOWN else _as_written
        topics.append(Topic(ln.words(section.title), partial(draw, section.text)))
    return [*topics, Topic(ln.words("Options and mods"), partial(_table_rules, snapshot, renderer))]


def topic_in_hand(game: Game, decision: Decision, move: Move | None) -> int:
    """The number of the help topic that is about `move`, or else about the decision."""
    move = move or decision.moves[0]
    prompt = plain(decision.prompt).lower()
    sections = list(enumerate(_sections(game)))

    def naming(words: Sequence[str]) -> list[int]:
        return [number for word in words for number, it in sections if word in it.subjects]

    found = [
        *naming(re.split("[:+]", move.id.lower())),
        *(number for number, it in sections if any(" " in s and s in prompt for s in it.subjects)),
        *naming(re.findall(r"\w+", prompt)),
        *naming([item.partition(".")[0] for item in move.touches]),
    ]
    return found[0] if found else 0


def _sections(game: Game) -> list[_Section]:
    opening, *parts = _HEADING.split(game.help or game.manifest.about)
    sections = []
    for title, text in [(game.name, opening), *zip(parts[::2], parts[1::2], strict=True)]:
        subjects = ",".join(_SUBJECTS.findall(text)).lower().split(",")
        if (text := _SUBJECTS.sub("", text)).strip():
            sections.append(_Section(title, text, tuple(" ".join(s.split()) for s in subjects)))
    return sections or [_Section(game.name, "This game has no help.", ())]


def _as_written(source: str, room: int) -> list[Line]:
    room = min(room, WIDEST_PROSE)
    return [part for line in source.splitlines() for part in ln.chopped(ln.words(line), room)]


@lru_cache(maxsize=128)
def _markdown(source: str, room: int) -> list[Line]:
    console = Console(file=io.StringIO(), width=min(room, WIDEST_PROSE))
    lines = []
    for segments in console.render_lines(Markdown(source, hyperlinks=False), pad=False):
        line: Line = ()
        for text, style, _ in segments:
            ink = "accent" if style and style.color and not style.color.is_default else ""
            line += ln.words(text, ink, bold=bool(style and style.bold))
        lines.append(line)
    return lines


def _table_rules(snapshot: Snapshot, renderer: Renderer, room: int) -> list[Line]:
    """The options as they are set at this table, and what its mods change."""
    game = snapshot.game
    options = []
    for option in game.manifest.options.values():
        value = snapshot.options.get(option.id, option.default)
        setting = ("on" if value else "off") if isinstance(value, bool) else value
        options += [ln.words(f"{option.name}: {setting}"), ln.words(option.about, "grey")]
    sections = {"Options": options}
    for mod in game.program.mods:
        changes = [ln.words(f"• {change}") for change in mod.changes]
        sections[f"Mod: {mod.name}"] = [ln.words(mod.about, "grey"), *changes]
    if not game.program.mods:
        sections["Mods"] = [ln.words("None: this is the game as it comes.")]
    sections["Forced into the deal"] = [ln.words(", ".join(game.names_of(snapshot.forced)))]
    return under_headings(sections, renderer, room)

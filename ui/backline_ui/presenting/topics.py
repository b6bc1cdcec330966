"""What there is to read at a table, by topic: the board in full, and the rules."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from rich.console import Console
from rich.markdown import Markdown

from backline_engine.game import Game
from backline_engine.messages import Decision, Move
from backline_engine.protocol import Snapshot
from backline_rules.screen.model import Panel
from backline_rules.text import plain
from backline_ui.presenting import lines as ln
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS, DrawingBudget
from backline_ui.presenting.legend import LEGEND_TITLE, in_full
from backline_ui.presenting.lines import Line
from backline_ui.presenting.panel_data import Renderer
from backline_ui.presenting.panel_evaluator import PanelEvaluator, evaluator_for
from backline_ui.presenting.snippet_evaluator import PanelScope

WIDEST_PROSE = 88
_HEADING = re.compile(r"^##? +(.+)$", re.MULTILINE)
_SUBJECTS = re.compile(r"<!--\s*for:([^>]*)-->", re.IGNORECASE)
# Markdown is slow to lay out, and a search lays out all of it.
_MOST_MARKDOWN, _SECTION_COST = 40_000, 100


class Topic(NamedTuple):
    title: Line
    lines: Callable[[int], Sequence[Line]]
    """Given the width. A topic is drawn only when it is opened or searched."""
    corner: Line = ()
    ink: str = ""
    opens_at_end: bool = False


def board_topics(snapshot: Snapshot, renderer: Renderer) -> list[Topic]:
    if (view := snapshot.view) is None:
        return []
    # A search draws every topic at once.
    fresh = partial(evaluator_for, snapshot, view, renderer, budget=DrawingBudget())
    evaluator = fresh()
    try:
        parts = [
            Topic(
                evaluator.title(it, scope) or ln.words(it.name.replace("_", " ").capitalize()),
                partial(_in_full, it, scope, fresh),
                ln.unsprung(evaluator.line(it.corner, scope)),
                scope.ink,
            )
            for it in snapshot.game.screen.look
            for scope in evaluator.instances(it, evaluator.top)
        ]
    except DRAWING_ERRORS as error:
        return [Topic(ln.words("Board"), partial(_problem, str(error), renderer))]
    return [*parts, *legend_topics(snapshot, renderer)]


def legend_topics(snapshot: Snapshot, renderer: Renderer) -> list[Topic]:
    legend = snapshot.game.screen.legend
    return [Topic(LEGEND_TITLE, partial(in_full, legend, renderer))] if legend else []


def _in_full(
    panel: Panel, scope: PanelScope, fresh: Callable[[], PanelEvaluator], room: int
) -> list[Line]:
    evaluator = fresh()
    try:
        return details(panel, scope, evaluator, min(room, WIDEST_PROSE))
    except DRAWING_ERRORS as error:
        return _problem(str(error), evaluator.renderer, room)


def _problem(text: str, renderer: Renderer, room: int) -> list[Line]:
    return renderer.wrap([ln.words(text, "red")], room, 2)


def under_headings(
    sections: Mapping[str, Sequence[Line]], renderer: Renderer, room: int
) -> list[Line]:
    lines: list[Line] = []
    for heading, section in sections.items():
        if any(section):
            lines += [ln.words(heading, "accent"), *filter(None, section), ()]
    return renderer.wrap(lines[:-1], min(room, WIDEST_PROSE), 0)


def details(panel: Panel, scope: PanelScope, evaluator: PanelEvaluator, room: int) -> list[Line]:
    """Nothing is cut: long lines wrap. `evaluator` must not have evaluated anything else."""
    renderer = evaluator.renderer
    body = renderer.body(evaluator.panel(panel, scope), room)
    already = _letters("".join(map(ln.text, body)))
    texts: dict[Line, dict[Line, None]] = {}
    notes: dict[Line, dict[Line, None]] = {}
    for name, text, note in evaluator.cards():
        if not panel.explained and _letters(ln.text(text)) not in already:
            texts.setdefault(text, {})[ln.emboldened(name)] = None
        if _letters(ln.text(note)) not in already:
            notes.setdefault(note, {})[name] = None
    explanations, remarks = (
        [ln.join(names, ln.words(", ")) + ln.words(": ") + said for said, names in it.items()]
        for it in (texts, notes)
    )
    lines = renderer.wrap(body, room, 0)
    for section in (explanations, [*map(ln.dimmed, remarks)]):
        lines += [(), *section] if section else []
    return renderer.wrap(lines, room, 2)


def _letters(text: str) -> str:
    """What stays the same however a text is wrapped or framed."""
    return "".join(filter(str.isalnum, text.casefold()))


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
        changes = [ln.words(f"• {change}") for change in mod.summary]
        sections[f"Mod: {mod.name}"] = [ln.words(mod.about), *changes]
    if not game.program.mods:
        sections["Mods"] = [ln.words("None: this is the game as it comes.")]
    sections["Forced into the deal"] = [ln.words(", ".join(game.names_of(snapshot.forced)))]
    return under_headings(sections, renderer, room)

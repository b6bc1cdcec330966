"""What there is to read at a table: the board in full, the table itself, and the whole log."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import groupby

from backline_engine.protocol import Seat, Snapshot
from backline_rules.cards import Card, cards
from backline_rules.ir.program import Program
from backline_rules.screen.model import Panel
from backline_ui.cells import feed, shapes
from backline_ui.cells.details import details
from backline_ui.cells.ending import CHART_TITLE, chart, point_sources
from backline_ui.cells.fitting import wrap, wrap_all
from backline_ui.cells.pager import Topic
from backline_ui.cells.painter import DRAWING_ERRORS, DrawingBudget, Painter, PanelScope
from backline_ui.cells.scene import painter_for
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, seat_ink

_LONGEST_LOG = 1000
WIDEST_PROSE = 88
_CHART_HEIGHT = 20


def look_topics(snapshot: Snapshot) -> list[Topic]:
    review = [
        Topic(ln.words("Points"), partial(point_sources, snapshot)),
        Topic(CHART_TITLE, partial(chart, snapshot, height=_CHART_HEIGHT)),
    ]
    return [
        *(review if snapshot.review else ()),
        *board_topics(snapshot),
        Topic(ln.words("This table"), partial(_about_table, snapshot)),
        Topic(feed.TITLE, partial(feed.latest, snapshot, height=_LONGEST_LOG), opens_at_end=True),
    ]


def card_topics(program: Program) -> list[Topic]:
    """Every item that has something printed on it, whether or not it is in play."""
    return [Topic(ln.words("Every card"), partial(_every_card, program))] if _cards(program) else []


@lru_cache(maxsize=16)
def _cards(program: Program) -> list[Card]:
    return [card for card in cards(program) if card.fields or card.text]


@lru_cache(maxsize=8)
def _every_card(program: Program, room: int) -> list[Line]:
    lines: list[Line] = []
    for kind, alike in groupby(_cards(program), lambda card: card.kind):
        lines += [(), ln.words(kind.replace("_", " ").capitalize(), "accent")]
        for card in alike:
            printed = [
                ln.words(label.replace("_", " ") + " ", "grey") + ln.words(words)
                for label, words in card.fields
            ]
            parts = [ln.words(card.text), *printed, ln.words(card.note, "grey")]
            name = ln.tagged(ln.words(card.name, card.color, bold=True), (f"{kind}.{card.id}",))
            lines.append(name + ln.words(": ") + ln.join(parts, ln.words("; ", "grey")))
    return wrap_all(lines[1:], min(room, WIDEST_PROSE))


def table_rules(snapshot: Snapshot, room: int) -> list[Line]:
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
    return _under_headings(sections, room)


def board_topics(snapshot: Snapshot) -> list[Topic]:
    if (sight := snapshot.sight) is None:
        return []
    # A search draws every topic at once.
    fresh = partial(painter_for, snapshot, sight, budget=DrawingBudget())
    painter = fresh()
    try:
        return [
            Topic(
                painter.title(panel, scope) or ln.words(panel.name.replace("_", " ").capitalize()),
                partial(_in_full, panel, scope, fresh),
                ln.unsprung(painter.line(panel.corner, scope)),
                scope.ink,
            )
            for panel in snapshot.game.screen.look
            for scope in painter.instances(panel, painter.top)
        ]
    except DRAWING_ERRORS as error:
        return [Topic(ln.words("Board"), partial(wrap, ln.words(str(error), "red")))]


def _in_full(
    panel: Panel, scope: PanelScope, fresh: Callable[[], Painter], room: int
) -> list[Line]:
    try:
        return details(panel, scope, fresh(), min(room, WIDEST_PROSE))
    except DRAWING_ERRORS as error:
        return wrap(ln.words(str(error), "red"), room)


def _about_table(snapshot: Snapshot, room: int) -> list[Line]:
    manifest = snapshot.game.manifest
    seats = [
        [ln.words(seat.label, seat_ink(number)), ln.words(_who(seat, number == snapshot.seat))]
        for number, seat in enumerate(snapshot.seats)
    ]
    sections: dict[str, Sequence[Line]] = {
        "Seats": shapes.table((), seats, room),
        "Invitation": [ln.words(snapshot.invitation)],
        "To get your seat back (keep it secret)": [
            ln.words(snapshot.ticket and f"join {snapshot.ticket}")
        ],
        "About this game": [ln.words(manifest.credits.strip()), ln.words(manifest.notice.strip())],
    }
    return _under_headings(sections, room)


def _under_headings(sections: Mapping[str, Sequence[Line]], room: int) -> list[Line]:
    lines: list[Line] = []
    for heading, section in sections.items():
        if any(section):
            lines += [ln.words(heading, "accent"), *filter(None, section), ()]
    return wrap_all(lines[:-1], min(room, WIDEST_PROSE), 0)


def _who(seat: Seat, is_viewer: bool) -> str:
    if seat.kind == "bot":
        return f"a bot ({seat.player})"
    if seat.kind == "scripted":
        return "played by the rules"
    if seat.resigned or seat.stand_in:
        return f"{seat.player} ({'resigned' if seat.resigned else 'a bot stands in'})"
    return seat.player + (" (you)" if is_viewer else "" if seat.present else " (away)")

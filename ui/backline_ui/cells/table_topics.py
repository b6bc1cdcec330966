"""The pager's own topics: the result, the table, the whole log, every card and the keys."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import groupby

from backline_engine.protocol import Seat, Snapshot, authors_of
from backline_rules.cards import Card, cards
from backline_rules.ir.program import Program
from backline_ui.cells.ending import CHART_TITLE, chart, has_chart, point_sources
from backline_ui.cells.feed_box import FEED_TITLE, latest_lines
from backline_ui.cells.fitting import wrap, wrap_all
from backline_ui.cells.panels import IN_CELLS, aligned_table
from backline_ui.presenting import lines as ln
from backline_ui.presenting.describe import shared_with
from backline_ui.presenting.lines import Line, seat_ink
from backline_ui.presenting.people import absence, audience
from backline_ui.presenting.topics import WIDEST_PROSE, Topic, board_topics, under_headings

_LONGEST_LOG = 1000
_CHART_HEIGHT = 20
_KEYS = {
    "← ↑ ↓ →": "Point at the cards, dice and places that you can choose, and on to the moves "
    "that have none. j and k are ↓ and ↑. PgUp, PgDn, g and G go further through the list.",
    "enter": "Play the highlighted move.",
    "1 to 9": "Play at once the move that has that key, which is drawn on its card or place. "
    "Letters follow 9. Where the moves are numbers, type the number itself.",
    "space": "Pick or drop one, where several are picked. So does its key, or a click.",
    "esc": "Step back: drop your last pick, or else take back your last choice of this turn.",
    "u": "Take your last move back, if it revealed nothing and nobody has acted since. "
    "While all decide at once, change your answer.",
    "h": "A hint: the best few moves, with your chance to win. Again goes to the next of them.",
    "w": "Why not: every move that you cannot make, and the reason.",
    "tab": "Look around: every card, track and player in full.",
    "i": "Open the card or place that the highlighted move names.",
    "s": "The signs: what each symbol on the table means.",
    "l": "The whole log.",
    "? /": "The rules, at the topic in hand, and a search of them.",
    "c": "Chat.",
    "n": "While you wait, nudge whoever must move.",
    "m": "The menu: your name, settings, muting, a bot to play for you, resigning.",
    "ctrl+g": "Go to the next table that waits for you, or answer an invitation.",
    "q": "Leave. Your seat is kept.",
    "mouse": "Click a move or its card or place to highlight it, and again to play it. "
    "Click anything else to open it.",
}


def look_topics(snapshot: Snapshot) -> list[Topic]:
    review = [
        Topic(ln.words("Points"), partial(point_sources, snapshot)),
        *[Topic(CHART_TITLE, partial(chart, snapshot, height=_CHART_HEIGHT))] * has_chart(snapshot),
    ]
    return [
        *(review if snapshot.review else ()),
        *board_topics(snapshot, IN_CELLS),
        Topic(ln.words("This table"), partial(_about_table, snapshot)),
        Topic(FEED_TITLE, partial(latest_lines, snapshot, height=_LONGEST_LOG), opens_at_end=True),
    ]


def card_topics(program: Program) -> list[Topic]:
    """Every item that has something printed on it, whether or not it is in play."""
    return [Topic(ln.words("Every card"), partial(_every_card, program))] if _cards(program) else []


@lru_cache(maxsize=16)
def _cards(program: Program) -> list[Card]:
    return [card for card in cards(program) if card.facts or card.text]


@lru_cache(maxsize=8)
def _every_card(program: Program, room: int) -> list[Line]:
    lines: list[Line] = []
    for kind, alike in groupby(_cards(program), lambda card: card.kind):
        lines += [(), ln.words(kind.replace("_", " ").capitalize(), "accent")]
        for card in alike:
            name = ln.tagged(ln.words(card.name, card.color, bold=True), (f"{kind}.{card.id}",))
            lines.append(name + ln.words(card.text and f": {card.text}"))
            lines += (
                ln.words(f"  {label}: ", "grey") + ln.words(words)
                if words
                else ln.words(f"  {label}")
                for label, words in card.facts
            )
            lines += [ln.words(f"  {card.note}", "grey")] * bool(card.note)
    return wrap_all(lines[1:], min(room, WIDEST_PROSE))


def _about_table(snapshot: Snapshot, room: int) -> list[Line]:
    manifest = snapshot.game.manifest
    seats = [
        [
            ln.words(seat.label, seat_ink(number)),
            ln.words(_who(seat, number == snapshot.seat)),
            ln.words("has answered" * (number in snapshot.answered), "green"),
        ]
        for number, seat in enumerate(snapshot.seats)
    ]
    sections: dict[str, Sequence[Line]] = {
        "Seats": aligned_table((), seats, room),
        "Spectators": [ln.words(audience(snapshot))],
        "Invitation": [ln.words(it) for it in (snapshot.invitation, snapshot.link) if it],
        "To get your seat back (keep it secret)": [
            ln.words(snapshot.ticket and f"join {snapshot.ticket}")
        ],
        "Who gets this game": [ln.words(shared_with(authors_of(snapshot.game)))],
        "About this game": [ln.words(manifest.credits.strip()), ln.words(manifest.notice.strip())],
    }
    return under_headings(sections, IN_CELLS, room)


def _who(seat: Seat, is_viewer: bool) -> str:
    if seat.kind == "bot":
        return f"a bot ({seat.player})"
    if seat.kind == "scripted":
        return "played by the rules"
    if seat.resigned or seat.stand_in:
        return f"{seat.player} ({'resigned' if seat.resigned else 'a bot stands in'})"
    return seat.player + (" (you)" if is_viewer else "" if seat.present else f" ({absence(seat)})")


def keys_topic() -> Topic:
    def lines(room: int) -> list[Line]:
        rows = (ln.words(key.ljust(9), "accent") + ln.words(does) for key, does in _KEYS.items())
        return [part for row in rows for part in wrap(row, room, hang=9)]

    return Topic(ln.words("Keys"), lines)

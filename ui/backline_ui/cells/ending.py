"""The last screen of a game: who won, where the points came from, and the scores turn by turn."""

from backline_engine.messages import Outcome, Standing
from backline_engine.protocol import Snapshot
from backline_ui.cells.boxes import BORDER_HEIGHT, Area, Block, boxed
from backline_ui.cells.fitting import centered, width_of, wrap
from backline_ui.cells.footer import pressing
from backline_ui.cells.panels import abbreviations, aligned_table
from backline_ui.cells.plotting import BLANK, apart, plot
from backline_ui.presenting import lines as ln
from backline_ui.presenting import rematch
from backline_ui.presenting.lines import Line, Run, seat_ink
from backline_ui.presenting.ratings import difference
from backline_ui.presenting.verdict import has_places, has_scores, reason, team_of, verdict

_LONGEST_BAR = 40
_REASON_ROOM, _MOST_REASON_LINES = 74, 2
SOURCES_TITLE = ln.words("Where the points came from")
_LEAST_LABEL_ROOM = 12
CHART_TITLE = ln.words("Scores, turn by turn")


def standings_height(snapshot: Snapshot, roomy: bool) -> int:
    lines = len(snapshot.standings) + len(_reason_lines(snapshot)) + (snapshot.game_number > 1)
    return lines + (6 if roomy else 2) + BORDER_HEIGHT


def standings_box(area: Area, snapshot: Snapshot, corner: Line = ()) -> Block:
    room = area.inner_width
    table = aligned_table((), [_row(it, snapshot, room) for it in snapshot.standings], room)
    why = _reason_lines(snapshot)
    wins = [ln.words(score, "accent")] if (score := rematch.score(snapshot)) else []
    gap: list[Line] = [()] * (area.inner_height >= len(table) + len(why) + len(wins) + 6)
    lines = [*gap, _headline(snapshot), *why, *gap, *table, *gap, _the_difference(snapshot), *wins]
    foot = _rematch_line(snapshot)
    lines = [centered(line, room) for line in lines]
    return boxed(area, lines, ln.words("Final standings"), corner, foot, "accent")


def _rematch_line(snapshot: Snapshot) -> Line:
    def key(key: str, does: str) -> Line:
        return pressing(key, ln.words(key, "accent", bold=True) + ln.words(f" {does}"))

    if snapshot.rematch_code:
        return ln.words(f"The rematch is at {snapshot.rematch_code}: ") + key("r", "goes there")
    if not snapshot.rematch:
        return ()
    offer = ln.words(f"{snapshot.rematch} wants a rematch", "accent")
    if snapshot.seat is None:
        return offer + ln.words(": stay, and you will follow it")
    if not rematch.own_answer(snapshot):
        decline = (ln.words(", ") + key("x", "declines")) * (rematch.own_answer(snapshot) is None)
        return offer + ln.words(": ") + key("r", "accepts") + decline
    is_awaited = any(it.wants_rematch is None for it in rematch.not_accepted(snapshot))
    state = ln.words("Waiting for answers: " if is_awaited else "Declined: ", "accent")
    return state + key("b", "begins without them") + ln.words(", ") + key("x", "withdraws")


def _row(standing: Standing, snapshot: Snapshot, room: int) -> list[Line]:
    scores = [other.score for other in snapshot.standings]
    seat, ink, best = snapshot.seats[standing.seat], seat_ink(standing.seat), max(scores)
    longest = room // (3 * (1 + bool(snapshot.rematch) + bool(snapshot.rating_changes)))
    bar = max(standing.score, 0) * min(_LONGEST_BAR, longest, 2 * best) // max(best, 1)
    answer = rematch.answer_of(seat, snapshot)
    answer_ink = {True: "green", False: "red", None: "grey"}[seat.wants_rematch]
    who = "you" if standing.seat == snapshot.seat else "bot" if seat.kind == "bot" else ""
    tied = scores.count(standing.score) > 1 and standing.tie_breaks
    team = team_of(snapshot, standing.seat)
    remark = "tie-break " + ", ".join(map(str, standing.tie_breaks)) if tied else ""
    return [
        ln.words(f"{standing.place}." * has_places(snapshot)),
        ln.words(seat.label, ink, bold=standing.place == 1),
        ln.words(who, "grey"),
        team,
        ln.words(str(standing.score) * has_scores(snapshot), bold=True),
        ln.words("━" * bar, ink),
        *_rating(snapshot, standing.seat),
        ln.words("resigned" if seat.resigned else remark, "grey"),
        ln.words(answer, answer_ink),
    ]


def _rating(snapshot: Snapshot, seat: int) -> tuple[Line, Line]:
    if not (change := snapshot.rating_changes.get(seat)):
        return (), ()
    ink = "red" if change.after < change.before else "green"
    return ln.words(f"rating {change.after}", "grey"), ln.words(difference(change), ink)


def _name(snapshot: Snapshot, seat: int) -> Line:
    return ln.words(snapshot.seats[seat].label, seat_ink(seat))


def _headline(snapshot: Snapshot) -> Line:
    words, is_a_win = verdict(snapshot)
    star = ln.words("★" * is_a_win, "accent")
    return ln.join((star, ln.emboldened(words), star), ln.spaces(1))


def _reason_lines(snapshot: Snapshot) -> list[Line]:
    words = reason(snapshot)
    return list(wrap(words, _REASON_ROOM, hang=0))[:_MOST_REASON_LINES] if words else []


def _the_difference(snapshot: Snapshot) -> Line:
    """Where the winner gained most on the viewer, or else on the runner-up."""
    behind = [it for it in snapshot.standings if it.place > 1]
    if not behind or snapshot.outcome != Outcome() or not has_sources(snapshot):
        return ()
    assert snapshot.review
    winner = snapshot.standings[0]
    loser = next((it for it in behind if it.seat == snapshot.seat), behind[0])
    won, lost = (snapshot.review.sources[it.seat] for it in (winner, loser))
    leads = {source: won.get(source, 0) - lost.get(source, 0) for source in {**won, **lost}}
    if len(leads) < 2 or winner.score <= loser.score:
        return ()
    source = max(leads, key=leads.__getitem__)
    them = ln.words("you") if loser.seat == snapshot.seat else _name(snapshot, loser.seat)
    whose = _name(snapshot, winner.seat) + ln.words("'s")
    whose = ln.words("Your") if winner.seat == snapshot.seat else whose
    name = source[:1].upper() + source[1:]
    figures = ln.words(f": {name}, {won.get(source, 0)} to {lost.get(source, 0)}")
    return ln.tinted(whose + ln.words(" biggest lead over ") + them + figures, "grey")


def has_sources(snapshot: Snapshot) -> bool:
    return bool(snapshot.review and any(snapshot.review.sources))


def has_chart(snapshot: Snapshot) -> bool:
    """There is nothing to plot in a game without turns, or without scores."""
    history = snapshot.review.by_turn if snapshot.review else []
    return len(history) > 1 and any(map(any, history))


def sources_box(area: Area, snapshot: Snapshot) -> Block:
    return boxed(area, point_sources(snapshot, area.inner_width, area.inner_height), SOURCES_TITLE)


def point_sources(snapshot: Snapshot, room: int, height: int | None = None) -> list[Line]:
    """A row for each source, largest first. Those that `height` has no room for share one."""
    if not snapshot.review or not any(snapshot.review.sources):
        return [ln.words("Nobody scored.", "grey")]
    seats = [standing.seat for standing in snapshot.standings]
    columns = [snapshot.review.sources[seat] for seat in seats]
    names = dict.fromkeys(source for column in columns for source in column)
    rows = [(name, [column.get(name, 0) for column in columns]) for name in names]
    rows.sort(key=lambda row: -sum(map(abs, row[1])))
    if height is not None and len(rows) >= height > 1:
        rest = [sum(points) for points in zip(*(row[1] for row in rows[height - 2 :]), strict=True)]
        rows[height - 2 :] = [("the rest", rest)]
    label_room = max(_LEAST_LABEL_ROOM, min(max(len(name) for name, _ in rows), room // 2))
    short = abbreviations(snapshot.labels, max((room - label_room) // len(seats) - 1, 3))
    heads = [(), *(ln.words(short[seat], seat_ink(seat)) for seat in seats)]
    cells = [
        [ln.words(name[:1].upper() + name[1:]), *(_figure(it, max(points)) for it in points)]
        for name, points in rows
    ]
    return aligned_table(heads, cells, room)


def _figure(points: int, best: int) -> Line:
    if not points:
        return ln.words("·", "grey")
    return ln.words(str(points), "white" if points == best else "", bold=points == best)


def chart_box(area: Area, snapshot: Snapshot) -> Block:
    return boxed(area, chart(snapshot, area.inner_width, area.inner_height), CHART_TITLE)


def chart(snapshot: Snapshot, room: int, height: int) -> list[Line]:
    history = snapshot.review.by_turn if snapshot.review else []
    if len(history) < 2 or height < 2:
        return []
    low = min(0, *map(min, history))
    high = max(low + 1, *map(max, history))
    scale = max(len(str(low)), len(str(high)))
    names = abbreviations(snapshot.labels[: len(history[0])], max(min(room // 5, 12), 3))
    width = room - scale - 2 - max(width_of(ln.words(name)) for name in names)
    if width < 2:
        return []

    def row_of(score: int) -> int:
        return round((high - score) * (height - 1) / (high - low))

    cells = [[BLANK] * width for _ in range(height)]
    turns = [round(x * (len(history) - 1) / (width - 1)) for x in range(width)]
    # Where lines cross, the viewer's is on top, and then the better player's.
    ranked = [standing.seat for standing in snapshot.standings]
    for seat in sorted(ranked, key=lambda it: (it == snapshot.seat, -ranked.index(it))):
        plot(cells, [row_of(history[turn][seat]) for turn in turns], seat_ink(seat))
    ends = apart({seat: row_of(history[-1][seat]) for seat in ranked}, height)
    middle = (high + low) // 2
    marks = {row_of(score): str(score) for score in (middle, low, high)}
    return [
        (
            *ln.words(marks.get(y, "").rjust(scale), "grey"),
            Run("┤" if y in marks else "│", "frame"),
            *row,
            *(ln.words(f" {names[ends[y]]}", seat_ink(ends[y])) if y in ends else ()),
        )
        for y, row in enumerate(cells)
    ]

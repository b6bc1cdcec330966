"""How a finished game came out, in a few words."""

from backline_engine.outcomes import has_verdicts
from backline_engine.protocol import Snapshot, TableSummary
from backline_rules.text import Text
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, seat_ink


def verdict(snapshot: Snapshot) -> tuple[Line, bool]:
    """The headline, and whether it tells of a win."""
    seats = len(snapshot.standings)
    winners = [it.seat for it in snapshot.standings if it.place == 1]
    if snapshot.outcome.verdict == "victory":
        return ln.words("Victory" if seats == 1 else "Victory for everyone"), True
    if is_unfinished(snapshot):
        return ln.words("Given up unfinished, with no winner"), False
    if not winners:
        return ln.words("Defeat" if seats == 1 else "Defeat for everyone"), False
    if len(winners) == seats:
        is_one_side = seats == 1 or len(_whole_teams(snapshot, winners)) == 1
        return ln.words("Game over" if is_one_side else "A draw"), False
    teams = _whole_teams(snapshot, winners)
    if len(teams) == 1:
        first, *rest = teams[0]
        if first.text.startswith("The ") and _team(snapshot, winners[0])[0].seat is None:
            first = first._replace(text="t" + first.text[1:])
        return (*ln.words("Victory for "), first, *rest), True
    names = teams or [ln.words(snapshot.labels[seat], seat_ink(seat)) for seat in winners]
    verb = " wins" if len(names) == 1 else " share the win"
    return ln.join(names, ln.words(" and ")) + ln.words(verb), True


def is_unfinished(snapshot: Snapshot) -> bool:
    """Whether resignations left several sides, and nothing to choose between them by."""
    left = [it.seat for it in snapshot.standings if it.place == 1]
    return snapshot.outcome.is_undecided and len({_team(snapshot, it) or it for it in left}) > 1


def reason(snapshot: Snapshot) -> Line:
    if snapshot.outcome.is_undecided and snapshot.outcome.teams and not is_unfinished(snapshot):
        return ln.words("Everyone else resigned")
    line = ln.styled(snapshot.outcome.reason, snapshot.labels)
    if not line or snapshot.outcome.reason[0].seat is not None:
        return line
    return (line[0]._replace(text=line[0].text[:1].upper() + line[0].text[1:]), *line[1:])


def team_of(snapshot: Snapshot, seat: int) -> Line:
    team = _team(snapshot, seat)
    is_a_player = bool(team) and team[0].seat is not None
    return ln.styled(team, snapshot.labels) + ln.words("'s team" * is_a_player)


def has_places(snapshot: Snapshot) -> bool:
    """Those who won or lost all together are not ranked against each other."""
    return not (snapshot.outcome.verdict or is_unfinished(snapshot))


def has_scores(snapshot: Snapshot) -> bool:
    """A game that is settled by a verdict may keep no score at all."""
    may_keep_none = has_verdicts(snapshot.game.program) or bool(snapshot.outcome.teams)
    return not may_keep_none or any(it.score for it in snapshot.standings)


def own_result(table: TableSummary) -> str:
    """Such as "won" or "lost". Empty where a place says it better, or nothing was at stake."""
    firsts = sum(it.place == 1 for it in table.results)
    if table.your_place is None:
        return ""
    if table.your_place > 1:
        return "lost" if table.verdict or not firsts else ""
    if table.verdict or firsts == 1 < len(table.results):
        return "won"
    return "" if firsts == 1 else "tied" if firsts == len(table.results) else "shared win"


def _team(snapshot: Snapshot, seat: int) -> Text:
    return snapshot.outcome.teams[seat] if snapshot.outcome.teams else ()


def _whole_teams(snapshot: Snapshot, winners: list[int]) -> list[Line]:
    """The names of the teams that `winners` make up exactly, or else none."""
    teams = {_team(snapshot, seat): seat for seat in winners}
    losers = (it.seat for it in snapshot.standings if it.place > 1)
    left_out = (_team(snapshot, seat) for seat in losers if not snapshot.seats[seat].resigned)
    if () in teams or any(team in teams for team in left_out):
        return []
    return [team_of(snapshot, seat) for seat in teams.values()]

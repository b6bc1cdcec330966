"""What the coach says: of a move to make, of one that was made, and of a whole game."""

from collections.abc import Sequence

from backline_engine.coaching import PlannedMove, Suggestion
from backline_engine.outcomes import has_verdicts
from backline_engine.protocol import Analysis, Snapshot
from backline_rules.ir.program import Program
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, seat_ink
from backline_ui.presenting.replay import Replay

MOST_COSTLY_MOVES = 9
_CHANCE = "chance to win"


def percent(chance: float) -> str:
    return f"{chance:.0%}"


def measure_of(program: Program, players: int) -> str:
    """What the percentages are. A solo game that only keeps score cannot be won."""
    return _CHANCE if players > 1 or has_verdicts(program) else "merit"


def measure_at(snapshot: Snapshot) -> str:
    return measure_of(snapshot.game.program, sum(it.kind != "scripted" for it in snapshot.seats))


def chance_words(chance: float, measure: str) -> str:
    return f"{percent(chance)} {'to win' if measure == _CHANCE else measure}"


def move_words(move: PlannedMove, names: Sequence[str]) -> Line:
    """For a move that is shown away from its question."""
    prompt = ln.dimmed(ln.styled(move.prompt, names))
    joint = ln.words(" " if ln.text(prompt).endswith(("?", ":", ".")) else ": ")
    return ln.join((prompt, ln.styled(move.label, names)), joint)


def plan_words(suggestion: Suggestion, names: Sequence[str]) -> Line:
    """Empty if nothing follows the move."""
    moves = ln.join((move_words(it, names) for it in suggestion.then), ln.words("; "))
    return moves and ln.words("then: ") + moves


class GameReport:
    """A replay beside its analysis, as far as that has got."""

    def __init__(self, replay: Replay, analysis: Analysis) -> None:
        self.replay = replay
        self.analysis = analysis
        self.measure = measure_of(replay.program, len(replay.labels))

    @property
    def names(self) -> Sequence[str]:
        """Of the lines of a chart."""
        return ["All"] if self.replay.program.is_cooperative else self.replay.labels

    def chances(self) -> list[list[tuple[int, float]]]:
        """For each of `names`: after so many moves, the chance to win as it looked from there."""
        series: list[list[tuple[int, float]]] = [[] for _ in self.names]
        for at, it in sorted(self.analysis.judgements.items()):
            points = series[0 if self.replay.program.is_cooperative else it.seat]
            points += (at, it.best.chance), (at + 1, it.played.chance)
        results = self.replay.returns if self.measure == _CHANCE else []
        for points, result in zip(series, results, strict=False):
            points += [(len(self.replay.moves), result)] * bool(points)
        return series

    def costliest(self, seat: int | None) -> list[int]:
        """Moves of `seat`, or of anyone, the costliest first."""
        judged = self.analysis.judgements.items()
        found = [(-it.cost, at) for at, it in judged if it.is_costly and seat in (None, it.seat)]
        return [at for _, at in sorted(found)[:MOST_COSTLY_MOVES]]

    def why_none(self, seat: int | None) -> str:
        whose = "" if seat is None else f" by {self.replay.labels[seat]}"
        if self.analysis.progress < 1:
            return f"No costly move{whose} so far: {self.progress}."
        return f"The coach found no costly move{whose}."

    @property
    def progress(self) -> str:
        """Empty once every move is judged."""
        if self.analysis.progress < 1:
            return f"{int(100 * self.analysis.progress)}% judged"
        return "a long game: only some moves are judged" * self.analysis.is_partial

    def summary(self, at: int) -> Line:
        """One judged move, for a list."""
        it, names = self.analysis.judgements[at], self.replay.seat_names
        who = ln.words(f"Move {at + 1}, ") + ln.words(names[it.seat], seat_ink(it.seat))
        fall = ln.words(f"{percent(it.best.chance)} → {percent(it.played.chance)}", "red")
        return who + ln.words(", ") + fall + ln.words(": ") + move_words(it.played.move, names)

    def verdict(self, at: int) -> list[Line]:
        if not (it := self.analysis.judgements.get(at)):
            return [] if self.analysis.has_seen(at) else [ln.muted("The coach is thinking…")]
        played, names = chance_words(it.played.chance, self.measure), self.replay.seat_names
        if it.best.move.id == it.played.move.id:
            return [ln.words("✓ The coach's choice", "green") + ln.muted(f": {played}")]
        if not it.is_costly:
            return [ln.words("✓ As good as any", "green") + ln.muted(f": {played}")]
        better = ln.words(f"Better, {percent(it.best.chance)}: ", "green")
        better += ln.emboldened(ln.styled(it.best.move.label, names))
        plan = ln.dimmed(plan_words(it.best, names))
        fall = ln.words(f"✗ Costly: {percent(it.best.chance)} → {played}", "red")
        return [fall, ln.join((better, plan), ln.muted(", "))]

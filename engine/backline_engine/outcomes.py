"""Who is on whose side, and who won."""

from collections.abc import Collection
from typing import Any

from backline_engine.closures.machine import Machine
from backline_engine.errors import RuleError
from backline_engine.messages import Ending, Outcome, Standing
from backline_engine.runtime.layout import ENDING, FUEL, OVER, PC, Slots
from backline_rules import limits
from backline_rules.ir.expressions import Const
from backline_rules.ir.instructions import EndGame
from backline_rules.ir.program import Program
from backline_rules.ir.types import NUMBER
from backline_rules.text import Text, text_of


def has_verdicts(program: Program) -> bool:
    """Whether its rules can end the game in victory or defeat."""
    return any(isinstance(it, EndGame) and it.verdict for it in program.code)


def has_no_rivals(program: Program, players: int) -> bool:
    """Whether all play against the game itself. A solo game that only keeps score is not lost."""
    return has_verdicts(program) if players == 1 else program.is_cooperative


def verdict_at(place: int | None, verdict: str) -> str:
    """The common verdict as it applies to one place. Whoever resigned has no part in a victory."""
    return "" if verdict == "victory" and place not in (None, 1) else verdict


def teams(machine: Machine, s: Slots, players: int) -> list[Any]:
    """Each seat's, or None. A team that cannot be worked out yet is None too."""
    found = [None] * players
    for seat in range(players) if machine.program.team else ():
        try:
            found[seat] = machine.evaluate(s, machine.program.team, seat)  # type: ignore[arg-type]
        except RuleError:
            continue
    return found


def sides(machine: Machine, s: Slots, players: int) -> list[int]:
    """For each seat, the first seat of those that win or lose with it."""
    return [0] * players if machine.program.is_cooperative else _team_sides(machine, s, players)


def _team_sides(machine: Machine, s: Slots, players: int) -> list[int]:
    found = teams(machine, s, players)
    return [seat if team is None else found.index(team) for seat, team in enumerate(found)]


def standings(
    machine: Machine, s: Slots, players: int, resigned: Collection[int], no_rivals: bool
) -> list[Standing]:
    seats, winners = range(players), _named_winners(_ending(s, no_rivals), players)
    keys = [[machine.evaluate(s, key, seat) for key in machine.program.ranking] for seat in seats]
    ranks = [
        (seat not in resigned, *((True,) if seat in (winners or ()) else (False, keys[seat])))
        for seat in seats
    ]
    side = _team_sides(machine, s, players)

    def place(seat: int) -> int:
        ahead = len({side[it] for it in seats if ranks[it] > ranks[seat]})
        return 1 + max(ahead, winners is not None and seat not in winners)

    found = [
        Standing(it, place(it), int(keys[it][0]), tuple(map(int, keys[it][1:]))) for it in seats
    ]
    return sorted(found, key=lambda it: (it.place, side[it.seat]))


def returns(machine: Machine, s: Slots, players: int, winners: Collection[int]) -> list[float]:
    """Sides that the ranking leaves level share the win."""
    is_ranked = not (s[ENDING] or Ending()).verdict and len(winners) > 1
    shares = len({*map(sides(machine, s, players).__getitem__, winners)}) if is_ranked else 1
    return [(seat in winners) / shares for seat in range(players)]


def outcome(machine: Machine, s: Slots, players: int, no_rivals: bool) -> Outcome:
    ending, team = _ending(s, no_rivals), machine.program.team

    def name(value: Any) -> Text:
        assert team
        s[FUEL] = limits.STEPS
        text = machine.formatters.of(team.type)(s, value)
        return (*text_of("Team "), *text) if team.type == NUMBER and text else text

    names = tuple(map(name, teams(machine, s, players))) if team else ()
    is_ranked = not all(isinstance(it.body, Const) for it in machine.program.ranking)
    is_undecided = s[PC] != OVER and not (no_rivals or is_ranked) and has_verdicts(machine.program)
    is_common = ending.whose is None or {*ending.whose} >= {*range(players)}
    verdict = ending.verdict if is_common else ""
    return Outcome(verdict, ending.reason, names, is_undecided)


def _ending(s: Slots, no_rivals: bool) -> Ending:
    """To give up a game that has no rivals is to lose it."""
    if no_rivals and s[PC] != OVER:
        return Ending("defeat")
    return s[ENDING] or Ending()


def _named_winners(ending: Ending, players: int) -> Collection[int] | None:
    """None unless the rules ended the game with a verdict."""
    verdict, whose, _ = ending
    if not verdict:
        return None
    named = range(players) if whose is None else whose
    return [seat for seat in range(players) if (seat in named) == (verdict == "victory")]

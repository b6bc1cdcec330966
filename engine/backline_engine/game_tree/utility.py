"""What the end of a game is worth to each seat."""

from typing import Literal

from backline_engine.outcomes import has_verdicts
from backline_engine.state import State
from backline_rules.ir import expressions as ex
from backline_rules.ir.instructions import EndGame
from backline_rules.ir.program import PLAYERS, Program
from backline_rules.ir.walk import within

Shape = Literal["zero_sum", "identical", "general_sum"]


class Utility:
    def __init__(self, program: Program, players: int, name: str | None) -> None:
        """With no `name`, it is "scores" only in a game for stakes, or one that nobody can lose."""
        is_for_stakes = _scores_add_up_to_nought(program)
        if name is None:
            has_no_rivals = players == 1 or program.is_cooperative
            is_for_scores = (is_for_stakes or has_no_rivals) and not has_verdicts(program)
            name = "scores" if is_for_scores else "wins"
        if name not in ("wins", "scores"):
            raise ValueError(f'utility is "wins" or "scores", not {name!r}')
        self.name = name
        is_common = not any(ex.YOU in within(key.body) for key in program.ranking)
        self.shape: Shape = "general_sum"
        if players == 1:
            self.shape = "identical"
        elif is_for_stakes if name == "scores" else _shares_one_win(program, players):
            self.shape = "zero_sum"
        elif is_common and (name == "scores" or program.is_cooperative):
            self.shape = "identical"

    def of(self, state: State) -> list[float]:
        """In a game that was cut short, nobody has won or lost, and the scores stand."""
        if self.name == "scores":
            return list(map(float, state.scores))
        returns, count = state.returns, state.players
        if not state.over:
            return [0.0] * count
        if self.shape == "zero_sum":
            return [(count * it - sum(returns)) / (count - 1) for it in returns]
        return [2 * it - 1 for it in returns]


def _shares_one_win(program: Program, players: int) -> bool:
    """Whether one seat's gain is the others' loss. Two rivals who both win have drawn."""

    def leaves_one_winner(ending: EndGame) -> bool:
        match ending.whose:
            case None:
                return not ending.verdict
            case ex.Operation(name="list", operands=[_]) if ending.verdict == "victory":
                return True
        return players == 2

    endings = [it for it in program.code if isinstance(it, EndGame)]
    return not (program.team or program.is_cooperative) and all(map(leaves_one_winner, endings))


def _scores_add_up_to_nought(program: Program) -> bool:
    """Whether the rules say `always sum(p.SCORE for each p in players) == 0`."""
    score = program.ranking[0].body
    if not (isinstance(score, ex.Read) and score.owner is ex.YOU and score.key is None):
        return False
    for invariant in program.invariants:
        match invariant.condition.body:
            case ex.Operation(
                name="==",
                operands=[
                    ex.Operation(
                        name="sum", operands=[ex.Query(select=ex.Read() as read) as every]
                    ),
                    ex.Const(value=0),
                ],
            ) if every.source is PLAYERS and not every.where:
                if read.variable is score.variable and read.owner is every.each:
                    return True
    return False

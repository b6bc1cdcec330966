"""A guide's `ask`: which of the moves on offer are right, and what is said to each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from backline_rules.diagnostics import Diagnostic
from backline_rules.ir.expressions import Snippet
from backline_rules.ir.program import AnswerLine, Scenario, ScenarioLine
from backline_rules.text import Text

LEARNER = 0


@dataclass(frozen=True)
class Question:
    text: Text
    moves: tuple[str, ...]
    """All that are on offer."""
    right: tuple[str, ...]
    """In the order in which the guide names them."""
    replies: dict[str, Text]
    used: frozenset[tuple[AnswerLine, str]]
    """Each id of the guide's that stands for one of `moves`, with its line."""


def question_of(
    step: ScenarioLine, moves: Sequence[str], worded: Callable[[Snippet], Text]
) -> Question:
    """A move belongs to the first line that fits it."""
    left, right, used = list(moves), [], set()
    replies: dict[str, Text] = {}
    for line in step.answers:
        reply = worded(line.reply) if line.reply else ()
        for pattern in line.moves:
            if fitting := [move for move in left if fnmatchcase(move, pattern)]:
                used.add((line, pattern))
                left = [move for move in left if not fnmatchcase(move, pattern)]
                replies |= dict.fromkeys(fitting, reply)
                right += fitting if line.is_right else []
    return Question(worded(step.values[0]), tuple(moves), tuple(right), replies, frozenset(used))


def flaw_in(scenario: Scenario, ways: Iterable[Sequence[Question]]) -> Diagnostic | None:
    """`ways` holds the questions that are met on each way through the scenario."""
    steps = [step for step in scenario.steps if step.verb == "ask"]
    for step, asked in zip(steps, zip(*ways, strict=True), strict=True):
        used = {pair for question in asked for pair in question.used}
        for line in step.answers:
            for pattern in line.moves:
                if (line, pattern) not in used:
                    is_offered = any(fnmatchcase(it, pattern) for q in asked for it in q.moves)
                    fault = "is answered already, above" if is_offered else "is never on offer here"
                    return Diagnostic.at(line.place, f'"{pattern}" {fault}')
    return None

"""Finds where play forks, and whether others can tell which way it went."""

from collections import Counter
from collections.abc import Hashable

from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.graph import Graph
from backline_rules.ir.types import TEXT
from backline_rules.ir.walk import within


def is_menu(choose: ir.Choose) -> bool:
    return len(choose.branches) > 1 and choose.branches[0].name is not None


def end_of_fork(graph: Graph, at: int) -> int | None:
    """Where the ways that part at `at` meet again, unless one of them stops."""
    code = graph.code
    match code[at]:
        case ir.Jump(unless=ex.Typed(), target=target) | ir.Next(done=target):
            last = target.at - 1
        case ir.Choose(branches=branches) as choose if is_menu(choose):
            last = branches[-1].target.at - 1
        case _:
            return None
    match code[last]:
        case ir.Jump(unless=None, target=onward) if onward.at > last:
            return onward.at
    return last + 1


def enclosing_forks(graph: Graph) -> list[int | None]:
    """For each instruction, the nearest condition, loop or menu that decides whether it runs."""
    inside: list[int | None] = []
    forks: list[tuple[int, int]] = []
    for at, instruction in enumerate(graph.code):
        while forks and forks[-1][1] <= at:
            forks.pop()
        inside.append(forks[-1][0] if forks else None)
        routine = graph.routine_at[at]
        if (end := end_of_fork(graph, at)) is not None:
            forks.append((at, end))
        elif isinstance(instruction, ir.Return) and routine and forks:
            # After a `stop`, all the rest of the routine depends on not having stopped.
            forks[:] = [(forks[-1][0], routine.entry.at + routine.length)]
    return inside


def unannounced_lines(graph: Graph, at: int, menu: ir.Choose) -> list[range]:
    """The lines of a menu that say nothing of their own, if there are several."""
    starts = [*(it.target.at for it in menu.branches), end_of_fork(graph, at) or at]
    lines = list(map(range, starts, starts[1:]))
    said = [_always_said(graph, line) for line in lines]
    counts = Counter(
        words for line in lines for words in {_fixed_words(graph.code[it]) for it in line}
    )
    quiet = [it for it, own in zip(lines, said, strict=True) if all(counts[w] > 1 for w in own)]
    if len(quiet) < 2 or not (routine := graph.routine_at[at]):
        return []
    # What follows the menu can make up for a line that did less, until the next decision.
    end = routine.entry.at + routine.length
    rest = range(starts[-1], end)
    return [*quiet, range(rest.start, next((it for it in rest if is_choice(graph, it)), end))]


def is_choice(graph: Graph, at: int) -> bool:
    return isinstance(graph.code[at], ir.Choose)


def _always_said(graph: Graph, line: range) -> set[Hashable]:
    found: set[Hashable] = set()
    at = line.start
    while at < line.stop and not isinstance(graph.code[at], ir.Return):
        found.add(_fixed_words(graph.code[at]))
        at = end_of_fork(graph, at) or at + 1
    return found - {()}


def _fixed_words(instruction: ir.Instruction) -> Hashable:
    """What a `say` always reads, leaving out whatever is filled in."""
    if not isinstance(instruction, ir.Say) or instruction.only_to:
        return ()
    parts = within(instruction.text, formulas=False)
    return tuple(it.value for it in parts if isinstance(it, ex.Const) and it.type == TEXT)

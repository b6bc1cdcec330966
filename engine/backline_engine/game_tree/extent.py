"""How long a game can be, and how much can be won in it."""

from functools import lru_cache
from typing import NamedTuple

from backline_engine.errors import RuleError
from backline_engine.game_tree.tree import Tree
from backline_rules import limits

_MOST_NODES = 1_000
_MOST_DEPTH = 30
_MOST_DRAWS = 2_000_000_000
"""OpenSpiel adds the actions to these, in 32 bits."""


class Extent(NamedTuple):
    actions: int
    draws: int
    least: float
    most: float


@lru_cache(maxsize=16)
def extent_of(tree: Tree) -> Extent:
    """Exact for a game that is small enough to go through. For others, bounds that hold."""
    least, most = -1.0, 1.0
    if tree.utility.name == "scores":
        least, most = tree.domains.ranges.bounds(tree.game.program.ranking[0].body)
        if least > most:  # The score is a truth.
            least, most = 0, 1
    actions = tree.settings.max_game_length
    draws = min((actions + 1) * limits.STEPS, _MOST_DRAWS) if tree.outcomes.count else 0
    least, most = max(least, -limits.NUMBER), min(most, limits.NUMBER)
    try:
        found = _measured(tree)
    except RuleError:
        found = None
    found = found or Extent(actions, draws, least, most)
    # OpenSpiel wants room between the two, even where every game ends level.
    return found._replace(most=max(found.most, found.least + (found.most == found.least)))


def _measured(tree: Tree) -> Extent | None:
    waiting, ends, count = [(tree.root, 0, 1)], [], 1
    while waiting:
        node, depth, breadth = waiting.pop()
        # If other branches fork as this one has, there are this many nodes at the next depth.
        breadth *= len(node.offered)
        count += len(node.offered)
        if depth > _MOST_DEPTH or count > _MOST_NODES or breadth > 10 * _MOST_NODES:
            return None
        if node.is_terminal:
            returns = node.returns()
            ends.append((node.length, depth - node.length, min(returns), max(returns)))
        waiting += [(node.child(action), depth + 1, breadth) for action in node.offered]
    actions, draws, least, most = zip(*ends, strict=True)
    return Extent(max(actions), max(draws), min(least), max(most))

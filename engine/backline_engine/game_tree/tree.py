"""A game as a tree, in which one seat or chance acts at each node."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from backline_engine.chance import Chance, Namer, rolled_as, shuffled_as
from backline_engine.errors import IllegalMove
from backline_engine.game import Game
from backline_engine.game_tree.numbering import Actions, Domains, Outcomes
from backline_engine.game_tree.ranges import Ranges
from backline_engine.game_tree.utility import Utility
from backline_engine.runtime.layout import CHANCE
from backline_engine.state import Options, State


class Settings(NamedTuple):
    game: Game
    players: int
    options: tuple[tuple[str, Any], ...]
    utility: str
    max_game_length: int
    """In the seats' actions."""


def tree_of(
    game: Game,
    players: int | None,
    options: Options | None,
    utility: str | None,
    max_game_length: int,
) -> Tree:
    """Raises ValueError for a table that cannot be."""
    players = game.player_counts[0] if players is None else players
    settled = tuple(game.manifest.settle(players, {} if options is None else options).items())
    if type(max_game_length) is not int or not 0 < max_game_length <= 100_000_000:
        raise ValueError(f"max_game_length is from 1 to 100,000,000, not {max_game_length!r}")
    utility = Utility(game.program, players, utility).name
    return _shared_tree(Settings(game, players, settled, utility, max_game_length))


class Tree:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.game, self.players = game, players = settings.game, settings.players
        program, options = game.program, dict(settings.options)
        # A deck that nobody sees is hidden information too, since its shuffle is in the history.
        self.hides_something = game.has_secrets or any(it.secret for it in program.variables)
        self.blank = game.before_set_up(players, options, _Dictated(), logged=self.hides_something)
        seats = players + len(self.blank.scripted_seats)
        self.domains = Domains(Ranges(program, players, seats, options), seats)
        self.actions = Actions(program, self.domains)
        self.outcomes = Outcomes(program, self.domains)
        self.utility = Utility(program, players, settings.utility)
        self.root = _carried_out(Node(self, self.blank), ())

    def __reduce__(self) -> tuple[Callable[..., Tree], tuple[Settings]]:
        return _shared_tree, (self.settings,)

    @cached_property
    def blank_items(self) -> dict[str, Any]:
        """The `items` of a view before set-up."""
        return dict(self.blank.view(None)["items"])

    def name(self, action: int, *, of_chance: bool) -> str:
        names = (self.outcomes if of_chance else self.actions).names
        if of_chance and len(names) <= action < self.outcomes.count:
            return f"other number {action - len(names) + 1}"
        if not 0 <= action < len(names):
            raise ValueError(f"there is no action {action}")
        return names[action]

    def node_after(self, history: Iterable[int]) -> Node:
        node = self.root
        for action in history:
            node = node.child(action)
        return node


@lru_cache(maxsize=16)
def _shared_tree(settings: Settings) -> Tree:
    return Tree(settings)


class Draw(NamedTuple):
    """A roll or a shuffle that is under way. Each of its faces or cards is a node."""

    left: Counter[str]
    """Identical faces or cards are one outcome."""
    wanted: int
    is_roll: bool
    drawn: tuple[str, ...] = ()

    def after(self, outcome: str) -> Draw:
        left = self.left if self.is_roll else self.left - Counter([outcome])
        return Draw(left, self.wanted, self.is_roll, (*self.drawn, outcome)).without_certainties()

    def without_certainties(self) -> Draw:
        if len(self.left) > 1:
            return self
        return self._replace(drawn=(*self.drawn, *[*self.left] * (self.wanted - len(self.drawn))))


class Node:
    """It never changes, so a copy of a position is the same object."""

    def __init__(self, tree: Tree, state: State, earlier: Node | None = None) -> None:
        self.tree = tree
        self.state = state
        """The last position that was reached. At a chance node, it is that before `move`."""
        self.earlier = earlier
        """The node at which the position before that one was reached."""
        self.reached: Node | None = None
        """The node at which `state` was reached, unless it is this one."""
        self.move: str | None = None
        """The move that led here. At a chance node it is still being carried out."""
        self.spelt: tuple[int, ...] = ()
        """The actions so far of a move that takes several."""
        self.draw: Draw | None = None
        self.draws: tuple[tuple[str, ...], ...] = ()
        """The outcomes of the rolls and shuffles that `move` has met before `draw`."""
        self.length = 0
        self.actions: tuple[Any, ...] = ()
        """Empty, or the last action and those before it."""
        self.memories: dict[int | None, Any] = {}
        """What recall.py has worked out."""

    def __deepcopy__(self, memo: object) -> Node:
        return self

    def __reduce__(self) -> tuple[Callable[..., Node], tuple[Tree, list[int]]]:
        return Tree.node_after, (self.tree, self.history())

    def history(self) -> list[int]:
        history, link = [], self.actions
        while link:
            action, link = link
            history.append(action)
        return history[::-1]

    @cached_property
    def seat(self) -> int | None:
        """None at a chance node, and at the end. Sealed answers are given in seat order."""
        return None if self.draw or self.is_terminal else self.state.deciding[0]

    @cached_property
    def is_terminal(self) -> bool:
        return not self.draw and (
            self.state.over or self.length >= self.tree.settings.max_game_length
        )

    def returns(self) -> list[float]:
        return self.tree.utility.of(self.state) if self.is_terminal else [0.0] * self.tree.players

    @cached_property
    def offered(self) -> dict[int, str | None]:
        """The legal actions in order, each with the move or outcome that it completes, if any."""
        if self.draw:
            return {**self.tree.outcomes.numbered(list(self.draw.left))}
        if self.is_terminal:
            return {}
        found: dict[int, str | None] = {}
        done = len(self.spelt)
        for spelling, move in (self.reached or self).spellings.items():
            if spelling[:done] == self.spelt:
                found[spelling[done]] = None if spelling[done] in found else move
        return dict(sorted(found.items()))

    @cached_property
    def spellings(self) -> dict[tuple[int, ...], str]:
        moves = self.state._moves_of(self.seat)
        return {self.tree.actions.spelling(*it): it[0] for it in moves.items()}

    def record(self) -> dict[str, Any]:
        """Of the moves that have been carried out."""
        if self.state is self.tree.blank:
            raise ValueError("a game has no record until the chance of its set-up is drawn")
        return self.state.record()

    def chances(self) -> list[tuple[int, float]]:
        if not self.draw:
            raise ValueError("this is not a chance node")
        left, total = self.draw.left, self.draw.left.total()
        return [(action, left[str(it)] / total) for action, it in self.offered.items()]

    def name(self, action: int, *, of_chance: bool) -> str:
        """The id of the move or outcome that `action` makes here, or else the action's own name."""
        name = self.tree.name(action, of_chance=of_chance)
        if of_chance == bool(self.draw) and action in self.offered:
            return self.offered[action] or f"{name} ..."
        return name

    def child(self, action: int) -> Node:
        """Raises IllegalMove for an action that is not on offer."""
        if action not in self.offered:
            raise IllegalMove(
                "the game is over" if self.is_terminal else f"action {action} is not on offer"
            )
        child, completed = Node(self.tree, self.state, self.earlier), self.offered[action]
        child.reached, child.actions = self.reached or self, (action, self.actions)
        child.length = self.length + (not self.draw)
        if completed is None:
            child.spelt = (*self.spelt, action)
            return child
        if not self.draw:
            child.move = completed
            return _carried_out(child, ())
        child.move, draw = self.move, self.draw.after(completed)
        if len(draw.drawn) == draw.wanted:
            return _carried_out(child, (*self.draws, draw.drawn))
        child.draw, child.draws = draw, self.draws
        return child


def _carried_out(node: Node, draws: tuple[tuple[str, ...], ...]) -> Node:
    """Finishes a new node: runs its move, or set-up, from the start, as far as `draws` reach."""
    state = node.state.clone()
    state.slots[CHANCE] = _Dictated(draws)
    try:
        if node.move is None:
            node.tree.game.begin(state)
        else:
            state.play(node.move, state.deciding[0])
    except _DrawIsDue as due:
        node.draw, node.draws = due.args[0], draws
        return node
    node.earlier = None if node.move is None else node.reached
    node.state, node.reached = state, None
    return node


class _DrawIsDue(Exception):
    pass


class _Dictated:
    """Chance that is told its outcomes, and stops the move when it needs another."""

    def __init__(self, draws: Sequence[tuple[str, ...]] = ()) -> None:
        self._draws = draws

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        return rolled_as(self._next(Draw(Counter(map(name, faces)), times, True)), faces, name)

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        order = self._next(Draw(Counter(map(name, cards)), len(cards), False))
        return shuffled_as(order, cards, name)

    def fork(self) -> Chance:
        return _Dictated(self._draws)

    def _next(self, draw: Draw) -> tuple[str, ...]:
        if len(certain := draw.without_certainties().drawn) == draw.wanted:
            return certain
        if not self._draws:
            raise _DrawIsDue(draw)
        outcomes, self._draws = self._draws[0], self._draws[1:]
        return outcomes

"""Lists what a `choose` allows, before look-ahead drops what could not be completed."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from backline_engine.closures.expressions.compiler import ExpressionCompiler
from backline_engine.knowledge import masks
from backline_engine.knowledge.copies import Likeness
from backline_engine.knowledge.hiding import Hider
from backline_engine.knowledge.liveness import Liveness
from backline_engine.knowledge.menu_secrets import may_read_unseen, shown_on_arrival
from backline_engine.runtime.faults import Fault, out_of_fuel, spend
from backline_engine.runtime.layout import FUEL, YOU, Slots, Value
from backline_engine.runtime.naming import items_in, namer
from backline_rules import limits
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.instructions import NO_PICK
from backline_rules.ir.types import PLAYER, ListOf, Type
from backline_rules.ir.walk import entry_type

BoundMove = tuple["MenuLine", tuple[Any, ...]]
"""A line of a menu, and the values of its bindings."""
BoundMoves = dict[str, BoundMove]
"""By move id. These are kept and shared, so they are never changed."""

_NO_OPTIONS: BoundMoves = {}


class MenuLine:
    def __init__(
        self,
        line: ir.Branch,
        evaluator: ExpressionCompiler,
        liveness: Liveness,
        hider: Hider,
        likeness: Callable[[Type], Likeness | None],
        risk: int,
        choice: int,
        number: int,
    ) -> None:
        self.choice, self.number = choice, number
        """The position of its `choose`, and its own among that one's lines."""
        self.name, self.is_last_resort = line.name, line.is_last_resort
        self.is_automatic = line.is_automatic
        self.target, self.risk = line.target.at, risk
        self.slots = [evaluator.layout.slot(local) for local, _ in line.bindings]
        self.types: list[Type] = [local.type for local, _ in line.bindings]
        self.sources = [evaluator.compile(values) for _, values in line.bindings]
        self._likenesses = [likeness(entry_type(type_)) for type_ in self.types]
        self._liveness = liveness
        self.offered = [self._merged(at, it) for at, it in enumerate(self.sources)]
        """The sources, with the first of each set of like copies standing for them all."""
        self.binds_plainly = len(self.slots) == 1 and not (line.amounts and any(self._likenesses))
        self.namers = [namer(entry_type(type_)) for type_ in self.types]
        self.amounts = evaluator.compile(line.amounts) if line.amounts else None
        self.is_secret = [liveness.may_be_secret(values) for _, values in line.bindings]
        """For each binding, whether its values may be cards of a secret zone."""
        self._line, self._evaluator = line, evaluator
        self._prefix = f"{self.name}:" if self.name else ""
        self.options: Callable[[Slots], BoundMoves] = self._lister()
        self.bind: Callable[[Slots, Sequence[Any]], None] = self._binder()
        self._hider = hider
        self._private = [at for at, it in enumerate(line.bindings) if it[0] in hider.privacy.locals]
        self.take = self._bind_in_private if self._private else self.bind
        """Like `bind`, for a move that is really made."""

    @cached_property
    def label(self) -> Value:
        with self._evaluator.layout.compiling:
            return self._evaluator.compile(self._line.label)

    def touches(self, values: Sequence[Any]) -> tuple[str, ...]:
        """The items that a move names, each as `kind.id`."""
        pairs = zip(values, self.types, strict=True)
        return tuple(item for value, type_ in pairs for item in items_in(value, type_))

    def seats(self, values: Sequence[Any]) -> tuple[int, ...]:
        """The seats that a move names."""
        named = (it for it, of in zip(values, self.types, strict=True) if entry_type(of) == PLAYER)
        return tuple(seat for it in named for seat in (it if self.amounts else [it]))

    def _merged(self, at: int, values: Value) -> Value:
        if not (likeness := self._likenesses[at]):
            return values

        def merged(s: Slots) -> Any:
            names = self._liveness.holding(s, entry_type(self.types[at]))
            names += (self.slots[it] for it in range(at) if self.types[it] is self.types[at])
            return tuple(likeness.firsts(s, values(s), names))

        return merged

    def _binder(self) -> Callable[[Slots, Sequence[Any]], None]:
        slots = self.slots

        def bind_one(s: Slots, values: Sequence[Any]) -> None:
            s[slots[0]] = values[0]

        def bind_each(s: Slots, values: Sequence[Any]) -> None:
            for at, value in enumerate(values):
                if self.amounts:
                    value = self._like_copies(s, value)
                s[slots[at]] = self._very_cards(s, at, value) if self.is_secret[at] else value

        return bind_one if self.is_secret == [False] and self.binds_plainly else bind_each

    def _like_copies(self, s: Slots, firsts: tuple[int, ...]) -> tuple[int, ...]:
        """A pick names the first of some like copies as often as it takes one of them."""
        if not self._likenesses[0]:
            return firsts
        wanted, picked = Counter(firsts), []
        for copy, first in sorted(zip(self.sources[0](s), self.offered[0](s), strict=True)):
            wanted[first] -= 1
            picked += [copy] * (wanted[first] >= 0)
        return tuple(picked)

    def _bind_in_private(self, s: Slots, values: Sequence[Any]) -> None:
        """To everyone else, each value could have been any other that was on offer."""
        fuel, seat, line = s[FUEL], s[YOU], self._line
        offered = [option[1] for option in self.options(s).values()]
        self.bind(s, values)
        is_public = self._hider.privacy.is_public(
            line.where, *(it for _, it in line.bindings), but=[it for it, _ in line.bindings]
        )
        for at in self._private:
            chosen = s[self.slots[at]] if self.amounts else (s[self.slots[at]],)
            if masks.mask_of(chosen):
                cards = masks.cards_in(self.sources[at](s))
                masks.mix(s, cards, (seat,), self._evaluator.layout.seats)
                continue
            if not is_public:
                among = self._hider.candidates(line.bindings[at][0])(s) * len(chosen)
            else:
                among = self.sources[at](s) if self.amounts else {it[at] for it in offered}
            hidden = self._hider.guessed(s, chosen, among, 1 << seat)
            s[self.slots[at]] = hidden if self.amounts else hidden[0]
        s[FUEL] = fuel

    def _very_cards(self, s: Slots, binding: int, value: Any) -> Any:
        """An option names only a sort of card. The rules must get the card itself."""
        cards = self.sources[binding](s)
        if not self.amounts:
            return self._hider.detached(s, [cards[masks.position_of(s, value, cards)]])[0]
        rest = list(cards)
        picked = [rest.pop(masks.position_of(s, card, rest)) for card in value]
        return tuple(self._hider.detached(s, picked))

    def _lister(self) -> Callable[[Slots], BoundMoves]:
        line, evaluator = self._line, self._evaluator
        if self.amounts:
            return self._selection_lister(self.amounts)
        if not line.bindings:
            only: BoundMoves = {self.name or "": (self, ())}
            if line.where is None:
                return lambda s: only
            holds = evaluator.test(line.where)
            return lambda s: only if holds(s) else _NO_OPTIONS
        each, values = line.bindings[-1]
        if line.where:
            values = ex.Query(ListOf(each.type), each, values, line.where)
        allowed = self._merged(len(self.slots) - 1, evaluator.compile(values))
        cost = evaluator.cost(values)
        known: dict[Any, tuple[str, BoundMove]] = {}
        remember = evaluator.memory.table(known)

        def last_binding(s: Slots, bound: tuple[int, ...] = ()) -> BoundMoves:
            if not (values := allowed(s)):
                return _NO_OPTIONS
            s[FUEL] = left = s[FUEL] - cost - len(values)
            if left < 0:
                out_of_fuel()
            keys = [(*bound, value) for value in values] if bound else values
            try:
                return dict(map(known.__getitem__, keys))
            except KeyError:
                moves = [self.move_of((*bound, int(value))) for value in values]
                for key, move in zip(keys, moves, strict=True):
                    if key not in known:
                        remember(key, move, 2)
                return dict(moves)

        if len(line.bindings) == 1:
            return last_binding
        return lambda s: self._combinations(s, (), last_binding)

    def move_of(self, values: tuple[Any, ...]) -> tuple[str, BoundMove]:
        if self.amounts:
            return "+".join(map(self.namers[0], values[0])) or NO_PICK, (self, values)
        if not values:
            return self.name or "", (self, values)
        # Identical cards have one id, and so make one move.
        names = [name(value) for name, value in zip(self.namers, values, strict=True)]
        return self._prefix + ":".join(names), (self, values)

    def _combinations(
        self, s: Slots, bound: tuple[int, ...], last: Callable[[Slots, tuple[int, ...]], BoundMoves]
    ) -> BoundMoves:
        at, options = len(bound), {}
        if at + 1 == len(self.slots):
            return last(s, bound)
        values = dict.fromkeys(self.offered[at](s))
        spend(s, 1 + len(values))
        for s[self.slots[at]] in values:
            options.update(self._combinations(s, (*bound, int(s[self.slots[at]])), last))
            check_count(options)
        return options

    def _selection_lister(self, amounts_of: Value) -> Callable[[Slots], BoundMoves]:
        line, evaluator, slot, source = self._line, self._evaluator, self.slots[0], self.offered[0]
        where = evaluator.test(line.where) if line.where else None
        cost = 1 + evaluator.cost(line.where) if line.where else 0
        known: dict[Any, tuple[BoundMoves, int]] = {}
        moves: dict[Any, tuple[str, BoundMove]] = {}
        remember, remember_move = evaluator.memory.table(known), evaluator.memory.table(moves)

        def every_selection(s: Slots, cards: tuple[int, ...], amounts: Sequence[int]) -> BoundMoves:
            options: BoundMoves = {}
            spend(s, (len(cards) + len(amounts)) >> 2)
            for amount in sorted({n for n in amounts if 0 <= n <= len(cards)}, reverse=True):
                for selection in _selections(sorted(cards), amount):
                    spend(s, 2 + amount)
                    if (move := moves.get(selection)) is None:
                        move = self.move_of((selection,))
                        remember_move(selection, move, 1 + (amount >> 2))
                    options[move[0]] = move[1]
                    if not where:
                        check_count(options)
            return options

        def run(s: Slots) -> BoundMoves:
            cards, amounts = source(s), amounts_of(s)
            if found := known.get((cards, amounts)):
                spend(s, found[1])
                options = found[0]
            else:
                cards, before = tuple(map(int, cards)), s[FUEL]
                options = every_selection(s, cards, amounts)
                weight = 1 + ((len(options) + len(cards) + len(amounts)) >> 3)
                remember((cards, amounts), (options, before - s[FUEL]), weight)
            if where is None:
                return options
            spend(s, cost * len(options))
            allowed = {
                it: option
                for it, option in options.items()
                for s[slot] in [self._like_copies(s, option[1][0])]
                if where(s)
            }
            check_count(allowed)
            return allowed

        return run


class Menu:
    def __init__(
        self,
        choose: ir.Choose,
        evaluator: ExpressionCompiler,
        liveness: Liveness,
        hider: Hider,
        likeness: Callable[[Type], Likeness | None],
        risks: Sequence[int],
        at: int,
    ) -> None:
        self.place = choose.place
        self.branches = [
            MenuLine(it, evaluator, liveness, hider, likeness, risks[it.target.at], at, number)
            for number, it in enumerate(choose.branches)
        ]
        self.is_foreseeable = not any(may_read_unseen(it, liveness) for it in choose.branches)
        """Whether its moves depend on nothing that is hidden from its player."""
        self._choose, self._evaluator = choose, evaluator
        self._shown = [*map(evaluator.compile, shown_on_arrival(choose, liveness, hider.privacy))]
        self._liveness, self._hider = liveness, hider
        self.on_arrival = self._show_cards if self._shown or hider.derived else None

    @cached_property
    def prompt(self) -> Value:
        with self._evaluator.layout.compiling:
            return self._evaluator.compile(self._choose.prompt)

    def _show_cards(self, s: Slots) -> None:
        if self._hider.derived:
            self._hider.hide_held(s, self._liveness.needed(s))
        for cards in self._shown:
            masks.show(s, masks.cards_in(cards(s)), s[YOU])


def check_count(options: BoundMoves) -> None:
    if len(options) > limits.MOVES:
        raise Fault(f"this choice has more than {limits.MOVES:,} moves; ask in smaller steps")


def _selections(cards: list[int], amount: int, start: int = 0) -> Iterator[tuple[int, ...]]:
    """Each different way to take `amount` of the sorted `cards`, from `start` on."""
    if amount == 0:
        yield ()
    while amount and len(cards) - start >= amount:
        following = bisect_right(cards, cards[start], start)
        for count in range(min(following - start, amount), 0, -1):
            for rest in _selections(cards, amount - count, following):
                yield (*cards[start : start + count], *rest)
        start = following

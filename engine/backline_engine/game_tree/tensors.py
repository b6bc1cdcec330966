"""What a seat sees at a node, as numbers. All of it comes from the seat's view and decision."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backline_engine.game_tree.tree import Node, Tree
from backline_engine.knowledge import masks
from backline_engine.runtime.layout import PC
from backline_engine.view import View
from backline_rules.ir import expressions as ex
from backline_rules.ir.instructions import Choose
from backline_rules.ir.types import NUMBER, PLAYER, TEXT, TRUTH, Kind, Type
from backline_rules.ir.walk import entry_type, flattened, named_in, within

Tensor = NDArray[np.float32]
Parts = dict[str, Tensor]
Writer = Callable[[Parts, View], None]

_MOST_OF_A_PART = 100_000
_MOST_IN_ALL = 5_000_000
_PILE_DEPTH = 8
"""How many places of a pile are shown, from the top, unless it says how many it holds."""


class Tensors:
    def __init__(self, tree: Tree) -> None:
        self._tree, program, players = tree, tree.game.program, tree.players
        self._seats = tree.domains.seats
        self.shapes: dict[str, tuple[int, ...]] = {
            "seat": (players,),
            "deciding": (players,),
            "winners": (players,),
            "turn": (1,),
        }
        self._writers = list(map(self._add_variable, program.variables))
        self._questions: dict[int, tuple[int, list[ex.Snippet]]] = {}
        self._add_decisions({at: it for at, it in enumerate(program.code) if type(it) is Choose})
        self.size = sum(map(prod, self.shapes.values()))
        if self.size > _MOST_IN_ALL:
            raise ValueError(
                f"an observation of {tree.game.name} would hold {self.size:,} numbers,"
                f" and the most is {_MOST_IN_ALL:,}"
            )

    def parts(self, tensor: Tensor) -> Parts:
        """By name. They share the tensor's memory."""
        parts, start = {}, 0
        for name, shape in self.shapes.items():
            parts[name] = tensor[start : (start := start + prod(shape))].reshape(shape)
        return parts

    def write(self, parts: Parts, node: Node, seat: int | None) -> None:
        """The parts must be all 0."""
        state = node.state
        view = state.view_for(seat)
        parts["deciding"][state.deciding] = 1
        parts["winners"][list(view.winners)] = 1
        parts["turn"][0] = view.turn
        for write in self._writers:
            write(parts, view)
        if seat is not None:
            parts["seat"][seat] = 1
            if seat in state.deciding:
                self._write_decision(parts, node, seat)

    def _add_variable(self, variable: ex.Variable) -> Writer:
        layout, owner = self._tree.game.machine.layout, variable.owner
        name = f"{'seats' if owner == 'player' else owner}.{variable.name}"
        if isinstance(owner, Kind):
            name = f"items.{name}"
        keys = variable.key_pair or ([] if variable.keys is None else [variable.keys])
        shape = tuple(len(it.ids if isinstance(it, Kind) else it) for it in keys)
        if owner != "table":
            shape = (self._seats if owner == "player" else layout.owners(variable), *shape)
        if variable.zone:
            return self._add_zone(variable, name, shape)
        count, type_ = prod(shape), variable.type
        write_one = self._add_values(name, shape, type_)
        has_flag = variable.secret and type_ in (NUMBER, TRUTH)
        if has_flag:
            self.shapes[f"{name}.unseen"] = shape or (1,)

        def write(parts: Parts, view: View) -> None:
            held: Any = view.held(variable)
            held = held[:count]
            if variable.secret:
                held = [masks.value_of(card) for (card,) in held]
            write_one(parts, held)
            if has_flag:
                parts[f"{name}.unseen"].flat[:] = [it is None for it in held]

        return write

    def _add_values(
        self, name: str, shape: tuple[int, ...], type_: Type
    ) -> Callable[[Parts, Sequence[Any]], None]:
        """An item or player is a row with one 1. Where that is too large, it is counted from 1."""
        width = self._width(type_)
        is_one_hot = type_ not in (NUMBER, TRUTH) and prod(shape) * width <= _MOST_OF_A_PART
        first = int(type_ not in (NUMBER, TRUTH))
        self.shapes[name] = (*shape, width) if is_one_hot else shape or (1,)

        def write(parts: Parts, values: Sequence[Any]) -> None:
            flat = parts[name].reshape(-1)
            if is_one_hot:
                flat[[at * width + it for at, it in enumerate(values) if it is not None]] = 1
            else:
                flat[:] = [0 if it is None else it + first for it in values]

        return write

    def _add_zone(self, variable: ex.Variable, name: str, shape: tuple[int, ...]) -> Writer:
        count, type_ = prod(shape), entry_type(variable.type)
        values, are_all = (
            (range(2), True) if type_ == TRUTH else self._tree.domains.values(type_, variable)
        )
        # The last column counts the numbers that have none of their own.
        width = len(values) + (not are_all)
        is_counted = 0 < count * width <= _MOST_OF_A_PART
        if is_counted:
            self.shapes[name] = (*shape, width)
        self.shapes[f"{name}.size"] = shape or (1,)
        depth, write_order = variable.capacity or _PILE_DEPTH, None
        if variable.zone == "pile" or not is_counted:
            write_order = self._add_values(f"{name}.order", (*shape, depth), type_)
        blanks = (None,) * depth

        def write(parts: Parts, view: View) -> None:
            zones: Any = view.held(variable)
            zones = zones[:count]
            parts[f"{name}.size"].flat[:] = list(map(len, zones))
            if is_counted:
                places = [
                    at * width + (card - values.start if int(card) in values else width - 1)
                    for at, cards in enumerate(zones)
                    for card in cards
                    if card is not None
                ]
                np.add.at(parts[name].reshape(-1), places, 1)
            if write_order:
                write_order(parts, [it for cards in zones for it in (*cards, *blanks)[:depth]])

        return write

    def _add_decisions(self, choices: dict[int, Choose]) -> None:
        """Choices that read the same are one question, as a player could not tell them apart."""
        wordings: dict[Any, int] = {}
        most_numbers = 0
        for at, choose in choices.items():
            words = tuple(
                it.value
                for it in within(choose.prompt, formulas=False)
                if isinstance(it, ex.Const) and it.type == TEXT
            )
            named = [
                ex.Snippet((), it, choose.place)
                for it in named_in(choose.prompt)
                if it.type == NUMBER or self._width(entry_type(it.type))
            ]
            self._questions[at] = wordings.setdefault(words, len(wordings)), named
            most_numbers = max(most_numbers, sum(it.type == NUMBER for it in named))
            for type_ in (entry_type(it.type) for it in named if it.type != NUMBER):
                self.shapes[f"question.{type_}"] = (self._width(type_),)
        if choices:
            self.shapes["question"] = (len(wordings),)
        if most_numbers:
            self.shapes["question.number"] = (most_numbers,)
        # A game of one choice has nothing to carry over from one decision to the next.
        for choose in choices.values() if len(choices) > 1 else ():
            for local, _ in (it for line in choose.branches for it in line.bindings):
                type_ = entry_type(local.type)
                self.shapes[f"last_move.{type_}"] = (self._width(type_) or 1,)
        if self._tree.actions.parts:
            self.shapes["move_so_far"] = (len(self._tree.actions.parts),)

    def _write_decision(self, parts: Parts, node: Node, seat: int) -> None:
        slots, machine = node.state._decision_of(seat).slots[:], node.state.machine
        question, named = self._questions[slots[PC]]
        parts["question"][question] = 1
        found: dict[Type, list[Any]] = defaultdict(list)
        for snippet in named:
            found[entry_type(snippet.type)] += flattened(machine.evaluate(slots, snippet, seat))
        for type_, values in found.items():
            if type_ == NUMBER:
                parts["question.number"][: len(values)] = [it or 0 for it in values]
            else:
                self._count(parts[f"question.{type_}"], values)
        if node.state.deciding[0] != seat:
            return  # How far another seat has got with its sealed answer is a secret.
        reached = node.reached or node
        if reached.earlier and reached.earlier.seat == seat and len(self._questions) > 1:
            line, bound = reached.earlier.state._moves_of(seat)[str(reached.move)]
            for type_, value in zip(map(entry_type, line.types), bound, strict=True):
                if type_ == NUMBER:
                    parts["last_move.number"][0] += sum(flattened(value))
                else:
                    self._count(parts[f"last_move.{type_}"], flattened(value))
        if node.spelt:
            self._count(parts["move_so_far"], [self._tree.actions.parts[it] for it in node.spelt])

    def _width(self, type_: Type) -> int:
        return len(type_.ids) if isinstance(type_, Kind) else self._seats * (type_ == PLAYER)

    @staticmethod
    def _count(part: Tensor, places: Sequence[int | None]) -> None:
        np.add.at(part, [int(it) for it in places if it is not None], 1)


tensors_of = lru_cache(maxsize=16)(Tensors)

"""Plays a game on the closures and in the sandbox, in step, and finds where the two differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from backline_engine.chance import Chance, Namer, rolled_as, shuffled_as
from backline_engine.closures.machine import Machine
from backline_engine.errors import RuleError
from backline_engine.knowledge import masks
from backline_engine.knowledge.liveness import exchanged
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import Slots
from backline_engine.state import State
from backline_engine.wasm import abi

if TYPE_CHECKING:
    from backline_engine.wasm.sandbox import Sandbox

_T = TypeVar("_T")
_DICTATED_AT = (abi.STEPS_AT + abi.SCRATCH_AT) // 2


class Disagreement(Exception):
    pass


class HandedOver(Exception):
    """The sandbox met something that it leaves to the closures, so there is no more to compare."""


class _Dictating:
    """Keeps each outcome for the sandbox. Identical cards fall as they would from a record."""

    def __init__(self, fair: Chance) -> None:
        self._fair = fair
        self.words: list[int] = []

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        ids = [*map(name, self._fair.roll(faces, times, name))]
        return self._kept(rolled_as(ids, faces, name))

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        return self._kept(shuffled_as([*map(name, self._fair.shuffle(cards, name))], cards, name))

    def fork(self) -> Chance:
        return self._fair.fork()

    def _kept(self, outcome: list[int]) -> list[int]:
        self.words += abi.CHANCE_STEP, len(outcome), *map(int, outcome)
        return outcome


class InStep:
    """Its methods raise RuleError if both engines find the rules at fault."""

    def __init__(self, blank: State, sandbox: Sandbox) -> None:
        """`blank` is a table before its set-up."""
        self.state, self._sandbox = blank.clone(), sandbox
        self._chance = self.state.slots[at.CHANCE] = _Dictating(self.state.slots[at.CHANCE])
        sandbox.place(self.state.slots)
        self._both(lambda: self.state.game.begin(self.state), "begin_game")
        self._compare()

    def moves(self) -> list[str]:
        """For the seat to act."""
        moves, end = self._both(self.state.moves, "list_as_steps")
        listed = self._sandbox.steps.moves(self._sandbox.read(abi.STEPS_AT, end))
        self._offered = dict(listed)
        _require_same("the moves", moves, list(self._offered))
        return moves

    def play(self, move: str) -> None:
        """One of those that `moves` has just given."""
        line, values = self._offered[move]
        self._sandbox.write(
            abi.STEPS_AT, self._sandbox.steps.of_move(line.choice, line.number, values)
        )
        self._both(lambda: self.state.play(move), "play_step", abi.STEPS_AT)
        self._compare()

    def judge(self) -> None:
        state, seats = self.state, range(self.state.players)

        def figures() -> list[int]:
            shares = [round(it * abi.WIN) for it in state.returns] if state.over else []
            return [*state.scores, *map(state.worth, seats), *state.sides, *shares]

        expected, _ = self._both(figures, "judge", abi.STEPS_AT)
        found = self._sandbox.read(abi.STEPS_AT, abi.STEPS_AT + 4 * len(expected))
        _require_same("the scores, worths, sides and returns", expected, found)

    def start_afresh(self) -> None:
        """Gives the sandbox the position as a bot would."""
        self._sandbox.place(self.state.slots)
        self._compare()

    def _both(self, work: Callable[[], _T], entry: str, *arguments: int) -> tuple[_T, Any]:
        sandbox, effort, error = self._sandbox, self.state.effort, None
        self._chance.words.clear()
        try:
            expected = work()
        except RuleError as broken:
            error = broken
        sandbox.write(_DICTATED_AT, [*self._chance.words, 0])
        sandbox.set_registers(dictated=_DICTATED_AT)
        before = sandbox.call("effort_so_far")
        found, fault = sandbox.call(entry, *arguments), sandbox.register("fault")
        if error and fault:
            raise error
        if error:
            raise Disagreement(f"only the closures find a fault: {error}")
        if fault == abi.BEYOND:
            raise HandedOver
        if fault:
            raise Disagreement(f"only the compiled rules find a fault, in {entry}")
        self.steps = self.state.effort - effort, sandbox.call("effort_so_far") - before
        """What that took on the closures, and in the sandbox."""
        return expected, found

    def _compare(self) -> None:
        machine = self.state.game.machine
        s = self.state.slots
        # While several decide at once, some names count as needed that hold only leftovers.
        names = [] if s[at.ANSWERS] else sorted(set(machine.compiled.liveness.needed(s)))
        both = (_facts(machine, it, names) for it in (s, self._sandbox.slots()))
        for (name, expected), (_, found) in zip(*both, strict=False):
            _require_same(name, expected, found)


def _require_same(what: str, expected: Any, found: Any) -> None:
    if expected != found:
        told = f"{expected!r:.300} on the closures, and {found!r:.300} when compiled"
        raise Disagreement(f"they differ in {what}: {told}")


def _facts(machine: Machine, s: Slots, names: Sequence[int]) -> Iterator[tuple[str, Any]]:
    """All of a position that can matter, in a form that leaves out how it is kept."""
    layout, numbers = machine.layout, dict[Any, int]()
    seats = (None, *range(len(s[at.SEAT_NAMES])))

    def described(card: masks.Hidden) -> Any:
        """Its value, who knows it, and which other cards it is, or could be."""
        bit, value = 1 << card.serial, int(card)
        shown = [seat for seat in seats if masks.shown_to(s, seat) & bit]
        if s[at.KNOWN_TO_ALL] & bit:
            return (value, shown) if shown else value
        pool = next(
            (numbers.setdefault(("pool", it), len(numbers)) for it in s[at.POOLS] if it & bit), None
        )
        guess = next(((it.among, it.repeats) for it in s[at.GUESSES] if it.serials & bit), None)
        known = [seat for seat in seats if masks.known_to(s, seat) & bit]
        return value, numbers.setdefault(bit, len(numbers)), known, shown, pool, guess

    yield "where play is", (s[at.PC], s[at.YOU], s[at.TURN], s[at.TURN_SEAT])
    yield "what the move brought to light", s[at.EXPOSED]
    yield "how the game ended", s[at.ENDING]
    yield "the sealed answers", [it and (it.moves, it.is_complete) for it in s[at.ANSWERS]]
    for variable in layout.variables:
        held = tuple(s[(slots := layout.all_slots(variable)).start : slots.stop])
        yield variable.name, exchanged(held, described) if variable.secret else held
    yield "the names in use", exchanged(tuple(s[slot] for slot in names), described)

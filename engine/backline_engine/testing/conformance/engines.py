"""Plays a game on the closures and in the sandbox, in step, and finds where the two differ."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from backline_engine.chance import Chance, Namer, rolled_as, shuffled_as
from backline_engine.closures.machine import Machine
from backline_engine.closures.menus import BoundMove
from backline_engine.errors import RuleError
from backline_engine.knowledge import masks
from backline_engine.knowledge.liveness import exchanged
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import Slots
from backline_engine.state import State
from backline_engine.wasm import abi
from backline_engine.wasm.errors import TooLarge, Trapped

_T = TypeVar("_T")
_DICTATED_AT = (abi.STEPS_AT + abi.SCRATCH_AT) // 2


class Disagreement(Exception):
    pass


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
    """Its methods raise Disagreement, or RuleError if both engines find the rules at fault.

    Where the game cannot be compiled, the closures play alone.
    """

    def __init__(self, state: State) -> None:
        self.state, self._sandbox = state.clone(), state.game.backend.sandbox()
        self._chance = self.state.slots[at.CHANCE] = _Dictating(self.state.slots[at.CHANCE])
        self.handed_over = 0
        """How often the sandbox met something that it leaves to the closures."""
        self.steps = 0, 0
        """What the last piece of work took on the closures, and in the sandbox."""
        self._offered: dict[str, BoundMove] = {}
        self.start_afresh()

    def start_afresh(self) -> None:
        """Gives the sandbox the position as a bot would."""
        try:
            if self._sandbox:
                self._sandbox.place(self.state.slots)
        except TooLarge:
            self._sandbox = None

    def begin(self) -> None:
        """For a table before its set-up."""
        self._both(lambda: self.state.game.begin(self.state), "begin_game")

    def moves(self, seat: int | None = None) -> list[str]:
        self._let_act(seat)
        moves, end = self._both(lambda: self.state.moves(seat), "list_as_steps")
        self._let_act(None)
        self._offered = {}
        if self._sandbox and end is not None:
            listed = [*self._sandbox.steps.moves(self._sandbox.read(abi.STEPS_AT, end))]
            _require_same("the moves", moves, [move for move, _ in listed])
            self._offered = dict(listed)
        return moves

    def play(self, move: str, seat: int | None = None) -> None:
        """One of those that `moves` has just given."""
        if not (self._sandbox and self._offered):
            self.state.play(move, seat)
            self.start_afresh()
            return
        line, values = self._offered[move]
        step = self._sandbox.steps.of_move(line.choice, line.number, values)
        self._sandbox.write(abi.STEPS_AT, step)
        self._let_act(seat)
        self._both(lambda: self.state.play(move, seat), "play_step", abi.STEPS_AT)
        if seat is not None:
            self._let_act(None)

    def compare_positions(self) -> None:
        if not self._sandbox:
            return
        machine, s = self.state.game.machine, self.state.slots
        # While several decide at once, some names count as needed that hold only leftovers.
        names = [] if s[at.ANSWERS] else sorted(set(machine.compiled.liveness.needed(s)))
        try:
            both = (_facts(machine, it, names) for it in (s, self._sandbox.slots()))
        except TooLarge:
            return
        except Trapped as trap:
            raise Disagreement(f"the compiled position cannot be read: {trap}") from trap
        for (name, expected), (_, found) in zip(*both, strict=True):
            _require_same(name, expected, found)

    def compare_results(self) -> None:
        state, seats = self.state, range(self.state.players)

        def figures() -> list[int]:
            shares = [round(it * abi.WIN) for it in state.returns] if state.over else []
            return [*state.scores, *map(state.worth, seats), *state.sides, *shares]

        expected, end = self._both(figures, "judge", abi.STEPS_AT)
        if self._sandbox and end is not None:
            found = self._sandbox.read(abi.STEPS_AT, end)
            _require_same("the scores, worths, sides and returns", expected, found)

    def _let_act(self, seat: int | None) -> None:
        """While several decide at once, the kernel answers for `you`."""
        if self._sandbox and self.state.slots[at.ANSWERS]:
            you = self.state.slots[at.YOU] if seat is None else seat
            self._sandbox.write(abi.in_state("you"), [you])

    def _both(self, work: Callable[[], _T], entry: str, *arguments: int) -> tuple[_T, Any]:
        """What each gives. The sandbox gives None for what it has left to the closures."""
        sandbox, effort, error = self._sandbox, self.state.effort, None
        self._chance.words.clear()
        self.steps = 0, 0
        if not sandbox:
            return work(), None
        try:
            expected = work()
        except RuleError as broken:
            error = broken
        sandbox.write(_DICTATED_AT, [*self._chance.words, 0])
        sandbox.set_registers(dictated=_DICTATED_AT)
        try:
            before = sandbox.call("effort_so_far")
            found, fault = sandbox.call(entry, *arguments), sandbox.register("fault")
        except Trapped as trap:
            self.state.game.backend.discard(trap)
            raise Disagreement(f"the compiled rules were stopped in {entry}") from trap
        if error and fault in (abi.BROKEN, abi.BEYOND):
            raise error
        if error:
            raise Disagreement(f"only the closures find a fault: {error}")
        if fault == abi.BEYOND:
            self.handed_over += 1
            self.start_afresh()
            return expected, None
        if fault:
            raise Disagreement(f"only the compiled rules find a fault, in {entry}")
        self.steps = self.state.effort - effort, sandbox.call("effort_so_far") - before
        return expected, found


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

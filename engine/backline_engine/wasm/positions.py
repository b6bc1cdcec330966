"""Carries a position into the sandbox's memory, and out again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, Final, NamedTuple

from backline_engine.chance import SeededChance
from backline_engine.closures.gathering import Answer, SealedMove
from backline_engine.closures.machine import Machine
from backline_engine.knowledge import masks
from backline_engine.knowledge.masks import Guess, Hidden
from backline_engine.messages import Ending
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import Slots
from backline_engine.wasm import abi
from backline_engine.wasm.data import Data, spans_of
from backline_engine.wasm.emitting.program import Emitted
from backline_engine.wasm.errors import TooLarge, Trapped
from backline_engine.wasm.steps import Steps
from backline_rules import limits
from backline_rules.ir.types import TEXT, TRUTH, ListOf, Per, Type

_VERDICTS: Final = ("", "victory", "defeat")
_MOST_WORDS: Final = 2 * limits.POSITION_ENTRIES
"""Read for one position, whatever the memory holds."""


class _Shape(NamedTuple):
    """All that reading needs of a type. Types are slow to compare, and the lab reads each game."""

    entries: "_Shape | None" = None
    is_text: bool = False
    is_truth: bool = False


def _shape_of(type_: Type) -> _Shape:
    if isinstance(type_, ListOf | Per):
        return _Shape(_shape_of(type_.of))
    return _Shape(None, type_ == TEXT, type_ == TRUTH)


_TEXT: Final = _shape_of(TEXT)


class Positions:
    def __init__(self, machine: Machine, emitted: Emitted, steps: Steps) -> None:
        self._machine, self._map, self._steps = machine, emitted.slots, steps
        layout = machine.layout
        values = (it for it in layout.secret_zones if it.is_secret_value)
        self._secret_values = {slot for it in values for slot in layout.all_slots(it)}
        self._first_serial = int(bool(self._secret_values))
        """Serial 0 stands for the secret values that are public, which here are no cards."""
        self._counters = {slot for slot, it in self._map.names.items() if it in self._map.counters}
        self._shapes = {slot: _shape_of(it) for slot, it in self._map.types.items()}

    def write(self, s: Slots, start: int, end: int) -> tuple[Data, int]:
        """Its words, and the address of the position among them. Raises TooLarge.

        Cards are numbered by where they lie, so that the numbers tell nothing of their past.
        Chance is left for the kernel to seed.
        """
        machine, frames = self._machine, _frames(s)
        # Many slots can share one long list, which would be gone through for each.
        if machine.count_entries(s) > limits.POSITION_ENTRIES:
            raise TooLarge
        held = s[machine.layout.secret.start : self._map.used.stop]
        saved = (it[at.SAVED_LOCALS] for it in frames)
        cards = self._numbered(s, masks.cards_in((*held, *saved, s[at.BURIED])))
        numbers = {serial: abi.HIDDEN + number for number, serial in enumerate(cards)}
        data = Data(start, end, lambda card: numbers.get(card.serial, int(card)))
        words = [
            data.value(s[it][0] if it in self._secret_values else s[it]) for it in self._map.used
        ]
        ending = s[at.ENDING]
        state = abi.State(
            you=data.value(s[at.YOU]),
            pc=s[at.PC],
            turn=s[at.TURN],
            turn_seat=data.value(s[at.TURN_SEAT]),
            exposed=s[at.EXPOSED],
            frame=self._map.frames + (len(frames) - 1) * abi.size(abi.Frame),
            cards=data.list(chain.from_iterable(self._card_records(s, cards, data))),
            pools=len(s[at.POOLS]),
            has_shown=bool(s[at.SHOWN]),
            answers=data.value([*map(self._answer_words, s[at.ANSWERS])]) if s[at.ANSWERS] else 0,
            verdict=_VERDICTS.index(ending.verdict) if ending else 0,
            whose_verdict=data.value(ending.whose) if ending and ending.whose is not None else 0,
            reason=data.value(ending.reason) if ending else 0,
            seat_names=data.value([(it,) for it in s[at.SEAT_NAMES]]),
            chance_low=0,
            chance_high=0,
        )
        return data, data.add(state, words, *self._frame_records(s, frames, data))

    def _numbered(self, s: Slots, found: Iterable[Hidden]) -> dict[int, Hidden]:
        """By serial. Cards that were guessed together come together."""
        groups: dict[Any, dict[int, Hidden]] = defaultdict(dict)
        guesses = _by_serial(s[at.GUESSES])
        for card in found:
            if card.serial >= self._first_serial:
                groups[guesses.get(card.serial, card.serial)][card.serial] = card
        return {serial: card for group in groups.values() for serial, card in group.items()}

    def _card_records(self, s: Slots, cards: dict[int, Hidden], data: Data) -> list[abi.Card]:
        seats, guesses = range(len(s[at.SEAT_NAMES])), _by_serial(s[at.GUESSES])
        bits = [*(1 << seat for seat in seats), abi.TO_ALL]
        known = [*(s[at.KNOWN_TO + seat] for seat in seats), s[at.KNOWN_TO_ALL]]
        buried, pools = masks.mask_of(s[at.BURIED]), dict[int, int]()
        written: dict[Guess | None, int] = {None: 0}
        records = []
        for number, (serial, card) in enumerate(cards.items()):
            if (guess := guesses.get(serial)) and guess not in written:
                record = abi.Guess(number, guess.repeats, guess.knowers)
                written[guess] = data.list((*record, *guess.among))
            pool = next((it for it in s[at.POOLS] if it >> serial & 1), 0)
            records.append(
                abi.Card(
                    int(card),
                    sum(bit for bit, it in zip(bits, known, strict=True) if it >> serial & 1),
                    sum(
                        bit for bit, it in zip(bits, s[at.SHOWN], strict=False) if it >> serial & 1
                    ),
                    pool and pools.setdefault(pool, len(pools) + 1),
                    written[guess],
                    buried >> serial & 1,
                )
            )
        return records

    def _frame_records(self, s: Slots, frames: Sequence[Any], data: Data) -> list[abi.Frame]:
        if len(frames) > limits.CALL_DEPTH + 1:
            raise TooLarge
        machine, records = self._machine, []
        running = [*(it[at.RETURN_TO] for it in frames[1:]), s[at.PC]]
        for frame, pc in zip(frames, running, strict=True):
            saved = 0
            if frame[at.SAVED_LOCALS] and (routine := machine.compiled.graph.routine_at[pc]):
                first = self._map.at(machine.layout.locals[routine].start)
                saved = data.list((first, *map(data.value, frame[at.SAVED_LOCALS])))
            records.append(abi.Frame(frame[at.RETURN_TO], frame[at.MAY_FAIL_AFTER], saved))
        return records

    def _answer_words(self, answer: Answer | None) -> list[int]:
        if answer is None:
            return []
        steps = (self._steps.of_move(it.choice, it.line, it.values) for it in answer.moves)
        return [answer.is_complete, *chain.from_iterable(steps)]

    def read(self, memory: Sequence[int], address: int) -> Slots:
        """The position at `address`, with no record. `memory` is in words.

        Raises TooLarge, or Trapped if what lies there is no position.
        """
        try:
            return _Reader(self, memory, address).slots()
        except (LookupError, TypeError, ValueError) as error:
            raise Trapped(f"its memory holds no position: {error!r}") from error


class _Reader:
    def __init__(self, positions: Positions, memory: Sequence[int], address: int) -> None:
        self._positions, self._memory, self._map = positions, memory, positions._map
        self._words_left = _MOST_WORDS
        self._shift = address - abi.STATE_AT
        self._state = abi.State(*self._words(address, len(abi.State._fields)))
        words, size = self._entries(self._state.cards), len(abi.Card._fields)
        self._cards = [abi.Card(*words[it : it + size]) for it in range(0, len(words), size)]

    def slots(self) -> Slots:
        layout, state, used = self._positions._machine.layout, self._state, self._map.used
        s: Slots = [None] * layout.size_in_play
        s[used.start : used.stop] = self._values(
            used.start, self._words(abi.SLOTS_AT + self._shift, len(used))
        )
        for slot in self._positions._secret_values:
            s[slot] = (s[slot] if type(s[slot]) is Hidden else masks.public(s[slot]),)
        s[at.YOU], s[at.TURN_SEAT] = (None if it < 0 else it for it in (state.you, state.turn_seat))
        s[at.PC], s[at.TURN], s[at.EXPOSED], s[at.ZERO] = state.pc, state.turn, state.exposed, 0
        s[at.CHANCE] = SeededChance(state.chance_high << 32 | state.chance_low % (1 << 32))
        s[at.SEAT_NAMES] = tuple(name for (name,) in self._value(state.seat_names, _Shape(_TEXT)))
        s[at.FRAME] = self._frame()
        answers = self._entries(state.answers) if state.answers else ()
        s[at.ANSWERS] = tuple(self._answer(self._entries(it)) for it in answers)
        if state.verdict or state.reason:
            whose = tuple(self._entries(state.whose_verdict)) if state.whose_verdict else None
            reason = self._value(state.reason or abi.EMPTY, _TEXT)
            s[at.ENDING] = Ending(_VERDICTS[state.verdict], whose, reason)
        self._add_knowledge(s)
        return s

    def _words(self, address: int, count: int) -> Sequence[int]:
        if address < 0 or count < 0:
            raise IndexError(address)
        self._words_left -= 1 + count
        if self._words_left < 0:
            raise TooLarge
        return list(self._memory[address // 4 : address // 4 + count])

    def _entries(self, address: int) -> Sequence[int]:
        return self._words(address + 4, self._memory[address // 4])

    def _values(self, first_slot: int, words: Sequence[int]) -> list[Any]:
        counters, shapes = self._positions._counters, self._positions._shapes
        return [
            range(word) if slot in counters else self._value(word, shapes[slot])
            for slot, word in enumerate(words, first_slot)
        ]

    def _value(self, word: int, shape: _Shape) -> Any:
        if word == abi.NOTHING:
            return None
        if word >= abi.HIDDEN:
            number = word - abi.HIDDEN
            return masks.hidden(self._cards[number].value, number + self._positions._first_serial)
        if shape.entries:
            return tuple([self._value(it, shape.entries) for it in self._entries(word)])
        if shape.is_text:
            return spans_of(self._entries(word))
        return bool(word) if shape.is_truth else word

    def _frame(self) -> Any:
        frame: Any = None
        frames = range(self._map.frames, self._state.frame + 1, abi.size(abi.Frame))
        if not 0 < len(frames) <= limits.CALL_DEPTH + 1:
            raise IndexError(self._state.frame)
        for depth, address in enumerate(frames):
            record = abi.Frame(*self._words(address + self._shift, len(abi.Frame._fields)))
            first, *words = self._entries(record.saved) if record.saved else [abi.SLOTS_AT]
            saved = tuple(self._values(self._map.slot_at(first), words))
            frame = record.return_to, saved, frame, depth, bool(record.may_fail_after)
        return frame

    def _answer(self, words: Sequence[int]) -> Answer | None:
        if not words:
            return None
        moves = (
            SealedMove(move, line.choice, line.number, values)
            for move, (line, values) in self._positions._steps.moves(words[1:])
        )
        return Answer(tuple(moves), bool(words[0]))

    def _add_knowledge(self, s: Slots) -> None:
        first, seats = self._positions._first_serial, len(s[at.SEAT_NAMES])
        cards = list(enumerate(self._cards, first))

        def mask(field: str, bit: int) -> int:
            return sum(1 << serial for serial, card in cards if getattr(card, field) & bit)

        s[at.SERIAL], s[at.KNOWN_TO_ALL] = first + len(cards), first | mask("known", abi.TO_ALL)
        for seat in range(self._positions._machine.layout.seats):
            s[at.KNOWN_TO + seat] = mask("known", 1 << seat)
        bits = (*(1 << seat for seat in range(seats)), abi.TO_ALL)
        s[at.SHOWN] = tuple(mask("shown", bit) for bit in bits) if self._state.has_shown else ()
        s[at.BURIED] = tuple(masks.hidden(it.value, serial) for serial, it in cards if it.is_buried)
        pools, guesses = defaultdict[int, int](int), defaultdict[Any, int](int)
        for serial, card in cards:
            if card.pool:
                pools[card.pool] |= 1 << serial
            if card.guess:
                guesses[tuple(self._entries(card.guess))] |= 1 << serial
        s[at.POOLS] = tuple(pools.values())
        s[at.GUESSES] = tuple(
            Guess(serials, tuple(among), knowers, bool(repeats))
            for (_, repeats, knowers, *among), serials in guesses.items()
        )


def _frames(s: Slots) -> list[Any]:
    """Oldest first."""
    frames = [s[at.FRAME]]
    while frames[-1][at.CALLER]:
        frames.append(frames[-1][at.CALLER])
    return frames[::-1]


def _by_serial(guesses: Iterable[Guess]) -> dict[int, Guess]:
    return {
        serial: it
        for it in guesses
        for serial in range(
            it.serials.bit_length() - it.serials.bit_count(), it.serials.bit_length()
        )
    }

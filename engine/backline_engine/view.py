"""What one viewer may see of a position."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from backline_engine.knowledge import masks
from backline_engine.knowledge.copies import hide_unseen_states
from backline_engine.knowledge.visibility import Visibility
from backline_engine.runtime import layout as at
from backline_engine.runtime.layout import Slots
from backline_engine.runtime.naming import Formatters, as_json, in_rows, items_in
from backline_rules import limits
from backline_rules.ir import program
from backline_rules.ir.expressions import Local, Snippet, Variable
from backline_rules.ir.types import Kind, Type
from backline_rules.text import Text

Part = TypeVar("Part")


class Evaluator(Protocol):
    """What a view needs of a machine."""

    program: program.Program
    layout: at.Layout
    formatters: Formatters
    visibility: Visibility

    def evaluate(
        self, s: Slots, snippet: Snippet, you: int | None, arguments: Sequence[Any], fuel: int
    ) -> Any: ...

    def cost(self, snippet: Snippet) -> int: ...


class View:
    """Starts empty and is given only what its viewer may see, so nothing drawn from it can leak.

    A card that the viewer cannot see is None.
    """

    def __init__(
        self,
        machine: Evaluator,
        s: Slots,
        viewer: int | None,
        deciding: Sequence[int],
        winners: tuple[int, ...] | None,
    ) -> None:
        """`winners` is None until the game is over."""
        self._machine = machine
        self.viewer = viewer
        self.deciding = viewer if viewer in deciding else next(iter(deciding), None)
        self.winners = winners or ()
        self.effort = 0
        """The steps spent on this so far, and on the move that a preview shows."""
        self.sequel: Text = ()
        """In a preview, what comes after the move."""
        self.turn: int = s[at.TURN]
        self.turn_seat: int | None = s[at.TURN_SEAT]
        layout = machine.layout
        self.players = len(s[layout.slot(program.PLAYERS)])
        self.seats = len(s[layout.slot(program.SEATS)])
        seen: Slots = [None] * len(s)
        self._slots = seen
        seen[at.PUBLIC_REGISTERS], seen[at.ZERO] = s[at.PUBLIC_REGISTERS], 0
        seen[layout.public] = s[layout.public]
        open_slots, revealed = machine.visibility.open_slots(s, viewer), masks.shown_to(s, viewer)
        for zone in layout.secret_zones:
            for slot in layout.all_slots(zone):
                if not (cards := s[slot]):
                    seen[slot] = ()
                    continue
                shown = len(cards) if slot in open_slots else int(zone.top_face_up)
                if not revealed:
                    seen[slot] = (*map(int, cards[:shown]), *[None] * (len(cards) - shown))
                    continue
                rest = [int(it) if revealed >> it.serial & 1 else None for it in cards[shown:]]
                if zone.zone == "group":
                    # Where an unseen card lies among the others would say something about it.
                    rest.sort(key=lambda card: card is None)
                seen[slot] = (*map(int, cards[:shown]), *rest)
        if layout.hideable_states:
            hide_unseen_states(s, seen, machine.visibility, viewer)
        set_outside_names(machine, seen, viewer, deciding, winners)

    def evaluate(
        self, snippet: Snippet, you: int | None, *arguments: Any, steps: int = limits.STEPS
    ) -> Any:
        """Raises RuleError if the snippet cannot be worked out within `steps`."""
        machine, s = self._machine, self._slots
        s[at.FUEL] = steps = min(steps, limits.STEPS)
        try:
            return machine.evaluate(s, snippet, you, arguments, steps)
        finally:
            self.effort += steps - s[at.FUEL] + machine.cost(snippet)

    def held(self, named: Variable | Local) -> Hashable:
        """Equal in two views if all that they show of `named` is the same."""
        layout = self._machine.layout
        if isinstance(named, Local):
            return (self._slots[layout.slot(named)],)
        slots = layout.all_slots(named)
        return tuple(self._slots[slots.start : slots.stop])

    def held_by(self, variable: Variable, owner: int) -> tuple[Any, ...]:
        """The same for one owner's share of a variable."""
        slots = self._machine.layout.slots_of(variable, owner)
        return tuple(self._slots[slots.start : slots.stop])

    def read_by(self, part: object, you: int) -> tuple[object, bool]:
        """The values that a part of a screen reads, to compare, and whether it uses `you`."""
        layout = self._machine.layout
        read, uses_you = layout.readers.get((part, you)) or layout.reader(part, you)
        return read(self._slots), uses_you

    def differs_in(self, other: View, parts: Iterable[Part], you: int) -> list[Part]:
        """Those of the `parts` of a screen that read something which `other` has otherwise."""
        layout, own, others = self._machine.layout, self._slots, other._slots
        return [
            part
            for part in parts
            if (read := (layout.readers.get((part, you)) or layout.reader(part, you))[0])(own)
            != read(others)
        ]

    def text(self, value: Any, type_: Type, form: str = "") -> Text:
        self._slots[at.FUEL] = limits.STEPS
        return self._machine.formatters.of(type_, form)(self._slots, value)

    def touches(self, value: Any, type_: Type) -> tuple[str, ...]:
        return items_in(value, type_)

    def to_json(self) -> dict[str, Any]:
        variables = self._machine.program.variables

        def values(owner: Kind | str, index: int) -> dict[str, Any]:
            return {it.name: self._value(it, index) for it in variables if it.owner == owner}

        kinds = dict.fromkeys(it.owner for it in variables if isinstance(it.owner, Kind))
        return {
            "table": values("table", 0),
            "seats": [values("player", seat) for seat in range(self.seats)],
            "items": {
                kind.name: {kind.ids[index]: values(kind, index) for index in self._in_use(kind)}
                for kind in kinds
            },
        }

    def _in_use(self, kind: Kind) -> Sequence[int]:
        """Of a growing grid, only the cells where something is not as it began."""
        board, layout = self._machine.program.boards.get(kind), self._machine.layout
        if not (board and board.is_growing):
            return range(len(kind.ids))
        used: set[int] = set()
        for variable in (it for it in layout.variables if it.owner is kind):
            width, start = layout.width(variable), variable.initial
            blank = [(None,), (masks.public(start),)] if variable.is_secret_value else [start]
            used.update(
                at // width for at, it in enumerate(self._held(variable)) if it not in blank
            )
        return sorted(used)

    def _held(self, variable: Variable) -> Slots:
        slots = self._machine.layout.all_slots(variable)
        return self._slots[slots.start : slots.stop]

    def _value(self, variable: Variable, owner: int) -> Any:
        held: Sequence[Any] = self.held_by(variable, owner)
        if variable.is_secret_value:
            held = [masks.value_of(card) for (card,) in held]
        whole = variable.whole_type
        return as_json(held[0] if variable.keys is None else in_rows(held, whole), whole)


def set_outside_names(
    machine: Evaluator,
    s: Slots,
    viewer: int | None,
    deciding: Sequence[int],
    winners: tuple[int, ...] | None,
) -> None:
    """Fills in the names that only screens and scenarios have."""
    layout, first = machine.layout, deciding[0] if deciding else None
    values = viewer, viewer if viewer in deciding else first, tuple(deciding)
    slots = layout.outside_names
    layout.make_room(s)
    for slot, value in zip(slots, (*values, winners is not None, winners or ()), strict=True):
        s[slot] = value

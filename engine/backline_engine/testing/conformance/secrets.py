"""Compares what a viewer is given in two games that the rules have shown it alike."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product, zip_longest
from typing import Any, NamedTuple, NoReturn

from backline_engine.knowledge.masks import cards_in
from backline_engine.runtime.layout import LOG, PC, Slots
from backline_engine.state import State
from backline_engine.testing.conformance.witness import Event, Run, Witness
from backline_rules.diagnostics import Place
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.types import PLAYER, Type
from backline_rules.ir.walk import entry_type, expressions_of, named_in, variables_in, within
from backline_rules.text import plain

Draw = Callable[[State, int | None], Any]
"""Gives what one viewer's screen shows of a position, in any form that can be compared."""

_MOST_PREVIEWS = 4
_SAMPLE_SEEDS = (0, 1)
_TO_SHOW = (
    'to show it, "reveal" it first or put it where all can see; to tell one player, use "tell"'
)


class Leak(Exception):
    """Its message begins with the line at fault."""


class ToldApart(Exception):
    """The rules rightly announced the difference, so nothing more need be the same."""


class Cause(NamedTuple):
    """How two games came to differ."""

    words: str
    place: Place
    dealt: Type | None = None
    """What was shuffled, if it was a shuffle."""

    @property
    def is_deal(self) -> bool:
        return self.dealt is not None


class Comparison:
    def __init__(self, witness: Witness, cause: Cause, viewer: int | None) -> None:
        self._witness, self._cause, self._viewer = witness, cause, viewer
        self._who = "a spectator" if viewer is None else "the player"
        self._is_sealed = True
        """Whether the two still differ only in an answer that has not been carried out."""

    def check_move(self, real: Run, twin: Run) -> None:
        """What is said and asked."""
        one, other, viewer = real.after, twin.after, self._viewer
        if _is_gathering(real) != _is_gathering(twin) or (
            _is_gathering(real) and one.deciding != other.deciding
        ):
            # One answer took more moves than the other, and nobody sees how many it takes.
            raise ToldApart
        self._is_sealed &= _is_gathering(real)
        for said, also in zip_longest(said_in(real), said_in(twin)):
            if not (said and also) or said.slots[LOG][0] != also.slots[LOG][0]:
                self._judge_line([it for it in (said, also) if it], one, other)
        if _asked(one) != _asked(other):
            if self._cause.is_deal:
                self._fail("what is asked next", one)
            raise ToldApart
        if viewer in one.deciding:
            if one.moves(viewer) != other.moves(viewer):
                self._judge_choice("the list of moves", one, other)
            if one.decision(viewer) != other.decision(viewer):
                self._judge_choice("the wording of a choice", one, other)
        for seat in one.deciding if self._cause.is_deal else ():
            if bool(one.forced_move(seat)) != bool(other.forced_move(seat)):
                self._fail("whether a move is played automatically", one)

    def check_position(self, one: State, other: State) -> None:
        """All else that a table or a bot is given."""
        viewer = self._viewer
        for (what, real), (_, twin) in zip(_given(one, viewer), _given(other, viewer), strict=True):
            if real != twin:
                self._fail(what, one)
        if viewer in one.deciding and one.dealt_afresh(viewer, 0).view(viewer) != one.view(viewer):
            raise Leak(
                f"{one.waiting_at}: what the player is shown here changes when a bot guesses at the"
                " secrets, so it gives one away; take the secret out of this choice's words and"
                f" moves or, {_TO_SHOW}"
            )

    def check_screen(self, one: State, other: State, draw: Draw) -> None:
        if draw(one, self._viewer) != draw(other, self._viewer):
            self._fail("the screen", one)

    def _judge_line(self, lines: list[Event], one: State, other: State) -> NoReturn:
        """A line may announce a choice, a roll or what follows from secret values.

        `lines` are the first that differ; one game may have none.
        """
        (instruction, s), (also, t) = lines[0], lines[-1]
        # Cards that were dealt into values, as roles are, count as values.
        if self._cause.is_deal and all(
            one.slots[slot] == other.slots[slot] for slot in self._witness.values
        ):
            secret = "a card"
        elif also is instruction and self._names(instruction, s, t):
            secret = "something"
        elif also is instruction and self._cause.is_deal and _picks_out_players(instruction):
            secret = "who was dealt something"
        else:
            raise ToldApart
        raise leak_in(lines[0], secret)

    def _judge_choice(self, what: str, one: State, other: State) -> NoReturn:
        """A choice may pass on another's choice or a roll, unless that lies in a secret place."""
        if self._cause.is_deal or self._is_sealed:
            self._fail(what, one, self._viewer)
        s, t = (_deciding_in(it, self._viewer) for it in (one, other))
        choice = one.machine.code[s[PC]]
        read = {it for expr in expressions_of(choice) for it in variables_in(expr)}
        if s[PC] == t[PC] and (
            any(it in read and s[slot] != t[slot] for slot, it, _ in self._witness.places)
            or self._names(choice, s, t)
        ):
            raise Leak(f"{choice.place}: {what} gives away something that stays hidden; {_TO_SHOW}")
        raise ToldApart

    def _names(self, instruction: ir.Instruction, s: Slots, t: Slots) -> bool:
        """Whether its text spells out, in each game, just what a secret place holds there.

        A total or a winner that only happens to equal a secret is no card, and so does not count.
        """
        secrets = {*differences(self._witness, s, t)}
        for named in named_by(instruction):
            ours, theirs = (cards_in(self._witness.value(named, it)) for it in (s, t))
            pairs = ((entry_type(named.type), *pair) for pair in product(ours, theirs))
            if ours != theirs and not secrets.isdisjoint(pairs):
                return True
        return False

    def _dealt(self) -> str:
        """A role is dealt like a card, but nobody calls it one."""
        names = [
            f'"{variable.name}"'
            for _, variable, _ in self._witness.places
            if variable.is_secret_value and entry_type(variable.type) == self._cause.dealt
        ]
        return f"a secret ({' or '.join(dict.fromkeys(names))})" if names else "a card"

    def _fail(self, what: str, state: State, seat: int | None = None) -> NoReturn:
        cause, place = self._cause, state.machine.code[_deciding_in(state, seat)[PC]].place
        if cause.is_deal:
            secret = self._dealt()
            raise Leak(f"{place}: {what} depends on {secret} that {self._who} has not seen")
        if self._is_sealed:
            raise Leak(f"{place}: {what} depends on another player's sealed answer")
        raise Leak(
            f"{cause.place}: nothing shows the next player {cause.words}, but {what} depends on it;"
            " say it, or keep it in a secret zone"
        )


def leak_in(line: Event, secret: str) -> Leak:
    return Leak(
        f'{line.instruction.place}: the log line "{plain(line.slots[LOG][0].text)}" gives away'
        f" {secret} that stays hidden; {_TO_SHOW}"
    )


def differences(witness: Witness, s: Slots, t: Slots) -> Iterator[tuple[Type, int, int]]:
    """What a secret place holds in one position, with what it holds instead in the other."""
    for slot, variable, _ in witness.places:
        if (ours := s[slot]) != (theirs := t[slot]) and len(ours) == len(theirs):
            pairs = (
                product(Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours))
                if variable.zone == "group"
                else zip(ours, theirs, strict=True)
            )
            yield from ((entry_type(variable.type), a, b) for a, b in pairs if a != b)


def said_in(run: Run) -> list[Event]:
    return [
        it for it in run.events if type(it.instruction) is ir.Say and not it.instruction.only_to
    ]


def _is_gathering(run: Run) -> bool:
    """Whether its move was sealed, with more to come."""
    return bool(run.before.sealed) and run.before.step_count == run.after.step_count


def _asked(state: State) -> Any:
    return state.deciding, state.to_act, state.turn, state.turn_seat


def _deciding_in(state: State, seat: int | None) -> Slots:
    if seat is not None and state.sealed:
        return state.machine.gatherer.waiting(state.slots, seat)
    return state.slots


def _given(state: State, viewer: int | None) -> Iterator[tuple[str, Any]]:
    yield "the view", state.view(viewer)
    yield "the log", state.log(viewer)
    if viewer is None or viewer not in state.deciding:
        return
    for move in state.moves(viewer)[:_MOST_PREVIEWS]:
        yield "the preview of a move", state.preview(move, viewer).view_for(viewer).to_json()
    layout = state.machine.layout
    for seed in _SAMPLE_SEEDS:
        sample = state.dealt_afresh(viewer, seed)
        s = sample.slots
        yield "what a bot is given", (s[layout.secret], s[layout.all_locals], sample.sealed)


def _picks_out_players(instruction: ir.Instruction) -> bool:
    """Whether its text names the players who have some secret, as in "The spies are {spies}"."""
    return any(
        isinstance(part, ex.Query)
        and part.each.type == PLAYER
        and part.where is not None
        and any(it.is_secret_value for it in variables_in(part.where))
        for named in named_by(instruction)
        if entry_type(named.type) == PLAYER
        for part in within(named)
    )


def named_by(instruction: ir.Instruction) -> Iterator[ex.Expr]:
    """The values that its text spells out, and the items whose fields it does."""
    named: list[ex.Expr] = []
    match instruction:
        case ir.Say(text=text, values=values):
            named = [*named_in(text), *values]
        case ir.Choose(prompt=prompt, branches=lines):
            named = [it for text in (prompt, *(it.label for it in lines)) for it in named_in(text)]
    for value in named:
        yield value
        while isinstance(value, ex.Printed):
            yield (value := value.item)

"""A loaded game: its content, checked and compiled."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property

from backline_engine.chance import Chance, Favouring, SystemChance, chance_from, favouring
from backline_engine.check_lines import failed_checks
from backline_engine.closures import gathering
from backline_engine.closures.machine import Machine
from backline_engine.estimates.trained import estimate_in
from backline_engine.forcing import Forcing, ids_of
from backline_engine.playback import Playback, RecordStep
from backline_engine.playouts import Playouts, play_out
from backline_engine.runtime.layout import CHANCE, TRACER, Layout
from backline_engine.state import Options, State
from backline_engine.tracing.coverage import Coverage
from backline_engine.tracing.review import Review
from backline_engine.tracing.tracer import ReviewTracer, Tracer
from backline_engine.wasm.backend import Backend
from backline_rules.cards import cards
from backline_rules.content.file_names import HELP_FILE
from backline_rules.content.sources import Source
from backline_rules.ir.program import Scenario
from backline_rules.loading import check_content
from backline_rules.text import CONTROL_CHARACTERS


class _TracedState(State):
    """Reports all that it does to the tracer in its slots. Its clones are ordinary states."""

    __slots__ = ()

    def play(self, move: str, seat: int | None = None) -> None:
        chosen, offered = self._option(move, seat), list(self._moves_of(seat).values())
        self.slots[TRACER].chose(self._decision_of(seat).slots, chosen, offered)
        super().play(move, seat)


class Game:
    def __init__(self, sources: Sequence[Source]) -> None:
        """Use `load_game`, which shares a game among all who ask for the same content."""
        self.sources = tuple(sources)
        self.program, self.screen = check_content(self.sources, failed_checks)
        self.machine = Machine(self.program, Layout(self.program))
        self.manifest = self.program.manifest
        self.id = self.sources[0].name
        self.name = self.manifest.name
        self.estimate = estimate_in(self.sources, self.program)
        self.backend = Backend(self.machine, self.name, self.estimate)
        self.player_counts = self.manifest.player_counts
        help_text = self.sources[0].files.get(HELP_FILE, "").expandtabs(4)
        self.help = CONTROL_CHARACTERS.sub("", help_text)
        self.has_secrets = self.program.has_secrets
        self.opening: Scenario | None = None
        """The scenario at whose end play begins, in place of set-up, if there is one."""

    def __repr__(self) -> str:
        return f"<Game {self.id}>"

    def new(
        self,
        players: int | None = None,
        seed: int | None = None,
        options: Options | None = None,
        *,
        force: Iterable[str] = (),
        logged: bool = False,
        coverage: Coverage | None = None,
    ) -> State:
        """A game at its first decision. With no seed, chance is the operating system's.

        The items in `force` come out on top of the first shuffle that holds them. There is a
        warning if this game's shuffles and rolls lack one, or hold too few copies of it.
        Raises ValueError for a number of players, an option or an item that the game lacks.
        """
        players = self.player_counts[0] if players is None else players
        chance = chance_from(seed)
        if force:
            chance = favouring(chance, ids_of(items := self.forcing.in_full(force)))
            if complaint := self.forcing.complaint(items, players, options or {}):
                warnings.warn(complaint, stacklevel=2)
        state = self.before_set_up(players, options or {}, chance, logged=logged, coverage=coverage)
        self.begin(state)
        return state

    def playouts(
        self,
        games: int,
        players: int | None = None,
        seed: int | None = None,
        options: Options | None = None,
    ) -> Playouts:
        """Plays games in which every move on offer is as likely as any other."""
        players = self.player_counts[0] if players is None else players
        start = self.before_set_up(players, options or {}, SystemChance())
        return play_out(start, self.backend, games, seed)

    def resume(
        self,
        players: int,
        options: Options,
        steps: Sequence[RecordStep],
        *,
        force: Iterable[str] = (),
        logged: bool = False,
    ) -> State:
        """The game after `steps`, with the system's chance from there on. Raises BadRecord."""
        playback = Playback(steps)
        chance = Favouring(playback, ids_of(self.forcing.in_full(force)), is_replay=True)
        state = self.before_set_up(players, options, chance if force else playback, logged=logged)
        self.begin(state)
        playback.play_moves(state.play)
        state.slots[CHANCE] = favouring(SystemChance(), chance.waiting)
        return state

    def carried_on(self, state: State, steps: Sequence[RecordStep]) -> State:
        """As `resume`, for the `steps` that come after those of `state`, which is left as it is."""
        state, playback = state.clone(), Playback(steps)
        # A record has answers only once they are all in, so `steps` hold these again.
        for seat in state.sealed:
            gathering.withdraw(state.slots, seat)
            state.position_changed()
        waiting = fair.waiting if isinstance(fair := state.slots[CHANCE], Favouring) else ()
        state.slots[CHANCE] = chance = Favouring(playback, waiting, is_replay=True)
        playback.play_moves(state.play)
        state.slots[CHANCE] = favouring(SystemChance(), chance.waiting)
        return state

    def review(self, players: int, options: Options, steps: Sequence[RecordStep]) -> Review:
        review, playback = Review(), Playback(steps)
        reviewer = ReviewTracer(self._traced_machine, review, players)
        state = self._traced(self.before_set_up(players, options, playback), reviewer)
        reviewer.start(state.slots)
        self.begin(state)
        playback.play_moves(state.play)
        reviewer.finish()
        return review

    def before_set_up(
        self,
        players: int,
        options: Options,
        chance: Chance,
        *,
        logged: bool = False,
        coverage: Coverage | None = None,
    ) -> State:
        settled = self.manifest.settle(players, options)
        slots = self.machine.new_slots(players, settled, chance, logged=logged)
        state = State(self, players, settled, slots)
        if coverage is None:
            return state
        return self._traced(state, Tracer(self._traced_machine, coverage))

    def begin(self, state: State) -> None:
        """Takes a state that is not yet set up to its first decision."""
        state.machine.begin(state.slots)

    @cached_property
    def forcing(self) -> Forcing:
        return Forcing(self.machine, has_opening=self.opening is not None)

    @property
    def forceable(self) -> tuple[str, ...]:
        return self.forcing.forceable

    def forced(
        self, names: Iterable[str], players: int | None = None, options: Options | None = None
    ) -> list[str]:
        """`names` in full. Raises ValueError if they cannot all be forced.

        That is judged for a table of `players` with `options`, or with none given for any table.
        """
        items = self.forcing.in_full(names)
        if complaint := self.forcing.complaint(items, players, options or {}):
            raise ValueError(complaint)
        return items

    def names_of(self, items: Iterable[str]) -> list[str]:
        """What players call each of `items`, which are given as `kind.id`."""
        return [self._names.get(item) or item.partition(".")[2] for item in items]

    @cached_property
    def _names(self) -> dict[str, str]:
        return {f"{card.kind}.{card.id}": card.name for card in cards(self.program)}

    @cached_property
    def _traced_machine(self) -> Machine:
        return Machine(self.program, self.machine.layout, traced=True)

    def _traced(self, state: State, tracer: Tracer) -> State:
        traced = _TracedState(self, state.players, state.options, state.slots)
        traced.machine = self._traced_machine
        traced.slots[TRACER] = tracer
        return traced

"""A loaded game: its content, checked and compiled."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from threading import RLock
from typing import Any

from backline_engine.chance import Chance, Favouring, SystemChance, chance_from, favouring
from backline_engine.check_lines import failed_checks
from backline_engine.closures.machine import Machine
from backline_engine.forcing import kinds_dealt, shortfall
from backline_engine.records.playback import Playback
from backline_engine.runtime.layout import CHANCE, TRACER, Layout
from backline_engine.state import RecordStep, State, TracedState
from backline_engine.testing.scenarios.openings import begin, opening_of
from backline_engine.tracing.coverage import Coverage
from backline_engine.tracing.review import Review
from backline_engine.tracing.tracer import ReviewTracer, Tracer
from backline_rules.cards import cards
from backline_rules.checking.scope import counted
from backline_rules.content.sources import HELP_FILE, Source
from backline_rules.diagnostics import suggest
from backline_rules.ir.instructions import Say
from backline_rules.loading import check_content
from backline_rules.text import CONTROL_CHARACTERS

_NEVER_DEALT = "{} is never shuffled or rolled, so cannot be forced"


class Game:
    def __init__(self, sources: Sequence[Source]) -> None:
        """Use `load_game`, which shares a game among all who ask for the same content."""
        self.sources = tuple(sources)
        self.program, self.screen = check_content(self.sources, failed_checks)
        self.machine = Machine(self.program, Layout(self.program))
        self.manifest = self.program.manifest
        self.id = self.sources[0].name
        self.name = self.manifest.name
        self.player_counts = self.manifest.player_counts
        help_text = self.sources[0].files.get(HELP_FILE, "").expandtabs(4)
        self.help = CONTROL_CHARACTERS.sub("", help_text)
        self.has_secrets = any(it.seen_by == "owner" for it in self.program.variables) or any(
            isinstance(it, Say) and it.only_to for it in self.program.code
        )
        """Whether one player ever sees something that another may not."""
        self.opening = opening_of(self.sources, self.program)
        """The scenario at whose end play begins, in place of set-up, if there is one."""
        self.has_worth = self.program.worth is not None
        self._last_forcing: tuple[object, str] = (None, "")

    def __repr__(self) -> str:
        return f"<Game {self.id}>"

    def __reduce__(self) -> tuple[Callable[..., Game], tuple[Any, ...]]:
        # Closures cannot be pickled, so another process compiles the game for itself.
        return load_game, (self.sources,)

    def new(
        self,
        players: int | None = None,
        seed: int | None = None,
        options: Mapping[str, Any] | None = None,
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
        items = self._in_full(force) if force else []
        chance = favouring(chance_from(seed), _ids(items))
        if complaint := self._against_forcing(items, players, options or {}):
            warnings.warn(complaint, stacklevel=2)
        state = self.before_set_up(players, options or {}, chance, logged=logged, coverage=coverage)
        begin(state)
        return state

    def resume(
        self,
        players: int,
        options: Mapping[str, Any],
        steps: Sequence[RecordStep],
        *,
        force: Iterable[str] = (),
        logged: bool = False,
    ) -> State:
        """The game after `steps`, with the system's chance from there on. Raises BadRecord."""
        playback = Playback(steps)
        chance = Favouring(playback, _ids(self._in_full(force)), is_replay=True)
        state = self.before_set_up(players, options, chance if force else playback, logged=logged)
        begin(state)
        playback.play_moves(state)
        state.slots[CHANCE] = favouring(SystemChance(), chance.waiting)
        return state

    def review(
        self, players: int, options: Mapping[str, Any], steps: Sequence[RecordStep]
    ) -> Review:
        review, playback = Review(), Playback(steps)
        reviewer = ReviewTracer(self._traced_machine, review, players)
        state = self._traced(self.before_set_up(players, options, playback), reviewer)
        reviewer.start(state.slots)
        begin(state)
        playback.play_moves(state)
        reviewer.finish()
        return review

    def before_set_up(
        self,
        players: int,
        options: Mapping[str, Any],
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

    @cached_property
    def forceable(self) -> tuple[str, ...]:
        """The items that a shuffle or roll can bring up at some table, as `kind.id`."""
        never = shortfall(self, dict.fromkeys(_ids(self._of_dealt_kinds), 1))
        return tuple(it for it in self._of_dealt_kinds if it.partition(".")[2] not in never)

    @cached_property
    def _of_dealt_kinds(self) -> dict[str, None]:
        return {f"{kind}.{item}": None for kind in kinds_dealt(self.program) for item in kind.ids}

    def forced(
        self,
        names: Iterable[str],
        players: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> list[str]:
        """`names` in full. Raises ValueError if they cannot all be forced.

        That is judged for a table of `players` with `options`, or with none given for any table.
        """
        items = self._in_full(names)
        if complaint := self._against_forcing(items, players, options or {}):
            raise ValueError(complaint)
        return items

    def _in_full(self, names: Iterable[str]) -> list[str]:
        if isinstance(names, str):
            raise TypeError("force is a list of items")
        items = {
            name: f"{kind}.{item}"
            for kind in self.program.kinds.values()
            for item in kind.ids
            for name in (item, f"{kind}.{item}")
        }
        found = []
        for name in names:
            if name not in items:
                shown = repr(str(name)[:80])[1:-1]
                raise ValueError(f'no item is called "{shown}"{suggest(shown, items)}')
            if items[name] not in self._of_dealt_kinds:
                raise ValueError(_NEVER_DEALT.format(items[name]))
            found.append(items[name])
        return found

    def _against_forcing(
        self, items: Sequence[str], players: int | None, options: Mapping[str, Any]
    ) -> str:
        """Why `items` cannot all be forced, if they cannot."""
        if not items:
            return ""
        setting = None if players is None else (players, self.manifest.settle(players, options))
        # The lab begins thousands of games in the same way.
        if self._last_forcing[0] != (tuple(items), setting):
            short = shortfall(self, Counter(_ids(items)), setting)
            complaints = (
                self._too_few(item, wanted, short[name], players)
                for item, wanted in Counter(items).items()
                if (name := item.partition(".")[2]) in short
            )
            self._last_forcing = (tuple(items), setting), "; ".join(complaints)
        return self._last_forcing[1]

    def _too_few(self, item: str, wanted: int, most: int, players: int | None) -> str:
        if most:
            copies = "1 copy" if most == 1 else f"{most} copies"
            return f"{item} cannot be forced {wanted} times: its shuffle holds only {copies}"
        if players is None or item not in self.forceable:
            return _NEVER_DEALT.format(item)
        table = f"{counted(players, 'player')}{' and these options' * bool(self.manifest.options)}"
        return f"{item} is not shuffled or rolled with {table}, so cannot be forced"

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
        traced = TracedState(self, state.players, state.options, state.slots)
        traced.machine = self._traced_machine
        traced.slots[TRACER] = tracer
        return traced


def _ids(items: Iterable[str]) -> list[str]:
    return [item.partition(".")[2] for item in items]


def load_game(sources: Sequence[Source]) -> Game:
    """`sources` are a game and then its mods. Raises ContentError."""
    return _cached_game(tuple(sources))


_loading = RLock()
"""The parser keeps state, so only one thread may use it at a time."""


@lru_cache(maxsize=16)
def _cached_game(sources: tuple[Source, ...]) -> Game:
    with _loading:
        return Game(sources)

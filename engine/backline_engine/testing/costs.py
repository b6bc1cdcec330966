"""Tells a designer where the work of a move goes, since that sets how well bots play."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from backline_engine.chance import SeededChance
from backline_engine.closures.machine import Machine
from backline_engine.closures.profiling import Profile, costliest
from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.runtime.layout import FUEL, PC, Slots
from backline_rules.ir.instructions import Choose
from backline_rules.limits import STEPS

_MOST_MOVES = 600
_MOST_STEPS = 3_000_000
_MOST_GAMES = 50
_WASTEFUL = 0.4
"""The share of all steps from which look-ahead that refuses nothing is worth a word."""


@dataclass
class _Decision:
    looking_ahead: int = 0
    refusals: int = 0
    further: set[str] = field(default_factory=set)
    """Where the choices are that its moves were tried as far as."""


def costs(game: Game) -> list[str]:
    """Sentences about some random games with the fewest players."""
    machine, dice = Machine(game.program, game.machine.layout), random.Random(0)
    meter = _Meter(machine)
    for seed in takewhile(lambda _: meter.wants_more, range(_MOST_GAMES)):
        state = game.before_set_up(game.player_counts[0], {}, SeededChance(seed))
        # Faults are for the conformance suite to report.
        with suppress(RuleError):
            game.begin(state)
            state.machine = machine
            while not state.over and meter.wants_more:
                if not state.sealed:
                    meter.list_moves(state.slots)
                with meter.paused():
                    move = dice.choice(state.moves())
                state.play(move)
                meter.moves += 1
    return meter.sentences()


class _Meter:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._probe = machine, machine.ahead.probe
        self._profile = Profile((self._probe, machine.quiet))
        self._listing = Counter[str]()
        """What each choice takes beside the lines that it tries out."""
        self._decisions = defaultdict[int, _Decision](_Decision)
        self.moves = 0

    @property
    def total(self) -> int:
        return self._profile.total + self._listing.total()

    @property
    def wants_more(self) -> bool:
        return self.moves < _MOST_MOVES and self.total < _MOST_STEPS

    @contextmanager
    def paused(self) -> Iterator[None]:
        profile = self._profile
        kept, profile.by_step = (profile.by_step, profile.total), Counter()
        yield
        profile.by_step, profile.total = kept

    def list_moves(self, s: Slots) -> None:
        s, profile, decision = s[:], self._profile, self._decisions[s[PC]]
        earlier, before, refused = profile.by_step, profile.total, dict[str, Any]()
        s[FUEL], profile.by_step = STEPS, Counter()
        self._machine.ahead.moves(s, refused)
        tried = profile.total - before
        self._listing[str(self._machine.code[s[PC]].place)] += STEPS - s[FUEL] - tried
        decision.looking_ahead += STEPS - s[FUEL] if tried else 0
        decision.refusals += len(refused)
        reached = (self._probe.instruction_at(at) for _, at in profile.by_step)
        decision.further |= {str(it.place) for it in reached if isinstance(it, Choose)}
        earlier.update(profile.by_step)
        profile.by_step = earlier

    def sentences(self) -> list[str]:
        if not (lines := costliest(self._profile.by_line() + self._listing, self.total)):
            return []
        found = [f"A move takes {self.total // max(1, self.moves):,} steps. Most go on {lines}."]
        for at, decision in self._decisions.items():
            share = decision.looking_ahead / self.total
            if share >= _WASTEFUL and decision.further and not decision.refusals:
                found.append(
                    f"{share:.0%} of them go on trying out each move at"
                    f" {self._machine.code[at].place}, to see that the choice at"
                    f" {min(decision.further)} will have a move too. It always had. If it always"
                    ' will, begin a new "turn of" before it, and nothing need be tried out.'
                )
        return found

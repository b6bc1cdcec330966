"""What a search is asked, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

from backline_engine.state import State


class Question(NamedTuple):
    worlds: Sequence[State]
    """Samples for the seat that is to act in them. No search sees the true state."""
    work: int
    """In microseconds, roughly. It is counted in steps, so that a seed gives the same anywhere."""
    seed: int
    time_cap: float | None = None
    advised: int = 0
    """How many moves to give advice on. With 0, the answer is one move to play."""
    also: str | None = None
    """One more move to give advice on."""


class Advice(NamedTuple):
    move: str
    chance: float
    """To win, from 0 to 1."""
    then: tuple[str, ...] = ()
    """The rest of the turn, as far as it does not depend on luck."""

"""A checked game: all that the engine needs to run it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from backline_rules.content.manifest import Manifest, ModManifest, OptionValue
from backline_rules.diagnostics import Diagnostic, Place
from backline_rules.ir.boards import Board
from backline_rules.ir.expressions import Formula, Local, Snippet, Variable
from backline_rules.ir.instructions import Gather, Instruction, Reveal, Routine, Say
from backline_rules.ir.types import PLAYER, TRUTH, Kind, ListOf

SET_UP = "set_up"
PLAY = "play"

PLAYERS = Local(ListOf(PLAYER), "players")
SEATS = Local(ListOf(PLAYER), "seats")

# Screens and scenarios look at a game from outside, so they have names that its rules lack.
DECIDING = Local(PLAYER, "deciding")
VIEWER = Local(PLAYER, "viewer")
GAME_OVER = Local(TRUTH, "game_over")
WINNERS = Local(ListOf(PLAYER), "winners")
WAITING_FOR = Local(ListOf(PLAYER), "waiting_for")
OUTSIDE_NAMES = (DECIDING, VIEWER, GAME_OVER, WINNERS, WAITING_FOR)


@dataclass(eq=False)
class ScriptedSeat:
    seat: Local
    """Holds its seat, or nothing at a table that it does not join."""
    label: str
    joins: Snippet | None


@dataclass(eq=False)
class Assertion:
    """An `always`, or a `check`; a check on each item of a kind is given the item."""

    condition: Snippet
    reason: Snippet
    each: Kind | None = None


class FailedCheck(NamedTuple):
    check: Assertion
    item: int | None
    reason: str
    could_run: bool = True
    """If not, `reason` says what went wrong in working it out."""


@dataclass(eq=False)
class AnswerLine:
    """A `right` or `wrong` line of a guide's question."""

    is_right: bool
    place: Place
    moves: tuple[str, ...]
    """Move ids, in which `*` stands for any characters."""
    reply: Snippet | None


@dataclass(eq=False)
class ScenarioLine:
    """One line of a scenario."""

    verb: Literal[
        "given", "start", "chance", "play", "expect", "offers", "refuses", "says", "teach", "ask"
    ]
    place: Place
    words: tuple[str, ...] = ()
    routine: Routine | None = None
    values: tuple[Snippet, ...] = ()
    """For `expect`, the condition and then the sides that it compares."""
    player: Snippet | None = None
    """Whose moves are meant, where several decide at once."""
    answers: tuple[AnswerLine, ...] = ()


@dataclass(eq=False)
class Scenario:
    name: str
    place: Place
    players: int
    options: dict[str, OptionValue]
    steps: list[ScenarioLine]

    def has(self, verb: str) -> bool:
        return any(step.verb == verb for step in self.steps)


@dataclass(eq=False)
class Program:
    manifest: Manifest
    mods: tuple[ModManifest, ...] = ()
    kinds: dict[str, Kind] = field(default_factory=dict)
    boards: dict[Kind, Board] = field(default_factory=dict)
    """By the kind of their places."""
    variables: list[Variable] = field(default_factory=list)
    options: dict[str, Local] = field(default_factory=dict)
    scripted_seats: list[ScriptedSeat] = field(default_factory=list)
    formulas: dict[str, Formula] = field(default_factory=dict)
    moments: dict[str, tuple[Local, ...]] = field(default_factory=dict)
    """What a line of the log can be marked with, and the values that each is given."""
    routines: list[Routine] = field(default_factory=list)
    procedures: dict[str, Routine] = field(default_factory=dict)
    code: list[Instruction] = field(default_factory=list)
    ranking: tuple[Snippet, ...] = ()
    """A team's figures are those of each of its players."""
    team: Snippet | None = None
    """Which team `you` are in, if the game has teams."""
    is_cooperative: bool = False
    worth: Snippet | None = None
    modifiers: list[Place] = field(default_factory=list)
    invariants: list[Assertion] = field(default_factory=list)
    checks: list[Assertion] = field(default_factory=list)
    scenarios: list[Scenario] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    """About rules that load, but may not do what their writer expects."""
    texts_needed: list[tuple[int, Diagnostic]] = field(default_factory=list)
    """About items whose generated text is not fit for a player, each with its file's layer."""

    @cached_property
    def has_secrets(self) -> bool:
        """Whether one player ever sees something that another may not."""
        return any(it.secret and not it.is_seen_by_nobody for it in self.variables) or any(
            isinstance(it, Gather)
            or (isinstance(it, Say) and it.only_to)
            or (isinstance(it, Reveal) and it.to)
            for it in self.code
        )

    @property
    def most_seats(self) -> int:
        return max(self.manifest.player_counts) + len(self.scripted_seats)

"""What the engine hands to whoever shows a game. Each value is made for one viewer."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from backline_engine.view import View
from backline_rules.text import Text, joined, plain, text_of


@dataclass(frozen=True)
class Move:
    id: str
    label: Text
    touches: tuple[str, ...] = ()
    """The items that the move names, as `kind.id`, for lighting up the board."""
    picks: tuple[str, ...] = ()
    """In a choice of several, the ids of the candidates that make up this move."""
    seats: tuple[int, ...] = ()
    """The seats that the move names."""


@dataclass(frozen=True)
class Refusal:
    """A move that the rules know but do not offer now."""

    id: str
    label: Text
    reason: Text
    touches: tuple[str, ...] = ()
    """The items that it names, as for a move."""
    seats: tuple[int, ...] = ()


@dataclass(frozen=True)
class Candidate:
    """One of the things to pick from in a choice of several. Copies share an id."""

    id: str
    label: Text


@dataclass(frozen=True)
class Decision:
    seat: int
    prompt: Text
    moves: tuple[Move, ...]
    refusals: tuple[Refusal, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    """Empty unless several things are picked at once; `moves` then lists every allowed pick."""

    def full_label(self, move: Move) -> Text:
        """For a move that is shown without its picks, which a label such as "Roll 2" leaves out."""
        if not move.picks:
            return move.label
        labels = {it.id: it.label for it in self.candidates}
        picked = [labels[it] for it in move.picks]
        if all(plain(it) in plain(move.label) for it in picked):
            return move.label
        return move.label + text_of(" (") + joined(picked, ", ") + text_of(")")

    def to_json(self) -> dict[str, Any]:
        moves = [{"id": move.id, "label": plain(move.label)} for move in self.moves]
        return {"prompt": plain(self.prompt), "moves": moves}


@dataclass(frozen=True)
class Moment:
    """Something worth a brief animation. All of it is public."""

    name: str
    values: tuple[Any, ...]
    you: int | None
    view: View = field(compare=False)
    """The position at that instant, as a spectator sees it."""


@dataclass(frozen=True)
class LogLine:
    text: Text
    turn: int
    """How many turns had begun when the line was written."""
    turn_seat: int | None
    """Whose turn it was, or None between turns."""
    only_for: int | None = None
    moment: Moment | None = None


class Ending(NamedTuple):
    """What `end the game` said."""

    verdict: Literal["", "victory", "defeat"] = ""
    whose: tuple[int, ...] | None = None
    """The seats whose verdict it is, the rest getting the opposite. None is everyone."""
    reason: Text = ()


@dataclass(frozen=True)
class Outcome:
    """What the standings of a finished game leave unsaid."""

    verdict: Literal["", "victory", "defeat"] = ""
    """If all won or lost together."""
    reason: Text = ()
    teams: tuple[Text, ...] = ()
    """In a game with teams, the name of each seat's. It is empty for a seat that is in none."""
    is_undecided: bool = False
    """Whether it was given up before a verdict, and has no ranking to fall back on."""


@dataclass(frozen=True)
class Standing:
    seat: int
    place: int
    """1 for the winners, of whom there may be none. Seats that tie, and teams, share a place."""
    score: int
    tie_breaks: tuple[int, ...] = ()

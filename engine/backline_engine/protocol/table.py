"""One viewer's place at one table."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol

from backline_engine.coaching import Judgement, Suggestion
from backline_engine.game import Game
from backline_engine.inspection import Inspection
from backline_engine.messages import Decision, LogLine, Outcome, Standing
from backline_engine.protocol.common import Options, Preferences, Status, Unsubscribe, authors_of
from backline_engine.protocol.ratings import RatingChange
from backline_engine.read_only import read_only
from backline_engine.tracing.review import Review
from backline_engine.view import View
from backline_rules.text import Text


@dataclass(frozen=True)
class Seat:
    label: str
    kind: Literal["open", "person", "bot", "scripted"]
    present: bool = True
    """False for an open seat, and for a person who is not looking at the table."""
    player: str = ""
    """The person's own name, or the bot's level."""
    guest: bool = False
    stand_in: bool = False
    """A bot plays this person's seat until they come back."""
    resigned: bool = False
    """A bot plays the seat to the end, and it is placed last."""
    elsewhere: Literal["", "lobby", "table"] = ""
    """Where a person who is not present is, if they are online and visible."""
    missed: bool = False
    """Their time ran out, and a bot is playing this one turn."""
    wins: int = 0
    """In the series of rematches, with this game once it is finished."""
    wants_rematch: bool | None = None
    """None until they have answered."""


@dataclass(frozen=True)
class ChatLine:
    speaker: str
    seat: int | None
    text: str


@dataclass(frozen=True)
class Notice:
    """A line from the table itself, such as that somebody resigned or took a move back."""

    text: str


@read_only
class Snapshot:
    """A table at one moment, holding only what one viewer may see."""

    code: str
    game: Game
    options: Options
    status: Status
    revision: int
    """For `play` and `undo` to quote. It is the viewer's own: others' answers do not change it."""
    seats: tuple[Seat, ...]
    """In playing order once the game has begun; scripted seats follow the players'."""
    watchers: int
    seat: int | None
    """The viewer's seat. It changes as several people pass one keyboard round."""
    view: View | None = None
    """None while the table is waiting, or if it stopped before there was a position."""
    to_act: int | None = None
    deciding: tuple[int, ...] = ()
    """The seats that must decide now. `to_act` is the first of them."""
    answered: tuple[int, ...] = ()
    """While several decide at once, those whose answers are in."""
    answer: tuple[Text, ...] = ()
    """The labels of the viewer's own sealed moves so far."""
    is_simultaneous: bool = False
    """Whether answers are being gathered. `undo` then takes back the viewer's whole answer."""
    decision: Decision | None = None
    """Set only while the move is the viewer's to choose."""
    feed: tuple[LogLine | ChatLine | Notice, ...] = ()
    """The log and the chat, oldest first, less the chat of those whom the viewer has muted."""
    standings: tuple[Standing, ...] = ()
    """Best first, once the game is finished. Resignations can finish it before the rules do."""
    outcome: Outcome = field(default_factory=Outcome)
    problem: str = ""
    """Why a table is stopped, or why its bots cannot move just now."""
    ssh_command: str = ""
    """What reaches this server, to go before `join CODE` and the like. Empty in local play."""
    link: str = ""
    """Opens this table in a browser, if the server has a page."""
    ticket: str = ""
    """For a seated guest: the secret that, given in place of the code, gets the seat back."""
    is_host: bool = False
    first: int | None = None
    """While waiting: the seat that will go first, or None for a random one."""
    pass_to: int | None = None
    """The seat that must take the shared keyboard. Until it does, the viewer has no seat."""
    preferences: Preferences = field(default_factory=Preferences)
    can_undo: bool = False
    """May be set while it is another's move: a turn's end can be taken back until they act."""
    hints: bool = False
    """Whether the table allows hints."""
    clock: int | None = None
    """The seconds allowed for a turn."""
    deadline: float | None = None
    """The `time.monotonic()` at which the viewer runs out of time, or else the first who will."""
    private: bool = False
    forced: tuple[str, ...] = ()
    """The items that were forced into the deal, as `kind.id`."""
    speakers: Mapping[str, bool] = field(default_factory=dict)
    """The other people who sit here or have spoken, by name, and whether each is muted."""
    review: Review | None = None
    """Where the points came from, once the game is finished."""
    rematch: str = ""
    """The label of whoever offers a rematch, while somebody does."""
    rematch_code: str = ""
    """The table that follows this one, once there is one."""
    game_number: int = 1
    """This game's place in a series of rematches."""
    news_from: int | None = None
    """Where in `feed` the news begins, if the viewer was away or a bot has played for them."""
    has_returned: bool = False
    """Whether the news is what came since they last looked, not since their last turn."""
    bot_has_played: bool = False
    """Whether the news holds a bot's moves for them."""
    moves: int = 0
    """How many stand, for `pin_note` to quote."""
    spectators: tuple[str, ...] = ()
    """The names of the `watchers` who are not invisible."""
    workbench: bool = False
    """Set in local play, where the app answers ctrl+r (reload) and ctrl+s (save a scenario)."""
    rated: bool = False
    rating_changes: Mapping[int, RatingChange] = field(default_factory=dict)
    """By seat, once a rated game is finished."""

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple([seat.label for seat in self.seats])

    @property
    def takes_notes(self) -> bool:
        return self.seat is not None and self.view is not None and bool(authors_of(self.game))

    @property
    def invitation(self) -> str:
        """The command that brings a friend here. Empty in local play."""
        return f"{self.ssh_command} join {self.code}" if self.ssh_command else ""


class Analysis(Protocol):
    """What a bot makes of each move of a game that has ended. Moves are counted from 0."""

    @property
    def judgements(self) -> Mapping[int, Judgement]:
        """Those so far. A move that left no choice has none."""

    @property
    def progress(self) -> float:
        """From 0 to 1."""

    @property
    def is_partial(self) -> bool:
        """Whether the game is so long that some moves are judged only if they are looked at."""

    def has_seen(self, move: int) -> bool:
        """Whether it has its judgement, or will get none."""

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        """The work goes on only while somebody subscribes. `changed` runs in another task."""

    def look_at(self, move: int) -> None:
        """Have this move judged next."""


class TableHandle(Protocol):
    """One viewer's place at one table. Whatever is awaited may raise `Refused`."""

    @property
    def pace(self) -> float:
        """Seconds between automatic moves. At 0, screens neither pause nor animate."""

    def snapshot(self) -> Snapshot: ...

    def subscribe(self, changed: Callable[[], object]) -> Unsubscribe:
        """Call `changed` after each change. It runs in another task: only post a message."""

    def preview(self, move_id: str) -> View | None:
        """What the viewer may know of the position after a move, if it can be foreseen."""

    async def play(self, move_id: str, revision: int) -> None: ...

    async def undo(self, revision: int) -> None:
        """Take back the viewer's last move, with the forced moves that followed it.

        While several decide at once, take back the viewer's whole answer.
        """

    async def hint(self) -> Sequence[Suggestion]:
        """The best few moves, best first: one at least. It may take a second or two."""

    async def say(self, text: str) -> None: ...

    async def pin_note(self, text: str, moves: int) -> None:
        """For the authors alone, on the position that had this `Snapshot.moves`."""

    async def mute(self, speaker: str, muted: bool) -> None:
        """Hide, or show again, the chat of one of `Snapshot.speakers`."""

    async def prefer(self, preferences: Preferences) -> None: ...

    async def rename(self, label: str) -> None: ...

    async def fill_with_bots(self) -> None: ...

    async def choose_first(self, seat: int | None) -> None: ...

    async def give_up_seat(self) -> None:
        """Free the viewer's seat at a table that is still waiting."""

    async def remove(self, seat: int) -> None:
        """The host frees another's seat before the start. That person cannot sit down again."""

    async def stand_in(self, seat: int) -> None:
        """Have a bot play for a person: for the viewer, or for anyone if the viewer is the host.

        At a rated table it is only for the viewer, who thereby resigns.
        """

    async def come_back(self) -> None:
        """Take the viewer's seat over from its stand-in. Joining the table does so too."""

    async def resign(self) -> None: ...

    async def nudge(self) -> Sequence[str]:
        """Remind the other people who must move. Returns their labels."""

    async def answer_rematch(self, accepts: bool) -> None:
        """Offer, accept or decline one. Its table opens when every person has accepted."""

    async def rematch(self) -> TableHandle:
        """Go to the rematch: to a seat if the viewer played and one is left, or else to watch.

        If it has no table yet, a player opens one now, with those who have accepted.
        """

    def record(self) -> dict[str, Any]:
        """The game's record, with `labels` and `resigned` added. Refused until it is finished."""

    def analysis(self) -> Analysis:
        """Refused until the game is finished, or if the viewer has asked for too many of late."""

    async def play_from(self, moves: int, seat: int) -> TableHandle:
        """Open a table against bots, where this finished game stood after so many moves."""

    def take_keyboard(self) -> None: ...

    def close(self) -> None:
        """Stop looking at the table. The seat is kept."""


class Workbench(Protocol):
    """A designer's tools, in local play. A refusal here may run to several lines."""

    async def reload(self, table: TableHandle) -> tuple[TableHandle, str]:
        """A table with the files as they are now and the moves so far, and a line about it."""

    async def inspect(self, table: TableHandle) -> Inspection:
        """Every value, secrets included, and what the last moves did."""

    async def save(self, table: TableHandle) -> str:
        """Write the position as a scenario, or a finished game as a record, and say where."""

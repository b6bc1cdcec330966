"""The answers that open a table, kept consistent with each other, for screens and plain play."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from backline_engine.bots import LEVELS
from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.protocol import TableRequest, Visitor, credited
from backline_engine.protocol.ratings import why_unrated
from backline_rules.cards import Card, cards
from backline_ui.presenting import describe

CLOCKS = (None, 30, 60, 120, 300, 900, 3600, 86400, 3 * 86400)


@dataclass
class ChoiceField:
    title: str
    about: str
    values: Sequence[Any]
    value: Any
    spell: Callable[[Any], str] = str

    def allow(self, values: Sequence[Any]) -> None:
        self.values = values
        if self.value not in values:
            self.value = values[-1]


@dataclass
class NameField:
    title: str
    about: str
    default: str
    value: str = ""


Fields = dict[str, ChoiceField | NameField]


def _switch(title: str, about: str, value: bool) -> ChoiceField:
    return ChoiceField(title, about, (False, True), value, describe.option_value)


@lru_cache(maxsize=64)
def _scripted(game: Game, players: int) -> tuple[str, ...]:
    """The seats that would join by themselves."""
    try:
        return game.new(players, seed=0).scripted_seats
    except RuleError:
        return ()


@lru_cache(maxsize=16)
def _forceable(game: Game) -> dict[str, Card]:
    items = set(game.forceable)
    return {key: it for it in cards(game.program) if (key := f"{it.kind}.{it.id}") in items}


class TableForm:
    def __init__(self, visitor: Visitor, game: Game, wish: TableRequest) -> None:
        self.forced = wish.forced
        self.mods = list(wish.mods)
        """In the order in which they were switched on, which is the order in which they stack."""
        self.game = game
        """With the chosen mods laid over it, once they have loaded."""
        self._visitor = visitor
        self._local = visitor.is_local
        counts, word = game.player_counts, game.manifest.seat_word
        others = "are people at this keyboard" if self._local else "stay open for your friends"
        self._seats = ChoiceField("Seats", "How many play, bots included.", counts, wish.players)
        self._seats.allow(counts)
        about = f"The seats that bots do not fill {others}."
        self._bots = ChoiceField("Bots", about, (), wish.bots)
        about = "Random makes any legal move. Easy, medium and hard look further and further ahead."
        self._level = ChoiceField("Bot level", about, tuple(LEVELS), wish.level)
        about = "Play then goes round in seat order."
        self._first = ChoiceField("Goes first", about, (), wish.first, self._who)
        about = f"Type a name for the {word}. It can be changed during the game."
        self._names = [NameField(f"Your {word} name", about, visitor.name)] + [
            NameField(f"Player {seat + 1}'s name", about, "type a name")
            for seat in range(1, max(counts))
        ]
        self._options = {
            name: ChoiceField(it.name, it.about, it.values, it.default, describe.option_value)
            for name, it in game.manifest.options.items()
        }
        self._standard = {name: it.default for name, it in game.manifest.options.items()}
        self._mods = {
            it.id: _switch(credited(it), describe.mod_text(it), it.id in wish.mods)
            for it in visitor.mods(game.id)
        }
        about = "A private table is not listed in the lobby: only its code leads to it."
        self._private = _switch("Private", about, wish.private)
        about = "The time for a turn. When it runs out, a bot stands in until the player is back."
        self._clock = ChoiceField("Turn clock", about, CLOCKS, None, describe.duration)
        self._hints = _switch("Hints", "Whether players may ask what a bot would do.", wish.hints)
        about = (
            "A rated game counts on the leaderboard, even against bots. It is for accounts only,"
            " with the standard rules, a random first player and no hints."
        )
        self._rated = _switch("Rated", about, wish.rated)

    @property
    def is_rated(self) -> bool:
        return bool(self._rated.value) and self._can_be_rated

    @property
    def can_force(self) -> bool:
        return bool(self.game.forceable) and not self.is_rated

    @property
    def _can_be_rated(self) -> bool:
        has_account = not (self._local or self._visitor.is_guest)
        return has_account and not why_unrated(self.game, self._seats.value)

    @property
    def people(self) -> int:
        """How many sit down at this keyboard."""
        return int(self._seats.value - self._bots.value) if self._local else 1

    @property
    def open_seats(self) -> int:
        return int(self._seats.value - self._bots.value - self.people)

    def sections(self) -> dict[str, Fields]:
        self._bots.allow(range(self._seats.value))
        self._first.allow([*range(self._seats.value), None])
        players: Fields = {"seats": self._seats, "bots": self._bots}
        if self._bots.value:
            players["level"] = self._level
        players |= {f"name {seat}": name for seat, name in enumerate(self._names[: self.people])}
        private = self._private
        if self._visitor.is_unlisted(self.game):
            about = "Until the host lists what you sent, only the table's code leads to it."
            private = ChoiceField("Private", about, (True,), True, describe.option_value)
        table: Fields = {} if self._local else {"private": private, "clock": self._clock}
        rated: Fields = {"rated": self._rated} if self._can_be_rated else {}
        if self.is_rated:
            return {"Players": players, "Table": table | rated}
        return {
            "Players": players | {"first": self._first},
            "Rules": {f"option {name}": option for name, option in self._options.items()},
            "Mods": {f"mod {name}": switch for name, switch in self._mods.items()},
            "Table": table | {"hints": self._hints} | rated,
        }

    def field(self, key: str) -> ChoiceField | NameField | None:
        return next((it[key] for it in self.sections().values() if key in it), None)

    def step(self, choice: ChoiceField, by: int) -> None:
        people, had_bots = self._seats.value - self._bots.value, self._bots.value > 0
        choice.value = choice.values[(choice.values.index(choice.value) + by) % len(choice.values)]
        if choice is self._seats and had_bots:
            self._bots.value = max(self._seats.value - people, 0)
        if self.is_rated:
            self._first.value, self.forced = None, ()
            for name, option in self._options.items():
                option.value = self._standard[name]
            for switch in self._mods.values():
                switch.value = False
        switched_on = [name for name, switch in self._mods.items() if switch.value]
        self.mods = [it for it in dict.fromkeys([*self.mods, *switched_on]) if it in switched_on]

    async def load_mods(self) -> None:
        """Raises `Refused` for mods that do not go together."""
        self.game = await self._visitor.modded(self.game.id, self.mods)
        self.forced = tuple(it for it in self.forced if it in self.game.forceable)

    def forceable(self, wanted: str) -> dict[str, Card]:
        """The items whose name or `kind.id` holds `wanted`, by `kind.id`."""
        items = _forceable(self.game).items()
        return {key: it for key, it in items if wanted.casefold() in f"{it.name} {key}".casefold()}

    def seating(self) -> list[tuple[str, str]]:
        """Who would sit in each seat: a label, which is empty for an open seat, and a note."""
        names = self._names[: self.people]
        return [
            (names[0].value or names[0].default, "you"),
            *((name.value or "Another player", "at this keyboard") for name in names[1:]),
            *[("", "for a friend")] * self.open_seats,
            *[("Bot", self._level.value)] * self._bots.value,
            *((name, "played by the rules") for name in _scripted(self.game, self._seats.value)),
        ]

    def request(self) -> TableRequest:
        return TableRequest(
            game=self.game.id,
            players=self._seats.value,
            bots=self._bots.value,
            level=self._level.value,
            options={name: option.value for name, option in self._options.items()},
            labels=tuple(name.value for name in self._names[: self.people]),
            first=self._first.value,
            mods=tuple(self.mods),
            forced=self.forced,
            private=self._private.value,
            clock=self._clock.value,
            hints=self._hints.value,
            rated=self.is_rated,
        )

    def _who(self, seat: int | None) -> str:
        if seat is None:
            return "random"
        if seat == 0:
            return "you"
        is_bot = seat >= self._seats.value - self._bots.value
        return f"seat {seat + 1} (bot)" if is_bot else f"seat {seat + 1}"

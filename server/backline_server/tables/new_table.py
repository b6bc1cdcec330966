"""Checks a request for a new table, and turns it into the first entries of a journal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from backline_engine.bots import DEFAULT_LEVEL, LEVELS
from backline_engine.game import Game
from backline_engine.playback import RecordStep
from backline_engine.protocol import LONGEST_CLOCK, SHORTEST_CLOCK, Options, Refused, TableRequest
from backline_engine.protocol.ratings import why_unrated
from backline_rules.diagnostics import listed
from backline_server.accounts.person import Person
from backline_server.store.tables import Setup, TableSettings
from backline_server.store.uploads import Upload
from backline_server.tables import seat_rules, series
from backline_server.tables.chat import ChatEntry
from backline_server.tables.journal import ChooseFirst, Entry, Sit
from backline_server.tables.rules_pool import GivingWay
from backline_server.tables.table_state import Change, TableState
from backline_server.user_text import one_line, quoted


class TablePlan(NamedTuple):
    make: Callable[[str], Change]
    """Makes the table, given its code."""
    private: bool
    chat: Sequence[ChatEntry] = ()
    """Of the table that it follows."""


def requested(
    game: Game, request: TableRequest, person: Person, uploads: Sequence[Upload] = ()
) -> TablePlan:
    """The visitor takes the first seats and bots the last, which leaves friends in between."""
    if len(request.labels) != 1 and not (person.is_local and request.labels):
        raise Refused("Opening a table takes one seat for you.")
    players, options = _size_and_options(game, request)
    if request.rated:
        _require_ratable(game, request, person, players, options)
    settings = replace(
        _settings(game, request, players, options),
        private=request.private or _has_unlisted(uploads),
        uploads=[it.key for it in uploads],
    )
    if request.level not in LEVELS:
        level = quoted(request.level)
        raise Refused(f'Bots here play at the level {listed(LEVELS)}, not "{level}".')

    def plan(code: str) -> Change:
        empty = TableState.empty(game, Setup(code, game.sources, players, options, settings))
        made = seat_rules.choose_first(empty.seating, request.first)
        for label in request.labels:
            made += seat_rules.sit(empty.seating.after(*made), game, code, person, label)
        bot_seats = range(players - request.bots, players)
        made += seat_rules.seat_bots(empty.seating.after(*made), game, bot_seats, request.level)
        return empty.arranged(made)

    return TablePlan(plan, settings.private)


def rematch(
    old: TableState,
    game: Game,
    person: Person,
    uploads: Sequence[Upload],
    chat: Sequence[ChatEntry],
    others: Sequence[Sit],
) -> TablePlan:
    """Seats the bots, `person` and `others`. The other seats stay open."""

    def plan(code: str) -> Change:
        empty = empty_like(old, game, code, private=private)
        settings = replace(empty.setup.settings, branched_from="")
        # A game that was played on from another is practice, and begins no series.
        if not old.setup.settings.branched_from:
            wins, games = [*series.wins(old).items()], settings.games_before + 1
            settings = replace(settings, games_before=games, wins_before=wins)
        empty = replace(empty, setup=replace(empty.setup, settings=settings))
        made: list[Entry] = [ChooseFirst(0 if game.opening else None)]
        made += (replace(it, ticket=it.ticket and seat_rules.new_ticket(code)) for it in seated)
        return empty.arranged(made)

    coming = {None, person.id_at(old.setup.code), *(it.person for it in others)}
    holders = [it for it in old.seating.seats if it and it.person in coming]
    # The first person to sit is the host.
    seated = sorted(holders, key=lambda it: it.person != person.id_at(old.setup.code))
    private = old.setup.settings.private or _has_unlisted(uploads)
    return TablePlan(plan, private, chat)


def branch(
    old: TableState, steps: Sequence[RecordStep], moves: int, seat: int, person: Person
) -> TablePlan:
    """`person` against bots, after the first `moves` of `steps`. Every card lies where it did.

    A game that no table has held is given as an empty table with no code.
    """
    starts = [at for at, step in enumerate(steps) if isinstance(step, str)]
    if not 0 <= moves <= len(starts):
        raise Refused(f"This game has no move {moves + 1}.")
    seat_rules.require_seat(old.seating, seat)
    game, kept = old.game, GivingWay(steps[: [*starts, len(steps)][moves]])
    origin = old.setup.code or "record"
    settings = replace(
        old.setup.settings, private=True, clock=None, hints=True, branched_from=origin, rated=False
    )
    settings = replace(settings, games_before=0, wins_before=())

    def plan(code: str) -> Change:
        setup = replace(old.setup, code=code, settings=settings)
        state = game.resume(setup.players, setup.options, kept, logged=True, force=settings.forced)
        if state.over:
            raise Refused("The game is over here. Go back to an earlier move.")
        empty, own = TableState.empty(game, setup), old.seating.seats[seat]
        bots = [it for it in old.seating.seats if it and not it.person]
        label = own.label if own and own.person == person.id_at(old.setup.code) else person.name
        made: list[Entry] = [seat_rules.seated(seat, label, person, code)]
        made += (it for it in bots if it.seat != seat and it.label.casefold() != label.casefold())
        level = bots[0].name if bots else DEFAULT_LEVEL
        seating = empty.seating.after(*made)
        made += seat_rules.seat_bots(seating, game, seating.open_seats, level)
        return empty.started(made, 0, state)

    return TablePlan(plan, private=True)


def _has_unlisted(uploads: Sequence[Upload]) -> bool:
    """A public table would put it in everyone's lobby, which is for the host to allow."""
    return not all(it.listed for it in uploads)


def empty_like(old: TableState, game: Game, code: str, *, private: bool) -> TableState:
    """An empty table of `game`, as like `old` in size, options and settings as it can be."""
    options = {
        name: value
        for name, value in old.setup.options.items()
        if name in game.manifest.options and value in game.manifest.options[name].values
    }
    with _refusing_value_errors():
        options = game.manifest.settle(old.setup.players, options)
    forced = [item for item in old.setup.settings.forced if item in game.forceable]
    settings = replace(old.setup.settings, private=private, forced=forced)
    return TableState.empty(game, Setup(code, game.sources, old.setup.players, options, settings))


def same_seats(old: TableState, new: TableState, person: Person, first: int | None) -> list[Entry]:
    """Seats the bots of `old`, and `person`, where they were. The other seats stay open."""
    made: list[Entry] = [ChooseFirst(first)]
    for holder in filter(None, old.seating.seats):
        if holder.person is None:
            made.append(Sit(holder.seat, holder.label, holder.name))
        elif holder.person == person.id_at(old.setup.code):
            made.append(seat_rules.seated(holder.seat, holder.label, person, new.setup.code))
    return made


def _size_and_options(game: Game, request: TableRequest) -> tuple[int, Options]:
    counts, needed = game.player_counts, request.bots + len(request.labels)
    if request.bots < 0:
        raise Refused("The number of bots cannot be negative.")
    players = request.players
    if players is None:
        players = min((count for count in counts if count >= needed), default=max(counts))
    with _refusing_value_errors():
        options = game.manifest.settle(players, request.options)
    if needed > players:
        room = max(players - len(request.labels), 0)
        raise Refused(f"With you, a table of {players} has room for {room} bot{'s' * (room != 1)}.")
    return players, options


def _settings(game: Game, request: TableRequest, players: int, options: Options) -> TableSettings:
    if request.clock is not None and not SHORTEST_CLOCK <= request.clock <= LONGEST_CLOCK:
        raise Refused(
            f"A turn clock runs for {SHORTEST_CLOCK} seconds to {LONGEST_CLOCK // 86400} days."
        )
    with _refusing_value_errors():
        forced = tuple(game.forced(request.forced, players, options))
    hints = request.hints and not request.rated
    return TableSettings(forced, request.private, request.clock, hints, rated=request.rated)


def _require_ratable(
    game: Game, request: TableRequest, person: Person, players: int, options: Options
) -> None:
    seat_rules.require_account(person)
    if reason := why_unrated(game, players):
        raise Refused(reason)
    if game.program.mods:
        raise Refused("A rated table has no mods.")
    if request.forced:
        raise Refused("A rated table has nothing forced into the deal.")
    if options != game.manifest.settle(players, {}):
        raise Refused("A rated table has every option at its default.")
    if request.first is not None:
        raise Refused("At a rated table, chance decides who goes first.")


@contextmanager
def _refusing_value_errors() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise Refused(one_line(str(error))) from error

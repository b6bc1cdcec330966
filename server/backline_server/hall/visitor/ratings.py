"""Leaderboards and profiles, as one visitor may see them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from backline_engine.game import Game
from backline_engine.outcomes import verdict_at
from backline_engine.protocol import Refused
from backline_engine.protocol.ratings import (
    PROFILE_GAMES,
    GameTotals,
    HeadToHead,
    Leaderboard,
    PastResult,
    Profile,
    Ranked,
)
from backline_server.accounts.person import HOW_TO_HAVE_AN_ACCOUNT
from backline_server.hall.visitor.games import GamesArea
from backline_server.rating import BOT_MARKS, points
from backline_server.store.errors import refusing_store_errors
from backline_server.store.profiles import PastGame
from backline_server.user_text import quoted

LEADERS_LISTED = 50
RESULTS_LISTED = 20
RIVALS_LISTED = 10


class Ratings:
    """Implements `backline_engine.protocol.ratings.Ratings`."""

    def __init__(self, visit: GamesArea) -> None:
        self._visit = visit
        self._store = visit.hall.services.store

    async def leaderboard(self, game: str) -> Leaderboard:
        chosen, own = await self._visit.modded(game, ()), self._visit.person.id
        with refusing_store_errors():
            leaders = await self._store.ratings.leaders(chosen.id, LEADERS_LISTED, own)
        lines = [
            Ranked(it.name, points(it.mu), it.rank, it.games, it.person == own) for it in leaders
        ]
        lines += [Ranked(level, mark) for level, mark in BOT_MARKS.items()]
        return Leaderboard(chosen.id, chosen.name, sorted(lines, key=lambda it: -it.rating))

    async def profile(self, name: str = "") -> Profile:
        person, name = await self._account(name)
        visitor = self._visit.person
        is_own = person == visitor.id
        with refusing_store_errors():
            history = await self._store.profiles.of(person, PROFILE_GAMES)
        past = [
            it
            for it in history.games
            if it.listing.results and not it.listing.branched_from
            # An upload may be unlisted, and then even its name is not for others.
            if is_own or not (it.listing.authors and it.listing.private)
        ]
        games = {game.id: game for game in self._visit.games}
        return Profile(
            name,
            is_own,
            _totals(past, history.ratings, games),
            [_result(it, is_own=is_own) for it in past[:RESULTS_LISTED]],
            _rivals(past, "" if visitor.is_guest else visitor.name),
        )

    async def _account(self, name: str) -> tuple[str, str]:
        person = self._visit.person
        if not name.strip():
            if person.is_guest:
                raise Refused(f"A profile needs an account. {HOW_TO_HAVE_AN_ACCOUNT}")
            return person.id, person.name
        with refusing_store_errors():
            account = await self._store.accounts.named(quoted(name))
        if account is None or account.banned:
            raise Refused(f'No account is called "{quoted(name)}". Guests have no profile.')
        return account.id, account.name


def _standing(game: PastGame, seat: int) -> tuple[int, int]:
    """The place and the score."""
    return next((place, score) for at, place, score in game.listing.results if at == seat)


def _sides(game: PastGame) -> Sequence[int]:
    """Release 0.1.0 had no teams, and stored none."""
    return game.listing.sides or range(len(game.listing.results))


def _result(game: PastGame, *, is_own: bool) -> PastResult:
    listing, (place, score) = game.listing, _standing(game, game.seat)
    sides = _sides(game)
    return PastResult(
        code=listing.code if is_own or not listing.private else "",
        game_name=listing.game_name,
        ended=game.ended,
        place=place,
        out_of=max(len({*sides}), place),
        score=score,
        verdict=verdict_at(place, listing.verdict) or "defeat" * bool(listing.verdict),
        others=[label for seat, label in enumerate(listing.labels) if seat != game.seat],
        change=game.change,
        is_tied=any(at == place and sides[it] != sides[game.seat] for it, at, _ in listing.results),
    )


def _is_won(game: PastGame) -> bool:
    """A draw among all is no win, nor is a solo game that only keeps score."""
    is_decided = game.listing.verdict or any(place > 1 for _, place, _ in game.listing.results)
    return bool(is_decided) and _standing(game, game.seat)[0] == 1


def _is_standard(past: PastGame, game: Game | None) -> bool:
    options = game.manifest.options.items() if game else ()
    is_changed = any(past.options.get(name, it.default) != it.default for name, it in options)
    return not (is_changed or past.listing.mods or past.listing.forced)


def _totals(
    past: Sequence[PastGame], ratings: Mapping[str, tuple[int, int]], games: Mapping[str, Game]
) -> list[GameTotals]:
    by_game: dict[str, list[PastGame]] = {game: [] for game in ratings}
    for it in past:
        by_game.setdefault(it.listing.game, []).append(it)
    totals = []
    for key, played in by_game.items():
        game, (rating, rated_games) = games.get(key), ratings.get(key, (None, 0))
        name = played[0].listing.game_name if played else game.name if game else key
        scores = [_standing(it, it.seat)[1] for it in played if _is_standard(it, game)]
        best = max(scores) if any(scores) else None
        won = sum(map(_is_won, played))
        totals.append(GameTotals(name, len(played), won, best, rating, rated_games))
    return sorted(totals, key=lambda it: (-it.played, it.game_name))


def _rivals(past: Sequence[PastGame], visitor: str) -> list[HeadToHead]:
    """Games on the same side don't count."""
    leads: dict[str, list[int]] = defaultdict(list)
    for game in past:
        sides = _sides(game)
        for seat, name in game.accounts.items():
            if sides[seat] != sides[game.seat] and not game.listing.verdict:
                leads[name].append(_standing(game, seat)[0] - _standing(game, game.seat)[0])
    names = sorted(leads, key=lambda name: (name != visitor, -len(leads[name]), name.casefold()))
    return [
        HeadToHead(
            name,
            ahead=sum(it > 0 for it in leads[name]),
            level=leads[name].count(0),
            behind=sum(it < 0 for it in leads[name]),
        )
        for name in names[:RIVALS_LISTED]
    ]

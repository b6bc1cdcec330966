"""Reads the games that people played, from their records, in place of games between bots."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from backline_engine.bots import LEVELS
from backline_engine.errors import BadRecord, RuleError
from backline_engine.lab.playtest import Playtest, finished_game
from backline_engine.lab.tally import Tally
from backline_engine.records.reader import read_json, replay, unpack

PERSON = "person"


@dataclass
class PlayedGames:
    """Only games with the same rules, seats, options and forced items can be added up."""

    groups: dict[object, tuple[Playtest, Tally]] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
    """How many, for each reason."""


def read_games(paths: Iterable[Path]) -> PlayedGames:
    played = PlayedGames()
    for path in paths:
        try:
            if reason := _add(played, path):
                played.left_out[reason] += 1
        except OSError as error:
            played.left_out[f"{path.name}: {error.strerror}"] += 1
        except (BadRecord, RuleError) as error:
            played.left_out[f"{path.name}: {error}"] += 1
    return played


def _add(played: PlayedGames, path: Path) -> str:
    """Returns why not, if the game does not count."""
    with path.open("rb") as file:
        record = read_json(file)
    state = replay(record)
    if record.get("resigned"):
        return "a player resigned"
    if not state.over:
        return "not played to the end"
    bots, forced = (
        it if isinstance(it := record.get(key), list) else [] for key in ("bots", "forced")
    )
    levels = {seat: it for seat, it in enumerate(bots) if isinstance(it, str) and it in LEVELS}
    seating = [levels.get(seat, PERSON) for seat in range(state.players)]
    force = sorted(map(str, forced))
    moves = sum(isinstance(step, str) for step in record["steps"])
    finished, game = finished_game(state, seating, moves, state.review()), unpack(record)[0]
    key = (game.sources, state.players, frozenset(state.options.items()), tuple(force))
    playtest = Playtest(game, seating, options=state.options, rotate=True, force=force)
    played.groups.setdefault(key, (playtest, Tally()))[1].add(finished)
    return ""

"""Turns a record back into a game."""

import json
from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

from backline_engine.errors import BadRecord, IllegalMove
from backline_engine.game import Game
from backline_engine.loading import load_game
from backline_engine.playback import RecordStep
from backline_engine.state import RECORD_FORMAT, State
from backline_rules import limits
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError
from backline_rules.text import CONTROL_CHARACTERS

MOST_BYTES = 20_000_000
MOST_MOVES = 1_000_000
"""Far above a table's limit, as programs and the lab may play for longer."""
_MOST_SOURCES = 50
_MOST_NOTES = 2_000
_TOO_LARGE = f"a number in a record is at most {limits.NUMBER:,}"


class PinnedNote(NamedTuple):
    move: int
    """How many of the record's moves came before it."""
    seat: int
    text: str


def replay(record: Any) -> State:
    """The game that `record` describes, at its last step, under the rules that it was played by.

    Raises BadRecord, a ValueError, if it is not a record that this release can play.
    """
    game, players, options, steps = unpack(record)
    state, sealed = game.resume(players, options, steps), record.get("sealed", {})
    # Older records could hold any key, so it counts only where answers are being gathered.
    for seat in state.sealed if isinstance(sealed, dict) else ():
        moves = sealed.get(str(seat), [])
        try:
            for move in moves if isinstance(moves, list) else [moves]:
                state.play(move, seat)
        except IllegalMove as error:
            raise BadRecord(f"a sealed answer does not fit its game: {error}") from None
    return state


def read_json(file: BinaryIO) -> Any:
    """What a record's file holds. Raises BadRecord."""
    if len(data := file.read(MOST_BYTES + 1)) > MOST_BYTES:
        raise BadRecord(f"a record holds at most {MOST_BYTES:,} bytes")
    try:
        return json.loads(data)
    except (json.JSONDecodeError, UnicodeDecodeError):
        raise BadRecord("this is not a record; a record is a JSON file") from None
    except RecursionError:
        raise BadRecord("this is nested too deeply for a record") from None
    except ValueError:
        raise BadRecord(_TOO_LARGE) from None


def unpack(record: Any) -> tuple[Game, int, dict[str, Any], list[RecordStep]]:
    """Its game, players, options and steps. Raises BadRecord."""
    match record:
        case {"format": int(version)} if _is_huge(version):
            raise BadRecord(_TOO_LARGE)
        case {"format": int(version)} if version > RECORD_FORMAT:
            raise BadRecord(f"this record is in format {version}, which needs a newer Backline")
        case {
            "format": 1,
            "players": int(players),
            "options": dict(options),
            "sources": [_, *_] as sources,
            "steps": list(steps),
        }:
            if len(steps) > MOST_MOVES and sum(type(it) is str for it in steps) > MOST_MOVES:
                raise BadRecord(f"a record holds at most {MOST_MOVES:,} moves")
            if any(map(_is_huge, (players, *options.values()))):
                raise BadRecord(_TOO_LARGE)
            if not all(isinstance(k, str) and isinstance(v, int | str) for k, v in options.items()):
                raise BadRecord(
                    "each of a record's options is a whole number, a name, true or false"
                )
            game = _game_of(sources)
            try:
                return game, players, game.manifest.settle(players, options), steps
            except ValueError as error:
                raise BadRecord(f"the record does not fit its game: {_printable(error)}") from None
    raise BadRecord("this is not a record: one has a format, players, options, sources and steps")


def notes_in(record: dict[str, Any]) -> list[PinnedNote]:
    """In the order of their moves. Older records could hold any key, so misfits are passed over."""
    notes = []
    for note in given[:_MOST_NOTES] if isinstance(given := record.get("notes"), list) else ():
        match note:
            case {"move": int(move), "seat": int(seat), "text": str(text)} if (
                0 <= move <= MOST_MOVES and 0 <= seat < limits.SEATS
            ):
                line = " ".join(
                    text[: limits.TEXT_LENGTH].encode(errors="replace").decode().split()
                )
                notes.append(PinnedNote(move, seat, CONTROL_CHARACTERS.sub("", line)))
    return sorted(notes, key=lambda note: note.move)


def _game_of(data: Sequence[Any]) -> Game:
    """A record comes from anywhere, but loading holds each source to the limits of a folder."""
    if len(data) > _MOST_SOURCES:
        raise BadRecord(f"a record holds at most {_MOST_SOURCES} sources")
    try:
        sources = [Source.from_json(source) for source in data]
    except ValueError as error:
        raise BadRecord(f"this is not a record: {error}") from None
    try:
        return load_game(sources)
    except ContentError as error:
        raise BadRecord(f"the record's game does not load: {error.summary}") from error


def _is_huge(value: object) -> bool:
    """Content can hold no such number, and Python will not print the largest."""
    return isinstance(value, int) and value.bit_length() >= 64


def _printable(error: Exception) -> str:
    return CONTROL_CHARACTERS.sub("?", str(error))[:300]

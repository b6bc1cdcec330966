"""Writes a game so far as a scenario: its chance and its moves, which give the position exactly."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import cast

from backline_engine.chance import Namer
from backline_engine.game import Game
from backline_engine.playback import Playback, RecordStep
from backline_engine.state import State
from backline_rules.content.file_names import SCENARIO_FOLDER
from backline_rules.content.sources import path_in
from backline_rules.ir.program import Scenario

_WIDTH = 88
_MOST_MOVES_LISTED = 8


def save_scenario(state: State, folder: Path) -> Path:
    """Adds a file to the scenarios of the game or mod in `folder`. Raises OSError."""
    scenarios = path_in(folder, SCENARIO_FOLDER)
    scenarios.mkdir(exist_ok=True)
    number = next(n for n in count(1) if not (scenarios / f"saved-{n}.rules").exists())
    path = scenarios / f"saved-{number}.rules"
    text = scenario_text(state, f"Saved position {number}")
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    return path


def scenario_text(state: State, name: str) -> str:
    """A scenario that passes, and ends at the position of `state`."""
    name = " ".join(name.replace('"', "'").split())
    settings = ", ".join(
        f"{key} = {json.dumps(it, ensure_ascii=False)}" for key, it in state.options.items()
    )
    head = f'scenario "{name}" for {state.players} player{"s" * (state.players != 1)}'
    opening = _body(state.game.opening) if state.game.opening else ""
    steps = "\n".join([*opening.splitlines(), *_lines(state), _last_line(state)])
    return (
        "# Saved during play. Add your own moves and expectations at the end.\n"
        "# If a later edit makes this game impossible, delete the file.\n\n"
        f"{head}{f' with {settings}' if settings else ''}:\n{textwrap.indent(steps, '    ')}\n"
    )


def _body(scenario: Scenario) -> str:
    after = scenario.place.file.text.splitlines()[scenario.place.line :]
    lines = takewhile(lambda line: not re.match(r"[^\s#]", line), after)
    return textwrap.dedent("\n".join(line for line in lines if not line.startswith("#"))).strip()


class _Retelling(Playback):
    """A record does not say which of its outcomes were rolls and which shuffles; a replay does."""

    def __init__(self, steps: Sequence[RecordStep]) -> None:
        super().__init__(steps)
        self.were_shuffles: list[bool] = []

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        self.were_shuffles.append(False)
        return super().roll(faces, times, name)

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        self.were_shuffles.append(True)
        return super().shuffle(cards, name)


def _lines(state: State) -> Iterator[str]:
    game, steps = cast(Game, state.game), state.steps()
    retelling = _Retelling(steps)
    again = game.before_set_up(state.players, state.options, retelling)
    game.begin(again)
    retelling.play_moves(again.play)
    were_shuffles = iter(retelling.were_shuffles)
    items = {item for kind in game.program.kinds.values() for item in kind.ids}

    # A move's outcomes are told before the move, so it is held back until they have gone by.
    moves: list[str] = []
    held: list[str] = []
    for step in steps:
        if isinstance(step, str):
            moves, held = moves + held, [f'"{step}"']
            continue
        is_shuffle = next(were_shuffles)
        if not (outcomes := [it if it in items else _seat_or_number(it) for it in step["chance"]]):
            continue
        yield from _listing("play", moves)
        moves = []
        if is_shuffle:
            text = f"chance [{', '.join(outcomes)}]"
            yield from textwrap.wrap(text, _WIDTH, subsequent_indent="    ", break_long_words=False)
        else:
            yield from _listing("chance", outcomes)
    yield from _listing("play", moves + held)
    for seat, sealed in state.sealed.items():
        yield from (f'play "{move}" as players[{seat + 1}]' for move in sealed)


def _seat_or_number(outcome: str) -> str:
    if outcome.startswith("seat"):
        return f"seats[{int(outcome.removeprefix('seat')) + 1}]"
    return outcome


def _listing(verb: str, entries: Sequence[str]) -> Iterator[str]:
    for line in textwrap.wrap(
        ", ".join(entries), _WIDTH - len(verb), break_long_words=False, break_on_hyphens=False
    ):
        yield f"{verb} {line.removesuffix(',')}"


def _last_line(state: State) -> str:
    moves = state.moves()
    if state.to_act is None:
        return f"expect winners == [{', '.join(f'players[{it + 1}]' for it in state.winners)}]"
    if len(moves) <= _MOST_MOVES_LISTED:
        return "offers " + ", ".join(f'"{move}"' for move in moves)
    return f"expect deciding is players[{state.to_act + 1}]"

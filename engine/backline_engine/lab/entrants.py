"""Who can take a seat in the lab: a built-in level, or a bot of the user's own."""

import copy
import importlib
import inspect
import random
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

from backline_engine.bots import LEVELS, Bot, bot, on_offer
from backline_engine.state import State
from backline_rules.diagnostics import listed, suggest


class BotError(Exception):
    """A user's bot could not be loaded, raised an exception or chose no legal move."""


def enter(name: str, seed: int) -> Bot:
    """A fresh bot for one game. `name` is a level, `FILE.py:NAME` or `MODULE:NAME`."""
    if name in LEVELS:
        return bot(name, seed)
    if ":" not in name:
        hint = suggest(name, LEVELS) or f"; the levels are {listed(LEVELS, 'and')}"
        raise BotError(f'no bot is called "{name}"{hint}; name one of your own as FILE.py:CLASS')
    return _OwnBot(name, seed)


class _OwnBot:
    def __init__(self, name: str, seed: int) -> None:
        self._name = name
        self._dice = random.Random(seed)
        with self._running():
            found = _find(name)
            # So that a bot which calls `random.choice` repeats too.
            random.seed(self._dice.getrandbits(64))
            self._bot = _made_from(found, self._dice.getrandbits(32))
        if not callable(getattr(self._bot, "choose", None)):
            raise BotError(f"{name} has no method choose(state)")

    def choose(self, state: State, seat: int | None = None) -> str:
        seat = state.to_act if seat is None else seat
        assert seat is not None
        # The bot is not told its seat, so that must be the one to act.
        sample = state.reopened(seat).sample(seat, self._dice.getrandbits(64))
        offered, moves = sample.moves(), state.moves(seat)
        with self._running():
            move = self._bot.choose(sample)
        if not isinstance(move, str) or move not in (*offered, *moves):
            raise BotError(f"{self._name} chose {move!r:.80}, which is not a move on offer")
        return on_offer(move, moves, self._dice)

    @contextmanager
    def _running(self) -> Iterator[None]:
        try:
            # What it prints must not end up inside a report.
            with redirect_stdout(sys.stderr):
                yield
        except BotError:
            raise
        except (Exception, SystemExit) as error:
            raise BotError(f"{self._name}: {self._where(error)}{error!r}") from error

    def _where(self, error: BaseException) -> str:
        file = self._name.rpartition(":")[0]
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename == file]
        return f"line {own[-1].lineno}: " if own else ""


@cache
def _find(name: str) -> Any:
    where, _, attribute = name.rpartition(":")
    if not where.endswith(".py"):
        names = vars(importlib.import_module(where))
    elif Path(where).is_file():
        # As when Python runs a file, it can import those beside it.
        sys.path.append(str(Path(where).resolve().parent))
        names = runpy.run_path(where, run_name=Path(where).stem)
    else:
        raise BotError(f"there is no file {where}")
    if attribute not in names:
        raise BotError(f'{where} has no "{attribute}"{suggest(attribute, names)}')
    return names[attribute]


def _made_from(found: Any, seed: int) -> Any:
    """An object is copied, or what it learned in one game would depend on which came before."""
    if not (inspect.isclass(found) or inspect.isfunction(found)):
        return copy.deepcopy(found)
    takes_seed = "seed" in inspect.signature(found).parameters
    return found(**{"seed": seed} if takes_seed else {})

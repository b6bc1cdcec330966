"""Loads each game once. A game may begin where one of its scenarios ends.

That scenario travels in the game's sources, so a table, its bots and its record need not know.
"""

import copyreg
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock, RLock
from weakref import WeakValueDictionary

from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.runtime.layout import CHANCE, HISTORY, LOG
from backline_engine.scenarios.runner import ScenarioRun
from backline_engine.state import State
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError, Diagnostic
from backline_rules.ir.program import Scenario

_OPENING = "opening"
"""An entry among the last source's files. No file on disk is ever read under this name."""

_GAMES_KEPT, _CHARACTERS_KEPT = 16, 1_000_000
"""A loaded and compiled game takes about 75 bytes for each character of its files."""
_kept: dict[tuple[Source, ...], Game] = {}
"""The one that was last asked for comes last."""
_in_use: WeakValueDictionary[tuple[Source, ...], Game] = WeakValueDictionary()
"""A catalogue or a table may hold a game for longer than it is kept here."""
_keeping = Lock()


def load_game(sources: Sequence[Source]) -> Game:
    """`sources` are a game and then its mods. Raises ContentError."""
    key = tuple(sources)
    game = _in_use.get(key) or _new_game(key)
    with _keeping:
        _kept.pop(key, None)
        _kept[key] = game = _in_use.setdefault(key, game)
        while len(_kept) > _GAMES_KEPT or (len(_kept) > 1 and _kept_size() > _CHARACTERS_KEPT):
            del _kept[next(iter(_kept))]
    return game


_loading_own, _loading_sent = RLock(), RLock()
"""Every thread that loads slows a server's loop, so loads take turns. What players have sent, which
is called AUTHOR/FOLDER, may be slow to load, and has a queue of its own."""


def _kept_size() -> int:
    return sum(len(text) for key in _kept for source in key for text in source.files.values())


def _new_game(sources: tuple[Source, ...]) -> Game:
    with _loading_sent if any("/" in it.name for it in sources) else _loading_own:
        return (_OpenedGame if _OPENING in sources[-1].files else Game)(sources)


def opening_with(game: Game, scenario: Scenario) -> Game:
    """`game`, beginning where its `scenario` ends. Raises ContentError if play cannot go on."""
    run = ScenarioRun.of(game, scenario)
    if failure := run.through(scenario, checking=False):
        raise ContentError([failure])
    if run.state.over:
        message = "the game is over when this scenario ends, so there is nothing left to play"
        raise ContentError([Diagnostic.at(scenario.place, message)])
    *earlier, last = game.sources
    return load_game([*earlier, replace(last, files={**last.files, _OPENING: str(scenario.place)})])


class _OpenedGame(Game):
    def __init__(self, sources: Sequence[Source]) -> None:
        super().__init__(sources)
        place = sources[-1].files[_OPENING]
        self.opening = next((it for it in self.program.scenarios if str(it.place) == place), None)

    def begin(self, state: State) -> None:
        """The scenario takes the place of set-up. The state's chance and record start after it."""
        if not (scenario := self.opening):
            return super().begin(state)
        if (state.players, state.options) != (scenario.players, scenario.options):
            raise ValueError(f'"{scenario.name}" sets its own number of players and options')
        s = state.slots
        chance, history, is_logged = s[CHANCE], s[HISTORY], s[LOG] is not None
        s[LOG] = ()
        if failure := ScenarioRun(state).through(scenario, checking=False):
            raise RuleError(f"{scenario.place}: {failure.message}")
        s[CHANCE], s[HISTORY], s[LOG] = chance, history, s[LOG] if is_logged else None
        return None


# Closures cannot be pickled, so another process compiles the game for itself.
for _kind in (Game, _OpenedGame):
    copyreg.pickle(_kind, lambda game: (load_game, (game.sources,)))

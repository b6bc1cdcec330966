"""Games that begin where a scenario ends.

The scenario travels in the game's sources, so a table, its bots and its record need not know.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from backline_engine.errors import RuleError
from backline_engine.runtime.layout import CHANCE, HISTORY, LOG
from backline_engine.testing.scenarios.runner import ScenarioRun
from backline_rules.content.sources import Source
from backline_rules.diagnostics import ContentError, Diagnostic
from backline_rules.ir.program import Program, Scenario

if TYPE_CHECKING:
    from backline_engine.game import Game
    from backline_engine.state import State

_MARKER = "opening"
"""An entry among the last source's files. No file on disk is ever read under this name."""


def opening_with(game: Game, scenario: Scenario) -> Game:
    """`game`, beginning where its `scenario` ends. Raises ContentError if play cannot go on."""
    # A game begins through this module, so it cannot be imported before it is needed.
    from backline_engine.game import load_game

    run = ScenarioRun.of(game, scenario)
    if failure := run.through(scenario, checking=False):
        raise ContentError([failure])
    if run.state.over:
        message = "the game is over when this scenario ends, so there is nothing left to play"
        raise ContentError([Diagnostic.at(scenario.place, message)])
    *earlier, last = game.sources
    return load_game([*earlier, replace(last, files={**last.files, _MARKER: _key(scenario)})])


def opening_of(sources: Sequence[Source], program: Program) -> Scenario | None:
    key = sources[-1].files.get(_MARKER)
    return next((it for it in program.scenarios if _key(it) == key), None) if key else None


def begin(state: State) -> None:
    """Takes a state that is not yet set up to its first decision."""
    if state.game.opening:
        _run_opening(state, state.game.opening)
    else:
        state.machine.begin(state.slots)


def _run_opening(state: State, scenario: Scenario) -> None:
    """Takes the place of set-up. The state's own chance and record start after it."""
    if (state.players, state.options) != (scenario.players, scenario.options):
        raise ValueError(f'"{scenario.name}" sets its own number of players and options')
    s = state.slots
    chance, history, is_logged = s[CHANCE], s[HISTORY], s[LOG] is not None
    s[LOG] = ()
    if failure := ScenarioRun(state).through(scenario, checking=False):
        raise RuleError(f"{scenario.place}: {failure.message}")
    s[CHANCE], s[HISTORY], s[LOG] = chance, history, s[LOG] if is_logged else None


def _key(scenario: Scenario) -> str:
    return str(scenario.place)

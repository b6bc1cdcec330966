"""The engine's conformance suite, with the real table screen to look at."""

from collections.abc import Iterator
from typing import Any, cast

from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.messages import LogLine
from backline_engine.protocol import Seat, Snapshot
from backline_engine.state import State
from backline_engine.testing.conformance.suite import Failure, Suite
from backline_ui.cells.moments import frames
from backline_ui.cells.scene import SMALLEST, WIDE, Scene
from backline_ui.cells.table_topics import look_topics
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS

_LOG_LINES = 40


def check_games(game: Game, games: int, seed: int = 0) -> Iterator[Failure]:
    """Plays `games` random games at each number of players, sharing them among the options."""
    return Suite(game, draw).failures(games, seed)


def draw(state: State, viewer: int | None) -> Any:
    """The table at both sizes, its latest moments, and looking around. Raises RuleError."""
    game = cast(Game, state.game)
    people = [Seat(f"Player {seat + 1}", "person") for seat in range(state.players)]
    snapshot = Snapshot(
        code="TEST",
        game=game,
        options=state.options,
        status="finished" if state.over else "playing",
        revision=0,
        seats=(*people, *(Seat(name, "scripted") for name in state.scripted_seats)),
        watchers=0,
        seat=viewer,
        sight=state.sight(viewer),
        to_act=state.to_act,
        decision=state.decision() if viewer == state.to_act else None,
        feed=tuple(state.log(viewer)[-_LOG_LINES:]),
        standings=tuple(state.standings()) if state.over else (),
    )
    drawn: list[Any] = []
    for size in (SMALLEST, WIDE):
        scene = Scene(snapshot, *size)
        if scene.problem:
            raise RuleError(scene.problem)
        drawn += [scene.header(()), scene.without_moves, *scene.log, *scene.board(frozenset())]
    moments = {
        line.moment.name: line
        for line in snapshot.feed
        if isinstance(line, LogLine) and line.moment and line.moment.name in game.screen.moments
    }
    try:
        drawn += [frame.block for line in moments.values() for frame in frames(scene, line)]
    except DRAWING_ERRORS as error:
        raise RuleError(str(error)) from None
    if not state.over:
        drawn += [(topic.title, topic.lines(WIDE[0])) for topic in look_topics(snapshot)]
    return drawn

"""The engine's conformance suite, with the real table screen to look at."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from backline_engine.errors import RuleError
from backline_engine.game import Game
from backline_engine.messages import LogLine
from backline_engine.protocol import Preferences
from backline_engine.state import State
from backline_engine.testing.conformance.suite import Failure, Suite
from backline_rules.screen.model import NARROW, WIDE
from backline_ui.cells.moments import frames
from backline_ui.cells.scene import Scene
from backline_ui.cells.table_topics import look_topics
from backline_ui.presenting.drawing_memo import DRAWING_ERRORS
from backline_ui.presenting.offline import snapshot_of

_LOG_LINES = 40


def check_games(game: Game, games: int) -> Iterator[Failure]:
    """Plays `games` random games at each number of players, sharing them among the options."""
    return Suite(game, draw).failures(games)


def draw(state: State, viewer: int | None) -> Any:
    """The table at two sizes, its latest moments, and looking around. Raises RuleError.

    The larger size changes with the turn, so that a game comes to each that its screen has.
    """
    labels = [f"Player {seat + 1}" for seat in range(state.players)]
    snapshot = snapshot_of(
        state, labels, viewer, Preferences(), 0, choosing=viewer in state.deciding
    )
    snapshot = replace(snapshot, feed=snapshot.feed[-_LOG_LINES:])
    drawn: list[Any] = []
    pages = snapshot.game.screen.pages
    larger = sorted({WIDE}.union(*(page.arrangements for page in pages)) - {NARROW})
    for size in (NARROW, larger[state.turn % len(larger)]):
        scene = Scene(snapshot, *size)
        if scene.problem:
            raise RuleError(scene.problem)
        drawn += [scene.header(()), scene.without_moves, *scene.log, *scene.board(frozenset())]
    animated = snapshot.game.screen.moments
    moments = {
        line.moment.name: line
        for line in snapshot.feed
        if isinstance(line, LogLine) and line.moment and line.moment.name in animated
    }
    try:
        drawn += [frame.block for line in moments.values() for frame in frames(scene, line)]
    except DRAWING_ERRORS as error:
        raise RuleError(str(error)) from None
    if not state.over:
        drawn += [(topic.title, topic.lines(WIDE[0])) for topic in look_topics(snapshot)]
    return drawn

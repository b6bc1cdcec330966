"""The shortcuts that make the machine quick change nothing that anyone can see."""

import random

import pytest

import backline
from backline_engine.analysis import risk
from backline_engine.closures import compiled
from backline_engine.closures.expressions.compiler import ExpressionCompiler
from backline_engine.closures.expressions.simplifier import Simplifier
from backline_engine.closures.steps.compiler import StepCompiler
from backline_engine.game import Game
from backline_rules.ir import instructions as ir
from tests.support.shipped import GAMES

pytestmark = pytest.mark.slow

MOST_MOVES = 150
# Without the shortcuts, a position of chess takes as long as many of any other game.
FEWER_MOVES = {"chess": 20}


def every_step_may_fail(graph, simplified):
    horizon = ir.Roll | ir.Shuffle | ir.MarkTurn | ir.EndGame | ir.Gather | ir.EndAnswer
    return [risk.SAFE if isinstance(it, horizon) else risk.MAY_FAIL for it in graph.code]


def turn_off(patch):
    patch.setattr(Simplifier, "simplified", lambda self, expr: expr)
    for shortcut in ("_remembered", "_verdicts", "_direct_slot"):
        patch.setattr(ExpressionCompiler, shortcut, lambda *_: None)
    patch.setattr(StepCompiler, "_is_plain_return", lambda *_: False)
    patch.setattr(compiled, "irrelevant", lambda *_: set())
    patch.setattr(risk, "assess", every_step_may_fail)


def transcript(game, players, seed):
    state, dice, seen = game.new(players, seed), random.Random(seed), []
    while not state.over and len(seen) < FEWER_MOVES.get(game.id, MOST_MOVES):
        # Not the reasons: one that follows a change which look-ahead skips is worded more briefly.
        refused = [it.id for it in state.decision().refusals]
        seen.append((state.view(state.to_act), refused, state.scores))
        state.play(dice.choice(state.moves()))
    return seen, [line.text for line in state.log(0)]


@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_the_same_with_every_optimisation_off(name, monkeypatch):
    game = backline.load(name)
    tables = [(game.player_counts[0], 1), (game.player_counts[-1], 2)]
    quick = [transcript(game, *table) for table in tables]

    turn_off(monkeypatch)
    slow = Game(game.sources)

    assert [transcript(slow, *table) for table in tables] == quick
    assert slow.machine.compiled.irrelevant == set()

"""What look-ahead should offer seat 0, found by playing every way on."""

import pytest

from backline import RuleError
from backline_engine.runtime.layout import FUEL, PC
from tests.support.sketches import played


def can_be_completed(state, move):
    """By really playing every way on, with no look-ahead at all."""
    machine, s = state.machine, state.slots[:]
    option = every_option(state)[move]
    try:
        machine.play(s, move, option)
    except RuleError as error:
        assert "a requirement failed" in str(error)
        return False
    after = type(state)(state.game, state.players, state.options, s)
    return after.to_act != 0 or any(can_be_completed(after, it) for it in every_option(after))


def every_option(state):
    s = state.slots[:]
    s[FUEL] = 10_000
    branches = state.machine.compiled.menus[s[PC]].branches
    return {move: option for branch in branches for move, option in branch.options(s).items()}


def compared_decisions(state):
    expected = [move for move in every_option(state) if can_be_completed(state, move)]
    if not expected:
        with pytest.raises(RuleError, match="stuck"):
            state.moves()
        return 1
    assert state.moves() == expected
    count = 1
    for move in expected[:2]:
        after = played(state.clone(), move)
        count += compared_decisions(after) if after.to_act == 0 else 0
    return count

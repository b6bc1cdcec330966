"""Counts that have been published for the example games."""

import json
from collections import Counter

import pytest

import backline
from tests.support.perft import PERFT, after, chess_from, sequences


@pytest.mark.slow
def test_tic_tac_toe_has_255168_games():
    known = {}

    def endings(state, marks):
        # Every order of the same marks leads on to the same games.
        if marks not in known:
            known[marks] = Counter([tuple(state.winners)] if state.over else [])
            for move in state.moves():
                known[marks] += endings(after(state, move), marks | {(move, state.to_act)})
        return known[marks]

    counts = endings(backline.load("tic-tac-toe").new(), frozenset())

    assert counts == {(0,): 131_184, (1,): 77_904, (0, 1): 46_080}
    assert len(known) == 5_478


def test_connect_four_has_117649_openings_of_six_moves():
    assert sequences(backline.load("connect-four").new(), 6) == 117_649


@pytest.mark.parametrize("name", PERFT)
def test_chess_has_the_published_numbers_of_moves_and_replies(name, tmp_path):
    # The longer sequences are counted in tests/open_spiel.
    position, counts = PERFT[name]
    state = chess_from(position, tmp_path).new()

    assert [sequences(state, 1), sequences(state, 2)] == counts[:2]


def test_kuhn_poker_has_12_information_states():
    game = backline.load("kuhn-poker")
    deals = {json.dumps(it.steps()): it for it in (game.new(2, seed) for seed in range(100))}

    def views(state):
        if not state.over:
            yield json.dumps(state.view(state.to_act))
        for move in state.moves():
            yield from views(after(state, move))

    assert len(deals) == 6
    assert len({view for deal in deals.values() for view in views(deal)}) == 12

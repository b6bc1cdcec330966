"""Plays Hex move for move with OpenSpiel's, at each size, with and without the swap rule."""

from random import Random

import pytest

import backline

pyspiel = pytest.importorskip("pyspiel", reason="run: make test-openspiel")


def action(move, size):
    verb, cell = move.split(":")
    return size * size if verb == "swap" else (int(cell[1:]) - 1) * size + ord(cell[0]) - ord("a")


@pytest.mark.parametrize("swap", [False, True])
@pytest.mark.parametrize("size", [5, 7, 9, 11, 13])
def test_both_offer_the_same_moves_and_name_the_same_winner(size, swap):
    game = backline.load("hex")
    their_game = pyspiel.load_game("hex", {"num_cols": size, "num_rows": size, "swap": swap})
    for seed in range(30):
        ours = game.new(options={"size": size, "swap_rule": swap})
        other, random = their_game.new_initial_state(), Random(seed)
        while not ours.over:
            assert ours.to_act == other.current_player()
            assert sorted(action(move, size) for move in ours.moves()) == other.legal_actions()
            swaps = [move for move in ours.moves() if move.startswith("swap")]
            move = random.choice(swaps if swaps and seed % 2 else ours.moves())
            ours.play(move)
            other.apply_action(action(move, size))

        assert other.is_terminal()
        assert [2 * share - 1 for share in ours.returns] == other.returns()

"""Plays chess move for move with OpenSpiel's, and counts the longer sequences of moves."""

from collections import Counter
from random import Random

import pytest

import backline
from tests.support.perft import PERFT, chess_from, sequences

pyspiel = pytest.importorskip("pyspiel", reason="run: make test-openspiel")

LETTERS = {"queen": "q", "rook": "r", "bishop": "b", "knight": "n"}


def long_notation(move):
    _, *parts = move.split(":")
    return "".join(LETTERS.get(part, part) for part in parts)


def at_random(random, moves, played):
    return random.choice(moves)


def seeking_rare_moves(random, moves, played):
    rare = [move for move in moves if not move.startswith("go:")]
    return random.choice(rare if rare and random.random() < 0.5 else moves)


def going_back(random, moves, played):
    back = ":".join(["go", *played[-2].split(":")[2:0:-1]]) if len(played) > 1 else None
    return back if back in moves and random.random() < 0.5 else random.choice(moves)


def play_in_step(game, seed, pick):
    """Gives the kinds of move that were made, and the reason for the end."""
    ours, other = game.new(), pyspiel.load_game("chess").new_initial_state()
    random, played = Random(seed), []
    while not ours.over:
        assert not other.is_terminal(), played
        # OpenSpiel's White is player 1.
        assert ours.to_act == 1 - other.current_player()
        actions = {
            pyspiel.chess.action_to_move(action, other.board()).to_lan(): action
            for action in other.legal_actions()
        }
        assert sorted(map(long_notation, ours.moves())) == sorted(actions), played
        played.append(pick(random, ours.moves(), played))
        ours.play(played[-1])
        other.apply_action(actions[long_notation(played[-1])])
    assert other.is_terminal(), played
    assert [2 * share - 1 for share in ours.returns] == other.returns()[::-1]
    return {move.split(":")[0] for move in played} | {ours.outcome().reason[0].text}


def test_both_offer_the_same_moves_and_end_alike():
    game, met = backline.load("chess"), Counter()
    for pick in (at_random, seeking_rare_moves, going_back):
        for seed in range(12):
            met.update(play_in_step(game, seed, pick))

    # Four kinds of move, checkmate and four kinds of draw.
    assert len(met) == 9, met


@pytest.mark.parametrize(
    ("name", "length"), [*((name, 3) for name in PERFT), ("start", 4)], ids=str
)
def test_the_published_counts_of_longer_sequences(name, length, tmp_path):
    position, counts = PERFT[name]

    assert sequences(chess_from(position, tmp_path).new(), length) == counts[length - 1]

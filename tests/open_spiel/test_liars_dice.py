"""Plays Liar's dice in step with OpenSpiel's. We roll, and it is told.

Its game is one round for two players with as many dice each. Only the dice as a whole decide a
challenge, so it can follow any round of ours with an even number of them. Its bid is one move, and
ours is two: a face, and then an amount.
"""

from itertools import cycle
from random import Random

import pytest

import backline

pyspiel = pytest.importorskip("pyspiel", reason="run: make test-openspiel")

FACES = ["ones", "twos", "threes", "fours", "fives", "stars"]


def whole_moves(state):
    """Every way to finish the turn, by OpenSpiel's name for it."""
    found = {}
    for move in state.moves():
        if move == "call":
            found["Liar"] = [move]
            continue
        trial = state.clone()
        trial.play(move)
        face = FACES.index(move.removeprefix("bid:")) + 1
        found |= {f"{amount}-{face}": [move, amount] for amount in trial.moves()}
    return found


def dice_of(state):
    return [seat["dice"] for seat in state.view(None)["seats"]]


def play_a_round(ours, random):
    """The seats that OpenSpiel says won and lost the challenge."""
    dice = dice_of(ours)
    still_in = [seat for seat in range(ours.players) if dice[seat]]
    other = pyspiel.load_game("liars_dice", {"numdice": sum(dice) // 2}).new_initial_state()
    for seat, roll in zip(still_in, ours.steps()[-len(still_in) :], strict=True):
        assert sorted(ours.view(seat)["seats"][seat]["cup"]) == sorted(roll["chance"])
        for face in roll["chance"]:
            assert len(other.chance_outcomes()) == len(FACES)
            other.apply_action(FACES.index(face))

    turns, seat_of = cycle(sorted(still_in, key=lambda seat: seat < ours.to_act)), {}
    while not other.is_terminal():
        seat_of[other.current_player()] = seat = next(turns)
        assert ours.deciding == [seat]
        actions = {other.action_to_string(it): it for it in other.legal_actions()}
        moves = whole_moves(ours)
        assert moves.keys() == actions.keys()
        # Mostly small raises, so that a bid is often true when it is called.
        names = list(actions)
        chosen = random.choice(names if random.random() < 0.05 else [*names[:8], *names[-1:] * 2])
        for move in moves[chosen]:
            ours.play(move)
        other.apply_action(actions[chosen])
    return seat_of[other.returns().index(1)], seat_of[other.returns().index(-1)]


@pytest.mark.parametrize(("players", "dice"), [(2, 1), (2, 2), (2, 5), (3, 2), (6, 1)])
def test_a_single_round_has_the_same_bids_and_winner(players, dice):
    game = backline.load("liars-dice")
    for seed in range(200):
        ours = game.new(players, seed, {"starting_dice": dice, "single_round": True})

        winner, _ = play_a_round(ours, Random(seed))

        assert ours.winners == [winner]


@pytest.mark.parametrize(("players", "dice"), [(2, 5), (3, 3), (6, 2)])
def test_in_a_whole_game_the_loser_of_a_round_loses_a_die(players, dice):
    game = backline.load("liars-dice")
    for seed in range(20):
        ours, random = game.new(players, seed, {"starting_dice": dice}), Random(seed)
        while not ours.over:
            left = dice_of(ours)
            if sum(left) % 2:  # OpenSpiel cannot play this round.
                ours.play(random.choice(ours.moves()))
                continue

            _, loser = play_a_round(ours, random)

            left[loser] -= 1
            assert dice_of(ours) == left

"""What an extra move costs inside the same `turn of`, against the same game with a new turn."""

import random
import time
from textwrap import indent

import pytest

from tests.support.sketches import whole_game

KALAH = """
each player has:
    points: number
    pits: number from 0 per 1..6, starting at 4
the table has:
    again: truth
to move_once:
    choose pit from 1..6 where pits[pit] > 0
    let rival = first(every p in players where p != you)
    let seeds = pits[pit]
    set pits[pit] to 0
    for each step in 1..seeds:
        let place = (pit + step - 1) % 13 + 1
        if place < 7: gain 1 pits[place]
        else if place == 7: gain 1 points
        else: gain 1 rival.pits[place - 7]
    set again to (pit + seeds) % 13 == 7
    if sum(pits) == 0 or sum(rival.pits) == 0:
        for each p in players: gain sum(p.pits) p.points
        end the game
"""
BOXES = """
each player has:
    points: number
the table has:
    drawn: truth per 1..40
    again: truth
define across(box: number) = box + box / 4
define is_closed(box: number) = drawn[box + 1] and drawn[box + 5] and drawn[21 + across(box)] and drawn[22 + across(box)]
to move_once:
    choose line from 1..40 where not drawn[line]
    set drawn[line] to true
    let closed = count(every box in 0..15 where is_closed(box)) - sum(p.points for each p in players)
    gain closed points
    set again to closed > 0
    if all(drawn): end the game
"""  # noqa: E501
ONE_TURN = "turn of player:\n    set again to true\n    while again: move_once"
NEW_TURNS = "set again to true\nwhile again:\n    turn of player: move_once"


def written(rules, turn):
    play = (
        f"to play:\n    while true:\n        for each player in players:\n{indent(turn, ' ' * 12)}"
    )
    return whole_game(f"{rules}{play}\nrank players by points\n", players="[2]")


def compiled(game):
    return game.playouts(3_000, seed=1).moves


def on_closures(game):
    dice, moves = random.Random(1), 0
    for seed in range(30):
        state = game.new(seed=seed)
        while not state.over:
            state.play(dice.choice(state.moves()))
            moves += 1
    return moves


def seconds(play, game):
    began = time.process_time()
    play(game)
    return time.process_time() - began


@pytest.mark.parametrize("play", [compiled, on_closures])
@pytest.mark.parametrize("rules", [KALAH, BOXES], ids=["kalah", "dots and boxes"])
def test_an_extra_move_is_no_slower_in_the_same_turn(rules, play):
    same, new = written(rules, ONE_TURN), written(rules, NEW_TURNS)
    assert play(same) == play(new)

    rounds = [(seconds(play, same), seconds(play, new)) for _ in range(5)]

    ratio = min(it for it, _ in rounds) / min(it for _, it in rounds)
    print(f"{ratio:.2f} times as long")
    assert ratio < 1.2

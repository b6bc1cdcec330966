"""Plays Goofspiel in step with OpenSpiel's, whose cards count from 0. We shuffle for both."""

from random import Random

import pytest

import backline

pyspiel = pytest.importorskip("pyspiel", reason="run: make test-openspiel")


@pytest.mark.parametrize(("players", "cards"), [(2, 3), (2, 4), (2, 13), (3, 5), (4, 8), (5, 13)])
def test_both_offer_the_same_bids_in_any_order_and_give_the_same_points(players, cards):
    game, seats = backline.load("goofspiel"), list(range(players))
    theirs = pyspiel.load_game(
        "goofspiel", {"players": players, "num_cards": cards, "returns_type": "total_points"}
    )
    for seed in range(100):
        ours, other = game.new(players, seed, {"cards": cards}), theirs.new_initial_state()
        random = Random(seed)
        (shuffle,) = ours.steps()
        for prize in map(int, shuffle["chance"][:-1]):
            assert ours.view(None)["table"]["prizes"][-1] == prize
            assert prize - 1 in dict(other.chance_outcomes())
            other.apply_action(prize - 1)
            waiting, bids = seats.copy(), {}
            for seat in random.sample(seats, players):
                assert ours.deciding == waiting
                for it in waiting:
                    assert [int(move) - 1 for move in ours.moves(it)] == other.legal_actions(it)
                bids[seat] = random.choice(ours.moves(seat))
                ours.play(bids[seat], seat)
                waiting.remove(seat)
            other.apply_actions([int(bids[seat]) - 1 for seat in seats])

        # OpenSpiel plays the last cards by itself.
        for seat in random.sample(seats, players):
            (last_card,) = ours.moves(seat)
            ours.play(last_card, seat)

        points = other.returns()
        assert ours.over
        assert other.is_terminal()
        assert ours.scores == points
        assert ours.winners == [seat for seat in seats if points[seat] == max(points)]

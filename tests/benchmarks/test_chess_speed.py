"""How long it takes to list the legal moves of a chess position."""

import statistics
import time

from tests.benchmarks.baselines import hold, sized
from tests.support.perft import PERFT, after, chess_from

REPLIES = sized(50, quick=2)


def milliseconds(state, move):
    # The move is timed too, since the engine may begin on the list as it comes to the decision.
    began = time.process_time()
    after(state, move).moves()
    return 1000 * (time.process_time() - began)


def test_listing_the_moves_of_a_position(tmp_path):
    means = {}
    for name, (position, _) in PERFT.items():
        state = chess_from(position, tmp_path).new()
        times = [milliseconds(state, move) for move in state.moves()[:REPLIES]]
        means[name] = statistics.mean(times)

    print("\nIn ms: " + "; ".join(f"{name} {mean:.1f}" for name, mean in means.items()))
    hold("chess: a move and the list of replies, ms", max(means.values()))

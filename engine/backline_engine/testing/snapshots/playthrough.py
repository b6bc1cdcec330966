"""A whole seeded game, a line for each turn."""

from itertools import groupby, islice, pairwise

from backline_engine.game import Game
from backline_engine.testing.snapshots.steady import steady_game

_MOST_MOVES = 3000
_MOST_TURNS_SHOWN = 120


def playthrough(game: Game) -> str:
    """Scores are given as changes, so that a card which pays more alters only its own turns."""
    positions = [
        (state.turn, state.to_act, move, state.scores, state.winners)
        for state, move in islice(steady_game(game, 0), _MOST_MOVES)
    ]
    lines = []
    for (turn, seat), group in groupby(pairwise(positions), key=lambda pair: pair[0][:2]):
        pairs = list(group)
        before, after = pairs[0][0][3], pairs[-1][1][3]
        gains = ", ".join(
            f"player {at + 1} {new - old:+}"
            for at, (old, new) in enumerate(zip(before, after, strict=True))
            if new != old
        )
        moves = " ".join(str(pair[0][2]) for pair in pairs)
        lines.append(f"turn {turn}, player {(seat or 0) + 1}: {moves}{gains and f' => {gains}'}")
    if (skipped := len(lines) - _MOST_TURNS_SHOWN) > 1:
        lines[_MOST_TURNS_SHOWN // 2 : -_MOST_TURNS_SHOWN // 2] = [f"({skipped} lines left out)"]
    *_, scores, winners = positions[-1]
    won = " and ".join(f"player {seat + 1}" for seat in winners)
    ending = f"won by {won}" if winners else f"not over after {_MOST_MOVES:,} moves"
    return "\n".join([*lines, f"scores {', '.join(map(str, scores))}: {ending}"])

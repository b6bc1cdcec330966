"""Random play that an edit disturbs as little as it can.

With one stream of random numbers, a new card or one more legal move would change all that follows.
Here each card and move is ranked by a hash of its own id, so the others keep their order.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import groupby, islice, pairwise

from backline_engine.chance import Chance, Namer
from backline_engine.game import Game
from backline_engine.runtime.layout import CHANCE
from backline_engine.state import State

_MOST_MOVES = 3000
_MOST_TURNS_SHOWN = 120


def _rank(*key: object) -> int:
    return int.from_bytes(blake2b(repr(key).encode(), digest_size=8).digest())


class SteadyChance:
    def __init__(self, *key: object) -> None:
        self._key = key
        self._draws = 0

    def roll(self, faces: Sequence[int], times: int, name: Namer) -> list[int]:
        self._draws += 1
        return [faces[_rank(self._key, self._draws, die) % len(faces)] for die in range(times)]

    def shuffle(self, cards: Sequence[int], name: Namer) -> list[int]:
        self._draws += 1
        copies: Counter[str] = Counter()

        def rank(card: int) -> int:
            copies[name(card)] += 1
            return _rank(self._key, self._draws, name(card), copies[name(card)])

        return sorted(cards, key=rank)

    def fork(self) -> Chance:
        twin = SteadyChance(*self._key)
        twin._draws = self._draws
        return twin


def steady_game(game: Game, seed: int) -> Iterator[tuple[State, str | None]]:
    """Each position of a game for the fewest players, with the move then made; None at the end.

    It is one state throughout, so clone any position that is to be kept.
    """
    state = game.before_set_up(game.player_counts[0], {}, SteadyChance(seed))
    game.begin(state)
    turn, made = state.turn, 0
    while not state.over:
        made = made + 1 if state.turn == turn else 0
        turn = state.turn
        move = min((_rank(seed, turn, made, it), it) for it in state.moves())[1]
        yield state, move
        state.slots[CHANCE] = SteadyChance(seed, turn, made)
        state.play(move)
    yield state, None


def playthrough(game: Game) -> str:
    """A whole seeded game, a line for each turn.

    Scores are given as changes, so that a card which pays more alters only its own turns.
    """
    positions = [
        (state.turn, state.to_act, move, state.scores, state.winners if state.over else None)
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
    if winners is None:
        ending = f"not over after {_MOST_MOVES:,} moves"
    else:
        ending = "won by " + (" and ".join(f"player {seat + 1}" for seat in winners) or "nobody")
    return "\n".join([*lines, f"scores {', '.join(map(str, scores))}: {ending}"])

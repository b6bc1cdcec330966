"""Random play that an edit disturbs as little as it can.

With one stream of random numbers, a new card or one more legal move would change all that follows.
Here each card and move is ranked by a hash of its own id, so the others keep their order.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b

from backline_engine.chance import Chance, Namer
from backline_engine.game import Game
from backline_engine.runtime.layout import CHANCE
from backline_engine.state import State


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

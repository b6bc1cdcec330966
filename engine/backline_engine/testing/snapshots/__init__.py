"""Short descriptions of a game's content, made so that editing one item changes few of them."""

from collections.abc import Mapping
from functools import lru_cache

from backline_engine.game import Game
from backline_engine.testing.snapshots.items import describe_items
from backline_engine.testing.snapshots.steady import playthrough

PLAYTHROUGH = "playthrough"


# Each mod of a game is compared with that game.
@lru_cache(maxsize=4)
def describe(game: Game) -> Mapping[str, str]:
    """A text for each item, under `kind.id`, and one for a whole game, under PLAYTHROUGH."""
    return describe_items(game) | {PLAYTHROUGH: playthrough(game)}

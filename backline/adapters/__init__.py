"""Games for OpenSpiel and PettingZoo. Each library is loaded only when it is asked for."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from backline.library import Folder, load
from backline_engine.game import Game
from backline_rules import limits


def openspiel(
    game: Game | Folder,
    players: int | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    utility: str | None = None,
    max_game_length: int = limits.GAME_MOVES,
) -> Any:
    """A `pyspiel.Game`. Raises ValueError for a table that cannot be."""
    adapter = _adapter("spiel_game", extra="openspiel", libraries=("pyspiel",))
    return adapter.SpielGame(_tree(game, players, options, utility, max_game_length))


def pettingzoo(
    game: Game | Folder,
    players: int | None = None,
    options: Mapping[str, Any] | None = None,
    *,
    utility: str | None = None,
    max_game_length: int = limits.GAME_MOVES,
    render_mode: str | None = None,
) -> Any:
    """A `pettingzoo.AECEnv`. Raises ValueError for a table that cannot be."""
    adapter = _adapter("zoo_environment", extra="pettingzoo", libraries=("pettingzoo", "gymnasium"))
    return adapter.environment(_tree(game, players, options, utility, max_game_length), render_mode)


def _adapter(module: str, extra: str, libraries: tuple[str, ...]) -> Any:
    try:
        return import_module(f"{__name__}.{module}")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in libraries:
            raise
        message = f"backline.{extra} needs the {extra} extra: pip install 'backline[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from None


def _tree(game: Game | Folder, *settings: Any) -> Any:
    from backline_engine.game_tree.tree import tree_of

    return tree_of(game if isinstance(game, Game) else load(game), *settings)

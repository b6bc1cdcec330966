"""A game tree as a `pyspiel.Game`."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pyspiel

from backline.library import load, shipped_games
from backline_engine.game import Game
from backline_engine.game_tree import recall
from backline_engine.game_tree.extent import extent_of
from backline_engine.game_tree.tensors import Parts, tensors_of
from backline_engine.game_tree.tree import Node, Tree, tree_of
from backline_rules import limits
from backline_rules.content.sources import read_source

_Type = pyspiel.GameType
_DEFAULTS = {
    "game": "tic-tac-toe",
    "players": 0,
    "options": "",
    "utility": "",
    "max_game_length": limits.GAME_MOVES,
}
_UTILITIES = {
    "zero_sum": _Type.Utility.ZERO_SUM,
    "identical": _Type.Utility.IDENTICAL,
    "general_sum": _Type.Utility.GENERAL_SUM,
}

_named_games: dict[str, Game] = {}
"""OpenSpiel serialises a game as a line of parameters, in which the rules can only be named."""


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, tree: Tree) -> None:
        self._tree, extent = tree, extent_of(tree)
        tensors_of(tree)  # A game that is too large to observe is refused now.
        info = pyspiel.GameInfo(
            num_distinct_actions=len(tree.actions.names),
            max_chance_outcomes=tree.outcomes.count,
            num_players=tree.players,
            min_utility=extent.least,
            max_utility=extent.most,
            utility_sum=0.0 if tree.utility.shape == "zero_sum" else None,
            max_game_length=extent.actions,
        )
        game_type = _game_type(
            tree.game.name,
            tree.game.player_counts,
            has_chance=bool(tree.outcomes.count),
            hides_something=tree.hides_something,
            utility=tree.utility.shape,
        )
        super().__init__(game_type, info, _parameters(tree))

    def __reduce__(self) -> tuple[type[SpielGame], tuple[Tree]]:
        return SpielGame, (self._tree,)

    def new_initial_state(self) -> SpielState:
        return SpielState(self, self._tree.root)

    def action_to_string(self, player: int, action: int) -> str:
        return self._tree.name(action, of_chance=player == pyspiel.PlayerId.CHANCE)

    def max_chance_nodes_in_history(self) -> int:
        return extent_of(self._tree).draws

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> _Observer:
        # Asked for its default observer, OpenSpiel passes the parameters alone.
        if isinstance(iig_obs_type, dict):
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise ValueError(f"an observer takes no parameters, and was given {params}")
        wanted = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        return _Observer(self._tree, wanted)


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: SpielGame, node: Node) -> None:
        super().__init__(game)
        self._at = _Place(node)

    def __str__(self) -> str:
        return recall.whole_truth(self._at.node)

    def __deepcopy__(self, memo: object) -> Any:
        return self.clone()

    def __reduce__(self) -> tuple[Callable[..., SpielState], tuple[Tree, list[int]]]:
        return _state_after, (self._at.node.tree, self.history())

    def current_player(self) -> int:
        node = self._at.node
        if node.seat is None:
            return int(pyspiel.PlayerId.CHANCE if node.draw else pyspiel.PlayerId.TERMINAL)
        return node.seat

    def is_terminal(self) -> bool:
        return self._at.node.is_terminal

    def returns(self) -> list[float]:
        return self._at.node.returns()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self._at.node.chances()

    def record(self) -> dict[str, Any]:
        return self._at.node.record()

    def _legal_actions(self, player: int) -> list[int]:
        return list(self._at.node.offered)

    def _apply_action(self, action: int) -> None:
        self._at = _Place(self._at.node.child(action))

    def _action_to_string(self, player: int, action: int) -> str:
        return self._at.node.name(action, of_chance=player == pyspiel.PlayerId.CHANCE)


class _Place:
    """OpenSpiel serialises a state by pickling its attributes. This keeps the rules out of that."""

    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node

    def __deepcopy__(self, memo: object) -> _Place:
        return self

    def __reduce__(self) -> tuple[Callable[..., _Place], tuple[Any, ...]]:
        return _place_after, (_parameters(self.node.tree), self.node.history())


class _Observer:
    def __init__(self, tree: Tree, wanted: Any) -> None:
        if not wanted.public_info or wanted.private_info == pyspiel.PrivateInfoType.ALL_PLAYERS:
            raise ValueError("an observer sees what one seat sees, or what a spectator does")
        self._is_spectator = wanted.private_info == pyspiel.PrivateInfoType.NONE
        self._words = recall.information_state if wanted.perfect_recall else recall.observation
        self._tensors = tensors_of(tree)
        self.tensor = None if wanted.perfect_recall else np.zeros(self._tensors.size, np.float32)
        self.dict: Parts = {} if self.tensor is None else self._tensors.parts(self.tensor)

    def set_from(self, state: SpielState, player: int) -> None:
        if self.tensor is not None:
            self.tensor.fill(0)
            self._tensors.write(self.dict, state._at.node, None if self._is_spectator else player)

    def string_from(self, state: SpielState, player: int) -> str:
        return self._words(state._at.node, None if self._is_spectator else player)


def _state_after(tree: Tree, history: list[int]) -> SpielState:
    state = SpielGame(tree).new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


def _place_after(parameters: Mapping[str, Any], history: list[int]) -> _Place:
    return _Place(_tree_from(parameters).node_after(history))


def _parameters(tree: Tree) -> dict[str, Any]:
    game, players, options, utility, max_game_length = tree.settings
    return {
        "game": _name_of(game),
        "players": players,
        "options": ";".join(f"{name}:{value}" for name, value in options),
        "utility": utility,
        "max_game_length": max_game_length,
    }


@lru_cache(maxsize=16)
def _name_of(game: Game) -> str:
    """Any process can load a shipped game by its name. Others are known by their content."""
    name, folder = game.id, shipped_games().get(game.id)
    if not folder or game.sources != (read_source(folder),):
        digest = hashlib.sha256("".join(it.digest for it in game.sources).encode()).hexdigest()
        name = f"{re.sub(r'[^A-Za-z0-9-]', '_', name)}@{digest[:16]}"
    _named_games[name] = game
    return name


def _tree_from(parameters: Mapping[str, Any]) -> Tree:
    name = parameters["game"]
    if name not in _named_games and re.search("@[0-9a-f]{16}$", name):
        raise ValueError(f"{name} is not loaded here: give that game to backline.openspiel first")
    game = _named_games.get(name) or load(shipped_games().get(name, name))
    known, options = game.manifest.options, {}
    for option, _, text in (it.partition(":") for it in parameters["options"].split(";") if it):
        options[option] = known[option].parse(text) if option in known else text
    players, utility = parameters["players"] or None, parameters["utility"] or None
    return tree_of(game, players, options, utility, parameters["max_game_length"])


def _game_type(
    title: str, counts: tuple[int, ...], *, has_chance: bool, hides_something: bool, utility: str
) -> Any:
    chance, information = _Type.ChanceMode, _Type.Information
    return _Type(
        short_name="backline",
        long_name=title,
        dynamics=_Type.Dynamics.SEQUENTIAL,
        chance_mode=chance.EXPLICIT_STOCHASTIC if has_chance else chance.DETERMINISTIC,
        information=(
            information.IMPERFECT_INFORMATION
            if hides_something
            else information.PERFECT_INFORMATION
        ),
        utility=_UTILITIES[utility],
        reward_model=_Type.RewardModel.TERMINAL,
        max_num_players=max(counts),
        min_num_players=min(counts),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


pyspiel.register_game(
    _game_type(
        "Backline", (1, limits.SEATS), has_chance=True, hides_something=True, utility="general_sum"
    ),
    # OpenSpiel lets go of this after Python has shut down, which aborts unless it is a class.
    type("Loader", (), {"__new__": lambda _, parameters: SpielGame(_tree_from(parameters))}),
)

"""A game tree as a PettingZoo environment, which draws its own chance."""

from __future__ import annotations

import operator
import random
from typing import Any

import numpy as np
from gymnasium import logger, spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

from backline_engine.chance import checked_seed
from backline_engine.errors import IllegalMove
from backline_engine.game_tree import recall
from backline_engine.game_tree.tensors import Parts, Tensor, tensors_of
from backline_engine.game_tree.tree import Node, Tree

_RENDER_MODES = ("ansi", "human")
_LARGEST = float(np.finfo(np.float32).max) / 2


def environment(tree: Tree, render_mode: str | None) -> Any:
    if render_mode not in (None, *_RENDER_MODES):
        raise ValueError(f'render_mode is "ansi", "human" or None, not {render_mode!r}')
    return OrderEnforcingWrapper(Environment(tree, render_mode))


class Environment(AECEnv):  # type: ignore[misc]
    def __init__(self, tree: Tree, render_mode: str | None) -> None:
        super().__init__()
        self._tree, self._node, self._random = tree, tree.root, random.Random()
        self.render_mode = render_mode
        self.metadata = {
            "name": tree.game.id,
            "render_modes": list(_RENDER_MODES),
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(tree.players)]
        size, count = tensors_of(tree).size, len(tree.actions.names)
        if not count:
            raise ValueError(f"{tree.game.name} has no choices, so an agent has nothing to do")
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-_LARGEST, _LARGEST, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in self.possible_agents
        }

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        """With no seed, chance goes on from the last game. `options` cannot change the spaces."""
        if seed is not None:
            self._random.seed(checked_seed(seed))
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[0]
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._go_to(self._tree.root)

    def step(self, action: Any) -> None:
        """Raises IllegalMove, changing nothing, for an action that the mask rules out."""
        if self._node.is_terminal:
            self._was_dead_step(action)
            return
        try:
            number = operator.index(action)
        except TypeError:
            raise IllegalMove(f"an action is a whole number, not {action!r}") from None
        self._go_to(self._node.child(number))

    def observe(self, agent: str) -> dict[str, Any]:
        seat, tensors = self._seat(agent), tensors_of(self._tree)
        tensor = np.zeros(tensors.size, np.float32)
        tensors.write(tensors.parts(tensor), self._node, seat)
        mask = np.zeros(len(self._tree.actions.names), np.int8)
        if seat == self._node.seat:
            mask[list(self._node.offered)] = 1
        return {"observation": tensor, "action_mask": mask}

    def render(self) -> str | None:
        if self.render_mode is None:
            logger.warn('to render, give backline.pettingzoo a render_mode of "ansi" or "human"')
            return None
        text = recall.observation(self._node, None)
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def close(self) -> None:
        """It holds nothing that needs closing, but PettingZoo wants this beside `render`."""

    def action_to_string(self, action: int) -> str:
        return self._node.name(operator.index(action), of_chance=False)

    def observation_parts(self, tensor: Tensor) -> Parts:
        return tensors_of(self._tree).parts(tensor)

    def observation_string(self, agent: str) -> str:
        return recall.observation(self._node, self._seat(agent))

    def information_state_string(self, agent: str) -> str:
        return recall.information_state(self._node, self._seat(agent))

    def record(self) -> dict[str, Any]:
        return self._node.record()

    def _seat(self, agent: str) -> int:
        if agent not in self.possible_agents:
            raise ValueError(f"the agents are {', '.join(self.possible_agents)}, not {agent!r}")
        return self.possible_agents.index(agent)

    def _go_to(self, node: Node) -> None:
        while node.draw:
            outcomes, weights = zip(*node.chances(), strict=True)
            node = node.child(self._random.choices(outcomes, weights)[0])
        self._node = node
        if node.seat is not None:
            self.agent_selection = self.agents[node.seat]
        self.rewards = dict(zip(self.agents, node.returns(), strict=True))
        self.terminations = dict.fromkeys(self.agents, node.state.over)
        self.truncations = dict.fromkeys(self.agents, node.is_terminal and not node.state.over)
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

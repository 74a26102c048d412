"""Many games of Snake on one stream, as a vectorised Gymnasium environment."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from snakepit.gym._board import Observation
from snakepit.gym._episodes import ACTIONS, METADATA, Episodes, game_seed, whole_seed
from snakepit.v1.arcade_pb2 import SnakeGame

Infos = dict[str, Any]


class SnakeVectorEnv(VectorEnv[Observation, Any, NDArray[Any]]):
    """Gives what a `SyncVectorEnv` of `SnakeEnv`s would, and takes the same keywords as those."""

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **keywords: Any,
    ) -> None:
        if num_envs < 1:
            raise ValueError(f"`num_envs` must be at least 1, not {num_envs}")
        self.num_envs, self.render_mode = num_envs, render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        self._episodes = Episodes(num_envs, render_mode, **keywords)
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self.single_observation_space = self._episodes.board.space
        self.single_action_space = Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    @property
    def games(self) -> tuple[SnakeGame, ...]:
        """Each environment's game, as the server last gave it."""
        return tuple(self._episodes.games.latest)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Infos]:
        """Environment i gets `seed + i`, or `seed[i]`. The option `reset_mask` resets only some."""
        seeds = self._each_seed(seed)
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise ValueError(f"`reset_mask` must be an array of {self.num_envs} booleans")
        slots = np.flatnonzero(mask).tolist()
        for slot in slots:
            if seeds[slot] is not None:
                self._randoms[slot] = seeding.np_random(seeds[slot])[0]
        self._episodes.reset(slots, [game_seed(seeds[s], self._randoms[s]) for s in slots])
        return self._observe(), {"score": self._episodes.scores * mask, "_score": mask.copy()}

    def step(
        self, actions: Any
    ) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Infos]:
        episodes, infos = self._episodes, Infos()
        directions = episodes.directions(actions, (self.num_envs,))
        restarts = self._done() if self.autoreset_mode == AutoresetMode.NEXT_STEP else []
        rewards, terminated, truncated = episodes.step(directions, self._next_seeds(restarts))
        done = self._done()
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            finals = episodes.board.observe_many([episodes.games.latest[slot] for slot in done])
            for index, slot in enumerate(done):
                final = {key: batch[index] for key, batch in finals.items()}
                self._add_info(infos, {"final_obs": final, "final_info": episodes.info(slot)}, slot)
            episodes.reset(done, self._next_seeds(done))
        else:
            for slot in done:
                self._add_info(infos, episodes.info(slot), slot)
        infos.update(score=episodes.scores.copy(), _score=np.ones(self.num_envs, np.bool_))
        return self._observe(), rewards, terminated, truncated, infos

    def render(self) -> tuple[Any, ...] | None:
        return self._episodes.render(self.render_mode) if self.render_mode else None

    def close_extras(self, **keywords: Any) -> None:
        self._episodes.games.close()

    def __del__(self) -> None:
        """Gymnasium 1.1 closes here, perhaps on the very thread that must read the answers."""

    def _each_seed(self, seed: Any) -> list[int | None]:
        if np.ndim(seed) == 0:
            first = whole_seed(seed)
            super().reset(seed=first)
            return [None if first is None else first + slot for slot in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise ValueError(f"give one seed or {self.num_envs}, not {len(seed)}")
        return [whole_seed(each) for each in seed]

    def _next_seeds(self, slots: Sequence[int]) -> list[str]:
        return [game_seed(None, self._randoms[slot]) for slot in slots]

    def _done(self) -> list[int]:
        return list(np.flatnonzero(self._episodes.done).tolist())

    def _observe(self) -> Observation:
        return self._episodes.board.observe_many(self._episodes.games.latest)

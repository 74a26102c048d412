"""One game of Snake at a time, as a Gymnasium environment."""

from __future__ import annotations

from typing import Any

import gymnasium

from snakepit.gym._board import Observation
from snakepit.gym._episodes import ACTIONS, METADATA, Episodes, game_seed, whole_seed
from snakepit.v1.arcade_pb2 import SnakeGame


class SnakeEnv(gymnasium.Env[Observation, Any]):
    """Snake at a Snakepit server. The actions are 0 up, 1 down, 2 left and 3 right.

    An observation has the `board`, the `head` and the `food` as row and column, and the `direction`
    as an action. The reward is the change in the score.

    Keywords:
        server: its address. Unset, $SNAKEPIT_SERVER, or else http://127.0.0.1:50051.
        token: an API key or a user token. Unset, the first key in $SNAKEPIT_API_KEY, if the
            server is on this machine or is $SNAKEPIT_SERVER.
        timeout, root_certificates: as for `snakepit.Client`.
        max_idle_steps: truncates an episode whose score has not risen for so many steps. Unset,
            four for each cell. `math.inf` is no limit.
        max_episode_steps: truncates any episode of so many steps.
        Any field of SnakeSettings. A cell may be a (row, column). An autopilot ignores the actions.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **keywords: Any) -> None:
        self._episodes = Episodes(1, render_mode, **keywords)
        self.render_mode = render_mode
        self.observation_space = self._episodes.board.space
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)

    @property
    def game(self) -> SnakeGame:
        """The game as the server last gave it, with its `game_id` and its `body` in order."""
        return self._episodes.games.latest[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=whole_seed(seed))
        self._episodes.reset([0], [game_seed(whole_seed(seed), self.np_random)])
        return self._episodes.board.observe(self.game), self._episodes.info(0)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episodes = self._episodes
        [reward], [terminated], [truncated] = episodes.step(episodes.directions(action, ()))
        seen = episodes.board.observe(self.game)
        return seen, float(reward), bool(terminated), bool(truncated), episodes.info(0)

    def render(self) -> Any:
        return self._episodes.render(self.render_mode)[0] if self.render_mode else None

    def close(self) -> None:
        self._episodes.games.close()

"""Games as episodes: seeds, actions, rewards and truncation, for one environment or for many."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from numpy.typing import NDArray

from snakepit.gym._board import RENDER_MODES, Board
from snakepit.gym._games import Games
from snakepit.v1 import arcade_pb2 as arcade

METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 10}
ACTIONS = 4
_IDLE_STEPS_A_CELL = 4


def whole_seed(seed: Any) -> int | None:
    if seed is not None and not (isinstance(seed, (int, np.integer)) and seed >= 0):
        raise ValueError(f"a seed is a whole number from 0, not {seed!r}")
    return None if seed is None else operator.index(seed)


def game_seed(seed: int | None, random: np.random.Generator) -> str:
    """The caller's seed is the game's own, so that any client can play the same game."""
    return str(random.integers(2**63) if seed is None else seed)


class Episodes:
    def __init__(
        self,
        count: int,
        render_mode: str | None,
        *,
        max_episode_steps: float | None = None,
        max_idle_steps: float | None = None,
        **keywords: Any,
    ) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(f"`render_mode` is one of {RENDER_MODES}, not {render_mode!r}")
        # To `gymnasium.make`, -1 steps means no limit.
        if max_episode_steps is None or max_episode_steps == -1:
            max_episode_steps = math.inf
        for name, limit in ("episode", max_episode_steps), ("idle", max_idle_steps):
            if limit is not None and not limit >= 1:
                raise ValueError(f"`max_{name}_steps` must be at least 1, not {limit!r}")
        self.games = Games(count, **keywords)
        settings = self._ask_for_settings()
        self.board = Board(settings)
        self._is_piloted = settings.autopilot != arcade.AUTOPILOT_NONE
        self._max_steps = max_episode_steps
        self._max_idle = max_idle_steps or _IDLE_STEPS_A_CELL * settings.rows * settings.columns
        self.scores, self._steps, self._idle = np.zeros((3, count), np.int64)
        self.done = np.zeros(count, np.bool_)
        # Whether every game is known to be as the caller last saw it.
        self._is_in_step = False

    def reset(self, slots: Sequence[int], seeds: Sequence[str]) -> None:
        with self._changing(all_anew=len(slots) == len(self.done)):
            self._start(slots, seeds)
            self.games.wait()

    def directions(self, actions: Any, shape: tuple[int, ...]) -> NDArray[np.int64]:
        """Checks a step's actions, before anything has changed."""
        given = np.asarray(actions)
        if given.shape != shape:
            raise ValueError(f"the actions must have the shape {shape}, not {given.shape}")
        if given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= ACTIONS:
            raise ValueError(f"an action is 0 (up), 1 (down), 2 (left) or 3 (right), not {actions}")
        steers = given.astype(np.int64).reshape(-1) + arcade.DIRECTION_UP
        return np.full_like(steers, arcade.DIRECTION_UNSPECIFIED) if self._is_piloted else steers

    def step(
        self, directions: NDArray[np.int64], seeds: Sequence[str] = ()
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
        """Each episode's reward, and whether it terminated or was truncated.

        Those that were done begin again with `seeds`, in the same round trip, and take no step.
        """
        goes_on, ended = ~self.done, np.flatnonzero(self.done).tolist()
        if len(ended) != len(seeds):
            self._check_open()
            raise ResetNeeded("an episode is over: reset it before the next step")
        with self._changing():
            self._start(ended, seeds)
            self.games.tick(np.flatnonzero(goes_on).tolist(), directions[goes_on].tolist())
            self.games.wait()
            scores = np.array([game.score for game in self.games.latest], np.int64)
            ends = np.array([game.end for game in self.games.latest])
            rewards, self.scores = scores - self.scores, scores
            self._steps += goes_on
            self._idle = np.where(rewards > 0, 0, self._idle + goes_on)
            at_limit = ends == arcade.SNAKE_END_LIMIT
            terminated = (ends != arcade.SNAKE_END_UNSPECIFIED) & ~at_limit
            truncated = at_limit | (self._steps >= self._max_steps) | (self._idle >= self._max_idle)
            self.done = terminated | truncated
        return rewards.astype(np.float64), terminated, truncated

    def info(self, slot: int) -> dict[str, Any]:
        """It has no game_id, since the same seed and actions must give the same info."""
        game = self.games.latest[slot]
        end = {"end": arcade.SnakeEnd.Name(game.end).removeprefix("SNAKE_END_")} if game.end else {}
        return {"score": game.score, **end}

    def render(self, mode: str) -> tuple[Any, ...]:
        if not self._is_in_step:
            raise ResetNeeded("call reset() before render()")
        return tuple(self.board.render(game, mode) for game in self.games.latest)

    def _ask_for_settings(self) -> arcade.SnakeSettings:
        """The server checks the settings and fills in their defaults, for a game that ends now."""
        try:
            self.games.start([0], [""])
            self.games.wait()
            self.games.end([0])
        except BaseException:
            self.games.abandon()
            raise
        return self.games.latest[0].settings

    def _start(self, slots: Sequence[int], seeds: Sequence[str]) -> None:
        self.games.start(slots, seeds)
        for counts in (self.scores, self._steps, self._idle, self.done):
            counts[slots] = 0

    def _check_open(self) -> None:
        if self.games.is_closed:
            raise ClosedEnvironmentError("the environment is closed")

    @contextmanager
    def _changing(self, all_anew: bool = False) -> Iterator[None]:
        self._check_open()
        if not (self._is_in_step or all_anew):
            raise ResetNeeded("call reset() first, and again after a step or a reset that failed")
        self._is_in_step = False
        yield
        self._is_in_step = True

"""What an agent and a person see of a game: observations, text and pictures."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from snakepit.v1.arcade_pb2 import DIRECTION_UP, SnakeGame, SnakeSettings

Observation = dict[str, Any]

# What a cell of the board holds. The food of `food_kinds[k]` is FOOD + k.
EMPTY, OBSTACLE, BODY, HEAD, FOOD = range(5)

RENDER_MODES = ["ansi", "rgb_array"]
_MARKS = ".#o@*"
_COLOURS = [(24, 28, 36), (128, 132, 140), (56, 160, 84), (176, 240, 128)]
_FOOD_COLOURS = [(232, 64, 56), (248, 200, 48), (176, 104, 232), (72, 168, 248)]
_CELL_PIXELS = 16


class Board:
    def __init__(self, settings: SnakeSettings) -> None:
        """`settings` are as the server gives them, with every default filled in."""
        self._shape = rows, columns = settings.rows, settings.columns
        self._foods = {kind.name: FOOD + k for k, kind in enumerate(settings.food_kinds)}
        self._empty = bytearray(rows * columns)
        for cell in settings.obstacles:
            self._empty[cell.row * columns + cell.column] = OBSTACLE
        last_cell = np.array([rows - 1, columns - 1])
        self.space = spaces.Dict(
            board=spaces.Box(EMPTY, max(self._foods.values()), self._shape, np.int8),
            direction=spaces.Discrete(4),
            food=spaces.Box(0, last_cell, dtype=np.int64),
            head=spaces.Box(0, last_cell, dtype=np.int64),
        )

    def observe_many(self, games: Sequence[SnakeGame]) -> Observation:
        # Setting an item of a bytearray is several times as fast as setting one of NumPy's.
        boards, columns = self._empty * len(games), self._shape[1]
        directions, foods, heads = [], [], []
        for first, game in zip(range(0, len(boards), len(self._empty)), games):
            # A slice is a list, which is quicker to walk than protobuf's own sequence.
            for cell in game.body[::-1]:
                place = first + cell.row * columns + cell.column
                boards[place] = BODY
            head = place
            boards[head] = HEAD
            food = game.food
            if (kind := self._foods.get(food.kind)) is not None:
                cell = food.cell
                place = first + cell.row * columns + cell.column
                boards[place] = kind
            directions.append(game.direction - DIRECTION_UP)
            foods.append(place - first)
            heads.append(head - first)
        return {
            "board": np.frombuffer(boards, np.int8).reshape(len(games), *self._shape),
            "direction": np.array(directions, np.int64),
            "food": np.stack(np.divmod(np.array(foods, np.int64), columns), axis=1),
            "head": np.stack(np.divmod(np.array(heads, np.int64), columns), axis=1),
        }

    def observe(self, game: SnakeGame) -> Observation:
        return {key: batch[0] for key, batch in self.observe_many([game]).items()}

    def render(self, game: SnakeGame, mode: str) -> Any:
        board = self.observe(game)["board"]
        if mode == "ansi":
            rows = [" ".join(_MARKS[min(cell, FOOD)] for cell in row) for row in board]
            return "\n".join([*rows, f"Score {game.score}", ""])
        foods = [_FOOD_COLOURS[k % len(_FOOD_COLOURS)] for k in range(len(self._foods))]
        picture = np.array(_COLOURS + foods, np.uint8)[board]
        return picture.repeat(_CELL_PIXELS, axis=0).repeat(_CELL_PIXELS, axis=1)

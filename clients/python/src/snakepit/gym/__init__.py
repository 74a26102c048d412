"""Snake for Gymnasium. Importing this registers `snakepit/Snake-v0`, single and vectorised."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "snakepit.gym needs Gymnasium: install snakepit-client with its extra `gym`",
        name=error.name,
    ) from error

from snakepit.gym._board import BODY, EMPTY, FOOD, HEAD, OBSTACLE
from snakepit.gym._env import SnakeEnv
from snakepit.gym._vector import SnakeVectorEnv

__all__ = ["BODY", "EMPTY", "FOOD", "HEAD", "OBSTACLE", "SnakeEnv", "SnakeVectorEnv"]

gymnasium.register(
    "snakepit/Snake-v0",
    entry_point="snakepit.gym:SnakeEnv",
    vector_entry_point="snakepit.gym:SnakeVectorEnv",
)

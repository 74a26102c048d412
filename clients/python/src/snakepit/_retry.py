"""Decides which calls may be sent again, after which failures, and how soon."""

import random
import threading
import time

import grpc

from snakepit._errors import reason
from snakepit.v1.common_pb2 import ERROR_REASON_SERVER_FAULT

# Calls with no request_id that are safe to repeat: they store nothing, or they ask for a state
# that a second asking leaves as it is. Any other call without one is sent once.
REPEATABLE = frozenset(
    {
        "/snakepit.v1.GameService/AnalyzeBoard",
        "/snakepit.v1.GameService/DeleteGame",
        "/snakepit.v1.GameService/GetGame",
        "/snakepit.v1.GameService/ListGames",
        "/snakepit.v1.ArcadeService/EndSnakeGame",
        "/snakepit.v1.ArcadeService/GetSnakeGame",
        "/snakepit.v1.ArcadeService/GetSnakeReplay",
        "/snakepit.v1.ArcadeService/ListSnakeGames",
        "/snakepit.v1.UserService/CreateUserToken",
        "/snakepit.v1.UserService/GetSeat",
        "/snakepit.v1.LeaderboardService/DeleteEntries",
        "/snakepit.v1.LeaderboardService/GetLeaderboard",
    }
)

# gRPC reports a connection that breaks mid-call as any of these, by when and how it broke.
_BROKEN = frozenset(
    {
        grpc.StatusCode.UNAVAILABLE,
        grpc.StatusCode.UNKNOWN,
        grpc.StatusCode.INTERNAL,
        grpc.StatusCode.CANCELLED,
    }
)

_FIRST_DELAY = 0.05
_LONGEST_DELAY = 1.0


def is_broken(error: grpc.RpcError) -> bool:
    """Whether another attempt may fare better. A fault in the server would only come again."""
    return error.code() in _BROKEN and reason(error) != ERROR_REASON_SERVER_FAULT


class Backoff:
    """The growing, jittered pauses between the attempts of one call."""

    def __init__(self, timeout: float | None, closed: threading.Event) -> None:
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._closed = closed
        self._delay = _FIRST_DELAY

    def time_left(self) -> float | None:
        return None if self._deadline is None else max(0, self._deadline - time.monotonic())

    def reset(self) -> None:
        self._delay = _FIRST_DELAY

    def pause(self) -> bool:
        """Waits for the next attempt. False if the time ran out, or the client was closed."""
        delay = self._delay * random.uniform(0.5, 1)
        self._delay = min(2 * self._delay, _LONGEST_DELAY)
        left = self.time_left()
        closed = self._closed.wait(delay if left is None else min(delay, left))
        return not closed and self.time_left() != 0

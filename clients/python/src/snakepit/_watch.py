"""What each kind of watcher asks for, what it shows, and when it resumes. It never waits.

`client` is either of the two clients, so what its stubs return may have to be awaited.
"""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import grpc

from snakepit._errors import Failure
from snakepit._retry import Attempts, is_at_limit, is_broken
from snakepit.v1 import arcade_service_pb2 as arcade
from snakepit.v1 import feed_service_pb2 as feed
from snakepit.v1 import game_service_pb2 as games
from snakepit.v1.game_pb2 import GameEvent

Item = TypeVar("Item")


class Watch(ABC, Generic[Item]):
    request: Any
    """Opens the stream just after all that has been taken."""
    has_end = True
    patience = 1
    """How many times the client's `silence` its stream may be quiet."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout

    def begin(self) -> None:
        """The time runs from the first read, as it does for any generator."""
        self.attempts = Attempts(self._timeout)

    @abstractmethod
    def probe(self, client: Any, timeout: float) -> Any:
        """A call that shows the server to be there. An older one's stream may start in silence."""

    @abstractmethod
    def open(self, client: Any) -> Any: ...

    @abstractmethod
    def _take(self, response: Any) -> Item | None: ...

    def take(self, response: Any) -> Item | None:
        """Moves past a response, and gives what the caller should see of it."""
        self.attempts.reset()
        return self._take(response)

    def start_timeout(self, default: float) -> float:
        left = self.attempts.time_left()
        return default if left is None else min(default, left)

    def pause_after(self, error: grpc.RpcError | None) -> float:
        """Seconds until it resumes after a silence or an error. Raises one that ends the watch."""
        if error is None or is_broken(error) or is_at_limit(error):
            return self.attempts.pause_after(error)
        raise error


class MultiplexedWatch(Watch[Item]):
    """A watch that a gateway can carry."""

    kind: str
    """Its field in a Call and in an Answer."""

    @abstractmethod
    def parse(self, item: bytes) -> Item: ...


class GameWatch(MultiplexedWatch[GameEvent]):
    kind = "watch_game"

    def __init__(self, game_id: str, after_sequence: int, timeout: float | None) -> None:
        super().__init__(timeout)
        self.request = games.WatchGameRequest(
            game_id=game_id, after_sequence=after_sequence, heartbeats=True
        )

    def probe(self, client: Any, timeout: float) -> Any:
        request = games.GetGameRequest(game_id=self.request.game_id)
        return client.games.GetGame(request, timeout=timeout)

    def open(self, client: Any) -> Any:
        return client.games.WatchGame(self.request, timeout=self.attempts.time_left())

    def parse(self, item: bytes) -> GameEvent:
        return GameEvent.FromString(item)

    def _take(self, response: games.WatchGameResponse) -> GameEvent | None:
        last, event = self.request.after_sequence, response.event
        if not response.HasField("event") or event.sequence <= last:
            return None
        if event.sequence != last + 1:
            gap = f"the server sent event {event.sequence} after event {last}"
            raise Failure(grpc.StatusCode.DATA_LOSS, gap)
        self.request.after_sequence = event.sequence
        return event


class SnakeWatch(MultiplexedWatch[arcade.WatchSnakeGameResponse]):
    kind = "watch_snake_game"

    def __init__(self, game_id: str, timeout: float | None) -> None:
        super().__init__(timeout)
        self.request = arcade.WatchSnakeGameRequest(game_id=game_id, heartbeats=True)

    def probe(self, client: Any, timeout: float) -> Any:
        request = arcade.GetSnakeGameRequest(game_id=self.request.game_id)
        return client.arcade.GetSnakeGame(request, timeout=timeout)

    def open(self, client: Any) -> Any:
        return client.arcade.WatchSnakeGame(self.request, timeout=self.attempts.time_left())

    def parse(self, item: bytes) -> arcade.WatchSnakeGameResponse:
        return arcade.WatchSnakeGameResponse.FromString(item)

    def _take(
        self, response: arcade.WatchSnakeGameResponse
    ) -> arcade.WatchSnakeGameResponse | None:
        return response if response.WhichOneof("update") else None


class FeedWatch(Watch[feed.WatchFeedResponse]):
    has_end = False
    patience = 2

    def __init__(self, request: feed.WatchFeedRequest, timeout: float | None) -> None:
        super().__init__(timeout)
        self.request = copy.deepcopy(request)

    def probe(self, client: Any, timeout: float) -> Any:
        return client.games.ListGames(games.ListGamesRequest(page_size=1), timeout=timeout)

    def open(self, client: Any) -> Any:
        return client.feed.WatchFeed(self.request, timeout=self.attempts.time_left())

    def _take(self, response: feed.WatchFeedResponse) -> feed.WatchFeedResponse:
        self.request.after_cursor, self.request.from_now = response.cursor, False
        return response

"""The blocking gateway: many games over one stream, for any number of threads."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Generic, TypeVar

import grpc

from snakepit._connection import Connection
from snakepit._multiplex import checked_token, tokens_for, unwrap
from snakepit._watch import GameWatch, SnakeWatch
from snakepit.v1 import arcade_service_pb2 as arcade
from snakepit.v1 import game_service_pb2 as games
from snakepit.v1.game_pb2 import GameEvent

if TYPE_CHECKING:
    from typing_extensions import Self

Request = TypeVar("Request")
Response = TypeVar("Response")


class Gateway:
    """Calls and watches for many games on one stream. Threads may share it.

    They give what the client's own do, at a fraction of the cost. Each game's calls take effect
    in the order in which they were made. `Client.gateway` makes one.
    """

    HoldDice: GatewayMethod[games.HoldDiceRequest, games.HoldDiceResponse]
    RollDiceAndMove: GatewayMethod[games.RollDiceAndMoveRequest, games.RollDiceAndMoveResponse]
    SteerSnake: GatewayMethod[arcade.SteerSnakeRequest, arcade.SteerSnakeResponse]
    TickSnakeGame: GatewayMethod[arcade.TickSnakeGameRequest, arcade.TickSnakeGameResponse]
    CreateGame: GatewayMethod[games.CreateGameRequest, games.CreateGameResponse]
    CreateSnakeGame: GatewayMethod[arcade.CreateSnakeGameRequest, arcade.CreateSnakeGameResponse]
    EndSnakeGame: GatewayMethod[arcade.EndSnakeGameRequest, arcade.EndSnakeGameResponse]

    def __init__(self, connection: Connection, token: str | None = None) -> None:
        self._connection, self._token = connection, token
        self.HoldDice = GatewayMethod(connection, "hold_dice", token)
        self.RollDiceAndMove = GatewayMethod(connection, "roll_dice_and_move", token)
        self.SteerSnake = GatewayMethod(connection, "steer_snake", token)
        self.TickSnakeGame = GatewayMethod(connection, "tick_snake_game", token)
        self.CreateGame = GatewayMethod(connection, "create_game", token)
        self.CreateSnakeGame = GatewayMethod(connection, "create_snake_game", token)
        self.EndSnakeGame = GatewayMethod(connection, "end_snake_game", token)

    def with_token(self, token: str) -> Gateway:
        """A gateway that sends this token, or none if it is empty. It shares the same stream."""
        return Gateway(self._connection, checked_token(token))

    def watch(
        self,
        game_id: str,
        after_sequence: int = 0,
        *,
        player_id: int | None = None,
        timeout: float | None = None,
    ) -> Generator[GameEvent, None, None]:
        """As `Client.watch`. A watcher that is not read holds up nothing, and loses nothing."""
        return self._connection.follow(
            GameWatch(game_id, after_sequence, player_id, timeout), self._token
        )

    def watch_snake(
        self, game_id: str, *, timeout: float | None = None
    ) -> Generator[arcade.WatchSnakeGameResponse, None, None]:
        """As `Client.watch_snake`. A reader that falls behind skips to a fresh snapshot."""
        return self._connection.follow(SnakeWatch(game_id, timeout), self._token)

    def close(self) -> None:
        """Closes the stream, for every token. Its calls and watchers fail with CANCELLED."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class GatewayMethod(Generic[Request, Response]):
    """One RPC of a gateway. A `timeout` is in seconds, and takes the place of the client's."""

    def __init__(self, connection: Connection, kind: str, token: str | None) -> None:
        self._connection, self._kind, self._token = connection, kind, token

    def __call__(self, request: Request, *, timeout: float | None = None) -> Response:
        return self.many([request], timeout=timeout)[0]

    def future(self, request: Request, *, timeout: float | None = None) -> Future[Response]:
        """Makes the call without waiting. Callbacks run on the gateway's thread: do not block."""
        return self._connection.call(
            self._kind, [request], [self._token], timeout, lambda results: unwrap(results)[0]
        )

    def many(
        self,
        requests: Iterable[Request],
        *,
        tokens: Iterable[str] | None = None,
        timeout: float | None = None,
    ) -> list[Response]:
        """Makes all the calls at once, each with its own token if `tokens` are given.

        Once all have ended, it gives their responses in order, or raises the first error.
        """
        return unwrap(self.try_many(requests, tokens=tokens, timeout=timeout))

    def try_many(
        self,
        requests: Iterable[Request],
        *,
        tokens: Iterable[str] | None = None,
        timeout: float | None = None,
    ) -> list[Response | grpc.RpcError]:
        """As `many`, but a call that failed has its error in the list."""
        future = self.future_many(requests, tokens=tokens, timeout=timeout)
        try:
            return future.result()
        finally:
            future.cancel()

    def future_many(
        self,
        requests: Iterable[Request],
        *,
        tokens: Iterable[str] | None = None,
        timeout: float | None = None,
    ) -> Future[list[Response | grpc.RpcError]]:
        """As `try_many`, without waiting."""
        requests = list(requests)
        each = tokens_for(len(requests), tokens, self._token)
        return self._connection.call(self._kind, requests, each, timeout, list)

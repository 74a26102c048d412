"""The asyncio gateway: many games over one stream, for any number of tasks."""

from __future__ import annotations

from collections.abc import AsyncGenerator, Iterable
from typing import TYPE_CHECKING, Generic, TypeVar

import grpc

from snakepit._multiplex import checked_token, tokens_for, unwrap
from snakepit._watch import GameWatch, SnakeWatch
from snakepit.aio._connection import Connection
from snakepit.v1 import arcade_service_pb2 as arcade
from snakepit.v1 import game_service_pb2 as games
from snakepit.v1.game_pb2 import GameEvent

if TYPE_CHECKING:
    from typing_extensions import Self

Request = TypeVar("Request")
Response = TypeVar("Response")


class Gateway:
    """As `snakepit.Gateway`, for the tasks of one event loop. `Client.gateway` makes one."""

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
        """A view that sends this token, or none if it is empty, on the same stream."""
        return Gateway(self._connection, checked_token(token))

    def watch(
        self,
        game_id: str,
        after_sequence: int = 0,
        *,
        player_id: int | None = None,
        timeout: float | None = None,
    ) -> AsyncGenerator[GameEvent, None]:
        """As `snakepit.Gateway.watch`."""
        return self._connection.follow(
            GameWatch(game_id, after_sequence, player_id, timeout), self._token
        )

    def watch_snake(
        self, game_id: str, *, timeout: float | None = None
    ) -> AsyncGenerator[arcade.WatchSnakeGameResponse, None]:
        """As `snakepit.Gateway.watch_snake`."""
        return self._connection.follow(SnakeWatch(game_id, timeout), self._token)

    async def close(self) -> None:
        """As `snakepit.Gateway.close`."""
        await self._connection.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


class GatewayMethod(Generic[Request, Response]):
    """As `snakepit.GatewayMethod`. Calls are ordered by when their coroutines start."""

    def __init__(self, connection: Connection, kind: str, token: str | None) -> None:
        self._connection, self._kind, self._token = connection, kind, token

    async def __call__(self, request: Request, *, timeout: float | None = None) -> Response:
        return (await self.many([request], timeout=timeout))[0]

    async def many(
        self,
        requests: Iterable[Request],
        *,
        tokens: Iterable[str] | None = None,
        timeout: float | None = None,
    ) -> list[Response]:
        """The responses to all of these calls, or the first error. They need no task each."""
        return unwrap(await self.try_many(requests, tokens=tokens, timeout=timeout))

    async def try_many(
        self,
        requests: Iterable[Request],
        *,
        tokens: Iterable[str] | None = None,
        timeout: float | None = None,
    ) -> list[Response | grpc.RpcError]:
        """As `many`, with each error in its call's place."""
        requests = list(requests)
        each = tokens_for(len(requests), tokens, self._token)
        return await self._connection.call(self._kind, requests, each, timeout)

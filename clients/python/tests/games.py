"""Games and checks that several tests share."""

from collections.abc import Iterator
from contextlib import contextmanager

import grpc
import pytest

import snakepit
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as arcade_service
from snakepit.v1 import common_pb2 as common
from snakepit.v1 import game_pb2 as game
from snakepit.v1 import game_service_pb2 as service

# Six closed cells in a row: no game passes them, so it is still on whenever a test strikes.
WALL = dict.fromkeys(range(50, 56), 0)


def solo_game(client: snakepit.Client, seed: str = "") -> service.RollDiceAndMoveRequest:
    """The roll of a new game whose one player always has the dice, so that a repeat would show."""
    rules = game.Rules(turn_order=game.TURN_ORDER_ROTATION)
    created = client.games.CreateGame(
        service.CreateGameRequest(player_ids=[1], rules=rules, seed=seed)
    )
    return service.RollDiceAndMoveRequest(game_id=created.game_id, player_id=1)


def endless_request() -> service.CreateGameRequest:
    rules = game.Rules(turn_order=game.TURN_ORDER_ROTATION)
    return service.CreateGameRequest(
        board_size=10, player_ids=[1], rules=rules, cell_capacities=WALL
    )


def endless_game(client: snakepit.Client) -> service.RollDiceAndMoveRequest:
    """As `solo_game`, but no roll ever wins."""
    game_id = client.games.CreateGame(endless_request()).game_id
    return service.RollDiceAndMoveRequest(game_id=game_id, player_id=1)


def is_full(client: snakepit.Client, game_id: str) -> bool:
    """Whether the server has all the streams that it allows."""
    stream = client.games.WatchGame(service.WatchGameRequest(game_id=game_id))
    try:
        next(stream)
    except grpc.RpcError as error:
        return snakepit.reason(error) == common.ERROR_REASON_LIMIT_REACHED
    stream.cancel()
    return False


def rolls(client: snakepit.Client, game_id: str) -> int:
    return client.games.GetGame(service.GetGameRequest(game_id=game_id)).game.rolls


def manual_snake(client: snakepit.Client, *, wrap: bool = False) -> str:
    settings = arcade.SnakeSettings(manual_clock=True, wrap=wrap)
    request = arcade_service.CreateSnakeGameRequest(settings=settings, seed="test")
    game_id = client.arcade.CreateSnakeGame(request).game_id
    client.arcade.StartSnakeGame(arcade_service.StartSnakeGameRequest(game_id=game_id))
    return game_id


@contextmanager
def fails(
    code: grpc.StatusCode, reason: common.ErrorReason = common.ERROR_REASON_UNSPECIFIED
) -> Iterator[pytest.ExceptionInfo[grpc.RpcError]]:
    with pytest.raises(grpc.RpcError) as failure:
        yield failure
    assert (failure.value.code(), snakepit.reason(failure.value)) == (code, reason)

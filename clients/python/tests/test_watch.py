"""Watchers, across restarts of the server."""

import signal
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import grpc
import pytest
from games import WALL, fails, manual_snake, solo_game
from harness import PATIENCE, Server

import snakepit
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as arcade_service
from snakepit.v1 import common_pb2 as common
from snakepit.v1 import game_service_pb2 as service


def race(client: snakepit.Client, game_id: str, player_id: int) -> dict[int, int]:
    """Plays to the end, and returns the die of each answered roll by its sequence."""
    answered: dict[int, int] = {}
    while True:
        held = client.games.HoldDice(service.HoldDiceRequest(game_id=game_id, player_id=player_id))
        if held.refusal == service.REFUSAL_GAME_ENDED:
            return answered
        if held.success:
            roll = service.RollDiceAndMoveRequest(game_id=game_id, player_id=player_id)
            rolled = client.games.RollDiceAndMove(roll)
            answered[rolled.sequence] = rolled.move.die


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_restart_mid_game_loses_and_repeats_nothing(
    server: Server, client: snakepit.Client, threads: ThreadPoolExecutor, how: signal.Signals
) -> None:
    game_id = client.games.CreateGame(
        service.CreateGameRequest(board_size=10, player_ids=[1, 2], cell_capacities=WALL, seed="a")
    ).game_id
    players = [threads.submit(race, client, game_id, player_id) for player_id in (1, 2)]

    history = []
    for event in client.watch(game_id):
        history.append(event)
        if event.sequence == 20:
            server.stop(how)
            server.start()
            for cell in WALL:
                client.games.SetCellCapacity(
                    service.SetCellCapacityRequest(game_id=game_id, cell=cell)
                )

    assert [event.sequence for event in history] == list(range(1, len(history) + 1))
    seen = {event.sequence: event.moved.die for event in history if event.HasField("moved")}
    assert seen == players[0].result() | players[1].result()
    assert snakepit.verify_dice(history).rolls == len(seen)


def test_a_watcher_starts_after_the_given_sequence(client: snakepit.Client) -> None:
    roll = solo_game(client)
    client.games.RollDiceAndMove(roll)
    client.games.CancelGame(service.CancelGameRequest(game_id=roll.game_id))
    assert [event.sequence for event in client.watch(roll.game_id, 1)] == [2, 3]
    assert list(client.watch(roll.game_id, 3)) == []
    with fails(grpc.StatusCode.OUT_OF_RANGE, common.ERROR_REASON_SEQUENCE_AHEAD):
        next(client.watch(roll.game_id, 4))


def test_a_watcher_of_a_quiet_game_stops_at_its_timeout(client: snakepit.Client) -> None:
    with fails(grpc.StatusCode.DEADLINE_EXCEEDED):
        list(client.watch(solo_game(client).game_id, timeout=0.5))


def test_closing_the_client_frees_a_watcher_in_an_outage(
    server: Server, client: snakepit.Client, threads: ThreadPoolExecutor
) -> None:
    events = client.watch(solo_game(client).game_id)
    next(events)
    server.stop()
    waiting = threads.submit(next, events)
    client.close()
    assert isinstance(waiting.exception(), grpc.RpcError)


def test_a_watcher_waits_for_a_stream_until_another_is_closed(
    tmp_path: Path, threads: ThreadPoolExecutor
) -> None:
    with (
        Server(tmp_path, "--max-streams=1") as server,
        snakepit.Client(server.url, timeout=PATIENCE) as client,
    ):
        game_id = solo_game(client).game_id
        first = client.watch(game_id)
        next(first)
        second = threads.submit(next, client.watch(game_id))
        assert not wait([second], timeout=0.3).done
        first.close()
        assert second.result().sequence == 1


def test_a_snake_watcher_resumes_with_a_fresh_snapshot(
    server: Server, client: snakepit.Client
) -> None:
    game_id = manual_snake(client)
    tick = arcade_service.TickSnakeGameRequest(game_id=game_id)
    updates = client.watch_snake(game_id)
    assert next(updates).snapshot.status == arcade.SNAKE_STATUS_RUNNING
    client.arcade.TickSnakeGame(tick)
    assert next(updates).step.tick == 1

    server.stop()
    server.start()
    assert next(updates).snapshot.tick == 1
    client.arcade.EndSnakeGame(arcade_service.EndSnakeGameRequest(game_id=game_id))
    assert [update.snapshot.end for update in updates] == [arcade.SNAKE_END_GAVE_UP]

"""The blocking gateway, and through it the rules that both gateways share."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

import grpc
import pytest
from games import endless_game, fails, is_full, manual_snake, rolls, solo_game
from google.protobuf.duration_pb2 import Duration
from grpc import StatusCode
from harness import PATIENCE, Relay, Server, wait_until

import snakepit
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as arcade_service
from snakepit.v1 import common_pb2 as common
from snakepit.v1 import game_pb2 as game
from snakepit.v1 import game_service_pb2 as service

KEY = "a-key-for-the-python-tests"


@pytest.fixture
def gateway(client: snakepit.Client) -> Iterator[snakepit.Gateway]:
    with client.gateway() as opened:
        yield opened


def test_threads_lose_repeat_and_reorder_nothing_across_a_crash(
    server: Server, client: snakepit.Client, gateway: snakepit.Gateway, threads: ThreadPoolExecutor
) -> None:
    games = [endless_game(client) for _ in range(4)]
    played = [threads.submit(gateway.RollDiceAndMove.many, [roll] * 150) for roll in games]
    watchers = [gateway.watch(roll.game_id) for roll in games]
    histories = [list(islice(events, 20)) for events in watchers]
    server.stop()
    lasts = [gateway.RollDiceAndMove.future(roll) for roll in games]
    server.start()

    for answers, last, events, history in zip(played, lasts, watchers, histories):
        history += islice(events, 132)
        assert [event.sequence for event in history] == list(range(1, 153))
        assert [(it.sequence, it.move) for it in [*answers.result(), last.result()]] == [
            (event.sequence, event.moved) for event in history[1:]
        ]
    assert [rolls(client, roll.game_id) for roll in games] == [151] * 4


def test_a_roll_whose_answer_is_lost_is_rolled_once(
    server: Server, client: snakepit.Client
) -> None:
    with closing(Relay(server)) as relay, snakepit.Client(relay.url, timeout=PATIENCE) as far:
        roll = solo_game(far)
        relay.mute = True
        answer = far.gateway().RollDiceAndMove.future(roll)
        wait_until(lambda: rolls(client, roll.game_id))
        relay.cut()
        assert answer.result().sequence == 2
    assert (rolls(client, roll.game_id), roll.request_id) == (1, "")


def test_forty_presses_whose_answers_are_lost_count_once(
    server: Server, client: snakepit.Client
) -> None:
    create = service.CreateGameRequest(player_ids=[1], cell_count=10_000, seed="test")
    game_id = client.games.CreateGame(create).game_id
    with closing(Relay(server)) as relay, snakepit.Client(relay.url, timeout=PATIENCE) as far:
        gateway, events, presses = far.gateway(), client.watch(game_id, 1), []
        gateway.HoldDice(service.HoldDiceRequest(game_id="none"))
        relay.mute = True
        for _ in range(40):
            press = service.HoldDiceRequest(game_id=game_id, player_id=1)
            presses.append(gateway.HoldDice.future(press))
            assert next(events).HasField("dice_held")
            roll = service.RollDiceAndMoveRequest(game_id=game_id, player_id=1)
            assert client.games.RollDiceAndMove(roll).move == next(events).moved
        assert not any(answer.done() for answer in presses)
        relay.cut()
        assert [answer.result().sequence for answer in presses] == list(range(2, 82, 2))
    assert client.games.GetGame(service.GetGameRequest(game_id=game_id)).game.sequence == 81


def test_forty_ticks_count_once_though_the_first_is_sent_again_after_forty_others(
    server: Server, client: snakepit.Client
) -> None:
    with closing(Relay(server)) as relay, snakepit.Client(relay.url, timeout=PATIENCE) as far:
        tick = arcade_service.TickSnakeGameRequest(game_id=manual_snake(far, wrap=True))
        get = arcade_service.GetSnakeGameRequest(game_id=tick.game_id)
        gateway = far.gateway()
        relay.mute = True
        ticks = [gateway.TickSnakeGame.future(tick) for _ in range(40)]
        wait_until(lambda: client.arcade.GetSnakeGame(get).game.tick)
        for _ in range(40):
            client.arcade.TickSnakeGame(tick)
        relay.cut()
        assert [answer.result().game.tick for answer in ticks] == list(range(41, 81))


def test_a_snake_watcher_resumes_with_a_fresh_snapshot_and_ends_with_the_game(
    server: Server, client: snakepit.Client, gateway: snakepit.Gateway
) -> None:
    game_id = manual_snake(client)
    updates = gateway.watch_snake(game_id)
    assert next(updates).snapshot.status == arcade.SNAKE_STATUS_RUNNING
    up = arcade_service.SteerSnakeRequest(game_id=game_id, direction=arcade.DIRECTION_UP)
    assert gateway.SteerSnake(up).tick == 1
    gateway.TickSnakeGame(arcade_service.TickSnakeGameRequest(game_id=game_id))
    assert next(updates).step.tick == 1
    server.stop()
    server.start()
    assert next(updates).snapshot.direction == arcade.DIRECTION_UP
    client.arcade.EndSnakeGame(arcade_service.EndSnakeGameRequest(game_id=game_id))
    assert [update.snapshot.end for update in updates] == [arcade.SNAKE_END_GAVE_UP]


def test_errors_are_those_of_plain_calls_and_spare_the_other_calls(
    client: snakepit.Client, gateway: snakepit.Gateway
) -> None:
    good = arcade_service.TickSnakeGameRequest(game_id=manual_snake(client))
    bad = [
        arcade_service.TickSnakeGameRequest(game_id="none"),
        arcade_service.TickSnakeGameRequest(game_id=good.game_id, count=-1),
        arcade_service.TickSnakeGameRequest(game_id="x" * (4 << 20)),
    ]
    *errors, answer = gateway.TickSnakeGame.try_many([*bad, good])
    assert not isinstance(answer, grpc.RpcError)
    assert answer.game.tick == 1
    for request, error in zip(bad, errors):
        assert isinstance(error, grpc.RpcError)
        with fails(error.code(), snakepit.reason(error)) as plain:
            client.arcade.TickSnakeGame(request)
        if snakepit.reason(error):
            assert error.details() == plain.value.details()
    with fails(StatusCode.NOT_FOUND, common.ERROR_REASON_GAME_NOT_FOUND):
        gateway.TickSnakeGame.many([good, *bad])
    with fails(StatusCode.NOT_FOUND, common.ERROR_REASON_GAME_NOT_FOUND):
        next(gateway.watch("none"))
    with fails(StatusCode.OUT_OF_RANGE):
        next(gateway.watch(bad[2].game_id))


def test_a_batch_with_a_mistake_makes_no_call(
    client: snakepit.Client, gateway: snakepit.Gateway
) -> None:
    roll = solo_game(client)
    with pytest.raises(TypeError):
        gateway.RollDiceAndMove.many([roll, service.HoldDiceRequest()])  # type: ignore[list-item]
    with pytest.raises(ValueError, match="one for each request"):
        gateway.RollDiceAndMove.many([roll, roll], tokens=["one"])
    with pytest.raises(TypeError, match="a token is a str"):
        gateway.RollDiceAndMove.many([roll], tokens=[None])  # type: ignore[list-item]
    with fails(StatusCode.DEADLINE_EXCEEDED):
        gateway.RollDiceAndMove(roll, timeout=0)
    assert gateway.RollDiceAndMove.many([]) == []
    assert gateway.RollDiceAndMove(roll).sequence == 2


def test_a_relayed_token_never_borrows_the_key(tmp_path: Path) -> None:
    with (
        Server(tmp_path, "--api-key", KEY) as server,
        snakepit.Client(server.url, token=KEY, timeout=PATIENCE) as client,
    ):
        gateway = client.gateway()
        created = client.games.CreateGame(
            service.CreateGameRequest(player_ids=[1, 2], require_tokens=True)
        )
        hold = service.HoldDiceRequest(game_id=created.game_id, player_id=1)
        with fails(StatusCode.PERMISSION_DENIED, common.ERROR_REASON_NOT_ALLOWED):
            gateway.with_token(created.player_tokens[2]).HoldDice(hold)
        assert gateway.HoldDice.many([hold], tokens=[created.player_tokens[1]])[0].success

        roll = solo_game(client)
        assert gateway.RollDiceAndMove(roll).success
        with fails(StatusCode.UNAUTHENTICATED, common.ERROR_REASON_CREDENTIALS_NEEDED):
            gateway.with_token("").RollDiceAndMove(roll)
        with fails(StatusCode.UNAUTHENTICATED, common.ERROR_REASON_CREDENTIALS_NEEDED):
            next(gateway.with_token("").watch(roll.game_id))


def test_a_player_who_keeps_pressing_keeps_nobody_out_of_the_window(
    client: snakepit.Client, gateway: snakepit.Gateway
) -> None:
    buzzer = game.Buzzer(judge=game.BUZZER_JUDGE_LOTTERY, window=Duration(seconds=2))
    request = service.CreateGameRequest(player_ids=[1, 2], rules=game.Rules(buzzer=buzzer))
    game_id = client.games.CreateGame(request).game_id
    presses = [service.HoldDiceRequest(game_id=game_id, player_id=it) for it in [1] * 20 + [2]]
    results = gateway.HoldDice.try_many(presses)
    # The server lets 16 presses of one player wait in a window.
    errors = {at: it for at, it in enumerate(results) if isinstance(it, grpc.RpcError)}
    assert list(errors) == [16, 17, 18, 19]
    assert {snakepit.reason(it) for it in errors.values()} == {common.ERROR_REASON_LIMIT_REACHED}
    contenders = next(gateway.watch(game_id, 1)).dice_held.contenders
    assert [contender.player_id for contender in contenders] == [1, 2]


def test_more_calls_than_a_server_takes_at_once_are_all_answered(gateway: snakepit.Gateway) -> None:
    holds = [service.HoldDiceRequest(game_id=str(number)) for number in range(6_000)]
    assert {it.refusal for it in gateway.HoldDice.many(holds)} == {service.REFUSAL_GAME_NOT_FOUND}


def test_a_call_that_was_cancelled_or_ran_out_of_time_in_an_outage_is_never_made(
    server: Server, client: snakepit.Client, gateway: snakepit.Gateway
) -> None:
    roll = solo_game(client)
    server.stop()
    assert gateway.RollDiceAndMove.future(roll).cancel()
    with fails(StatusCode.UNAVAILABLE):
        gateway.RollDiceAndMove(roll, timeout=1)
    server.start()
    assert gateway.RollDiceAndMove(roll).sequence == 2


def test_a_watcher_that_nobody_reads_is_unwatched_and_loses_nothing(tmp_path: Path) -> None:
    # The gateway's own stream is one of the two.
    with (
        Server(tmp_path, "--store=memory", "--max-streams=2") as server,
        snakepit.Client(server.url, timeout=PATIENCE) as client,
    ):
        gateway, roll = client.gateway(), endless_game(client)
        events = gateway.watch(roll.game_id)
        assert next(events).sequence == 1
        assert is_full(client, roll.game_id)
        gateway.RollDiceAndMove.many([roll] * 2_000)
        wait_until(lambda: not is_full(client, roll.game_id))
        assert [event.sequence for event in islice(events, 2_000)] == list(range(2, 2_002))

        # One that is dropped gives its place back too.
        gateway.RollDiceAndMove(roll)
        assert next(events).sequence == 2_002
        assert is_full(client, roll.game_id)
        del events
        gc.collect()
        wait_until(lambda: not is_full(client, roll.game_id))


def test_a_watcher_of_a_quiet_game_stops_at_its_timeout(
    client: snakepit.Client, gateway: snakepit.Gateway
) -> None:
    with fails(StatusCode.DEADLINE_EXCEEDED):
        list(gateway.watch(solo_game(client).game_id, timeout=0.2))


def test_closing_the_client_fails_what_waits_and_ends_the_threads(
    server: Server, client: snakepit.Client, gateway: snakepit.Gateway
) -> None:
    roll = solo_game(client)
    events = gateway.watch(roll.game_id)
    next(events)
    server.stop()
    answer = gateway.RollDiceAndMove.future(roll)
    client.close()
    with fails(StatusCode.CANCELLED):
        answer.result()
    with fails(StatusCode.CANCELLED):
        next(events)
    with pytest.raises(ValueError, match="closed"):
        gateway.RollDiceAndMove(roll)
    wait_until(lambda: not any("snakepit" in thread.name for thread in threading.enumerate()))


def test_games_are_created_once_each_though_the_answers_are_lost(
    server: Server, client: snakepit.Client
) -> None:
    request = arcade_service.CreateSnakeGameRequest(settings={"manual_clock": True}, start=True)
    listing = arcade_service.ListSnakeGamesRequest()
    with closing(Relay(server)) as relay, snakepit.Client(relay.url, timeout=PATIENCE) as far:
        gateway = far.gateway()
        assert gateway.CreateGame(service.CreateGameRequest(player_ids=[1])).game.players
        relay.mute = True
        futures = [gateway.CreateSnakeGame.future(request) for _ in range(3)]
        # None waits for another's answer.
        wait_until(lambda: len(client.arcade.ListSnakeGames(listing).games) == 3)
        relay.cut()
        ends = [arcade_service.EndSnakeGameRequest(game_id=it.result().game_id) for it in futures]
        gateway.EndSnakeGame.many(ends)
    games = client.arcade.ListSnakeGames(listing).games
    assert [it.end for it in games] == [arcade.SNAKE_END_GAVE_UP] * 3

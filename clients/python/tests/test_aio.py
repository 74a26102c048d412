"""The asyncio client and its gateway."""

from __future__ import annotations

import asyncio
import gc
import threading
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path

import grpc
import pytest
from games import endless_game, endless_request, fails, is_full, manual_snake, rolls, solo_game
from grpc import StatusCode
from harness import PATIENCE, Relay, Server, wait_until

import snakepit
from snakepit.aio import Client, Gateway
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as arcade_service
from snakepit.v1 import common_pb2 as common
from snakepit.v1 import game_service_pb2 as service
from snakepit.v1.feed_service_pb2 import FEED_CHANGE_CREATED, WatchFeedRequest
from snakepit.v1.game_pb2 import GameEvent

KEY = "a-key-for-the-python-tests"

either_way = pytest.mark.parametrize("multiplexed", [False, True], ids=["plain", "gateway"])


@pytest.fixture
async def aio(server: Server) -> AsyncIterator[Client]:
    async with Client(server.url, timeout=PATIENCE) as connected:
        yield connected


def watcher_of(client: Client, multiplexed: bool) -> Client | Gateway:
    return client.gateway() if multiplexed else client


async def next_sequence(events: AsyncIterator[GameEvent]) -> int:
    return (await events.__anext__()).sequence


@either_way
async def test_a_thousand_watchers_share_one_loop_across_a_crash(
    server: Server, aio: Client, multiplexed: bool
) -> None:
    ids = [(await aio.games.CreateGame(endless_request())).game_id for _ in range(50)]
    moves = [service.RollDiceAndMoveRequest(game_id=each, player_id=1) for each in ids]
    threads_before, gateway = threading.active_count(), aio.gateway()
    watchers = [(gateway if multiplexed else aio).watch(each) for each in ids * 20]

    async def next_of_all() -> list[int]:
        return await asyncio.gather(*map(next_sequence, watchers))

    assert await next_of_all() == [1] * 1_000
    waiting = asyncio.create_task(next_of_all())
    server.stop()
    rolled = asyncio.gather(*map(gateway.RollDiceAndMove, moves))
    await asyncio.to_thread(server.start)
    assert [answer.sequence for answer in await rolled] == [2] * 50
    assert await waiting == [2] * 1_000
    assert threading.active_count() - threads_before < 10
    for events in watchers:
        await events.aclose()


@either_way
async def test_a_roll_whose_answer_is_lost_is_rolled_once(
    server: Server, client: snakepit.Client, multiplexed: bool
) -> None:
    roll = solo_game(client)
    with closing(Relay(server)) as relay:
        async with Client(relay.url, timeout=PATIENCE) as far:
            await far.games.GetGame(service.GetGameRequest(game_id=roll.game_id))
            gateway = far.gateway()
            await gateway.HoldDice(service.HoldDiceRequest())
            relay.mute = True
            call = gateway.RollDiceAndMove(roll) if multiplexed else far.games.RollDiceAndMove(roll)
            answer = asyncio.ensure_future(call)
            await asyncio.to_thread(wait_until, lambda: rolls(client, roll.game_id))
            relay.cut()
            assert (await answer).sequence == 2
    assert (rolls(client, roll.game_id), roll.request_id) == (1, "")


@either_way
async def test_snake_is_watched_to_its_end(
    client: snakepit.Client, aio: Client, multiplexed: bool
) -> None:
    game_id = manual_snake(client)
    updates = watcher_of(aio, multiplexed).watch_snake(game_id)
    assert (await updates.__anext__()).snapshot.status == arcade.SNAKE_STATUS_RUNNING
    await aio.arcade.EndSnakeGame(arcade_service.EndSnakeGameRequest(game_id=game_id))
    assert [update.snapshot.end async for update in updates] == [arcade.SNAKE_END_GAVE_UP]


@either_way
async def test_cancelling_a_watchers_task_gives_its_stream_back(
    tmp_path: Path, multiplexed: bool
) -> None:
    limit = f"--max-streams={2 if multiplexed else 1}"
    with Server(tmp_path, limit) as server, snakepit.Client(server.url) as client:
        game_id = solo_game(client).game_id
        async with Client(server.url) as aio:
            events = watcher_of(aio, multiplexed).watch(game_id)
            await next_sequence(events)
            waiting = asyncio.create_task(next_sequence(events))
            assert await asyncio.to_thread(is_full, client, game_id)
            waiting.cancel()
            await asyncio.to_thread(wait_until, lambda: not is_full(client, game_id))
            assert waiting.cancelled()


@either_way
@pytest.mark.parametrize("in_outage", [False, True])
async def test_closing_the_client_fails_its_watchers(
    server: Server, client: snakepit.Client, aio: Client, multiplexed: bool, in_outage: bool
) -> None:
    events = watcher_of(aio, multiplexed).watch(solo_game(client).game_id)
    await next_sequence(events)
    waiting = asyncio.create_task(next_sequence(events))
    await asyncio.to_thread(server.stop if in_outage else lambda: None)
    await aio.close()
    with fails(StatusCode.CANCELLED):
        await waiting


@either_way
async def test_a_call_that_was_cancelled_or_ran_out_of_time_in_an_outage_is_never_made(
    server: Server, client: snakepit.Client, aio: Client, multiplexed: bool
) -> None:
    roll = endless_game(client)
    call = aio.gateway().RollDiceAndMove if multiplexed else aio.games.RollDiceAndMove
    server.stop()
    cancelled = asyncio.ensure_future(call(roll))
    with fails(StatusCode.UNAVAILABLE):
        await call(roll, timeout=0.5)
    cancelled.cancel()
    await asyncio.to_thread(server.start)
    assert (await call(roll)).sequence == 2
    assert await asyncio.to_thread(rolls, client, roll.game_id) == 1


async def test_the_feed_resumes_after_a_crash(server: Server, aio: Client) -> None:
    responses = aio.watch_feed(WatchFeedRequest(from_now=True, changes=[FEED_CHANGE_CREATED]))
    assert not (await responses.__anext__()).HasField("entry")
    entries = (response.entry async for response in responses if response.HasField("entry"))
    for _ in range(2):
        server.stop()
        await asyncio.to_thread(server.start)
        game_id = (await aio.games.CreateGame(endless_request())).game_id
        assert (await entries.__anext__()).game_id == game_id
    await responses.aclose()


async def test_errors_give_their_reasons_and_fields(aio: Client) -> None:
    bad = service.CreateGameRequest(board_size=5, snakes={3: 9}, player_ids=[1])
    with fails(StatusCode.INVALID_ARGUMENT, common.ERROR_REASON_INVALID_FIELD) as failure:
        await aio.games.CreateGame(bad)
    assert [fault.field for fault in snakepit.field_violations(failure.value)] == ["snakes"]
    with pytest.raises(TypeError, match="takes a protobuf message"):
        await aio.games.GetGame("any")  # type: ignore[arg-type]
    (error,) = await aio.gateway().SteerSnake.try_many([arcade_service.SteerSnakeRequest()])
    assert isinstance(error, grpc.aio.AioRpcError)
    assert snakepit.reason(error) == common.ERROR_REASON_GAME_NOT_FOUND


async def test_a_key_and_tokens_work_over_tls_and_the_dice_are_proven(tmp_path: Path) -> None:
    with Server(tmp_path, "--api-key", KEY, tls=True) as server:
        trusted = server.certificate.read_bytes()
        async with Client(server.url, token=KEY, root_certificates=trusted) as aio:
            with fails(StatusCode.UNAUTHENTICATED, common.ERROR_REASON_CREDENTIALS_NEEDED):
                await aio.with_token("").games.CreateGame(endless_request())
            game_id = (await aio.games.CreateGame(endless_request())).game_id
            roll = service.RollDiceAndMoveRequest(game_id=game_id, player_id=1)
            gateway = aio.gateway()
            await gateway.RollDiceAndMove.many([roll] * 3)
            with fails(StatusCode.UNAUTHENTICATED, common.ERROR_REASON_CREDENTIALS_NEEDED):
                await gateway.with_token("").RollDiceAndMove(roll)
            await aio.games.CancelGame(service.CancelGameRequest(game_id=game_id))
            assert (await aio.verify_game(game_id)).rolls == 3


async def test_a_gateway_that_is_dropped_lives_until_the_client_is_closed(aio: Client) -> None:
    before = len(asyncio.all_tasks())
    aio.gateway()
    await asyncio.sleep(0)
    gc.collect()
    assert len(asyncio.all_tasks()) == before + 1
    await aio.close()
    assert len(asyncio.all_tasks()) == before

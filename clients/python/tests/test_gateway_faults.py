"""What a gateway does about faults that the real server cannot be made to give."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from games import fails
from grpc import StatusCode
from harness import PATIENCE

import snakepit
import snakepit.aio
from snakepit.v1 import game_service_pb2 as service
from snakepit.v1.arcade_service_pb2 import SteerSnakeRequest, SteerSnakeResponse
from snakepit.v1.gateway_service_pb2 import Answer, Call, CallError
from snakepit.v1.gateway_service_pb2 import MultiplexRequest as Request
from snakepit.v1.gateway_service_pb2 import MultiplexResponse as Response

UNAVAILABLE = CallError(code=StatusCode.UNAVAILABLE.value[0])


@contextmanager
def stand_in(answer: Callable[[Call], list[Answer]] | None) -> Iterator[str]:
    """The address of a stand-in server, which has Multiplex if it has `answer`."""

    def multiplex(requests: Iterator[Request], _: Any) -> Iterator[Response]:
        for call in (call for request in requests for call in request.calls):
            if answer and (answers := answer(call)):
                yield Response(answers=answers)

    handler: Any = grpc.stream_stream_rpc_method_handler(
        multiplex, Request.FromString, Response.SerializeToString
    )
    methods = {"Multiplex": handler} if answer else {}
    gateway = grpc.method_handlers_generic_handler("snakepit.v1.GatewayService", methods)
    server = grpc.server(ThreadPoolExecutor(), [gateway])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.stop(None)


def test_no_steer_overtakes_the_retry_of_an_earlier_one() -> None:
    seen: list[str] = []

    def fail_each_once(call: Call) -> list[Answer]:
        seen.append(call.steer_snake.request_id)
        if seen.count(seen[-1]) == 1:
            return [Answer(tag=call.tag, error=UNAVAILABLE)]
        return [Answer(tag=call.tag, steer_snake=SteerSnakeResponse())]

    with stand_in(fail_each_once) as url, snakepit.Client(url, timeout=PATIENCE) as client:
        client.gateway().SteerSnake.many(SteerSnakeRequest(request_id=each) for each in "abc")
    assert "".join(seen) == "aabbcc"


def test_a_roll_that_was_refused_for_want_of_a_failed_press_is_made_again_after_it() -> None:
    presses: list[int] = []

    def fail_the_first_press(call: Call) -> list[Answer]:
        if call.HasField("hold_dice"):
            presses.append(call.tag)
            held = Answer(tag=call.tag, hold_dice=service.HoldDiceResponse(success=True))
            return [held] if len(presses) > 1 else []
        if len(presses) > 1:
            rolled = service.RollDiceAndMoveResponse(success=True)
            return [Answer(tag=call.tag, roll_dice_and_move=rolled)]
        refused = service.RollDiceAndMoveResponse(refusal=service.REFUSAL_DICE_NOT_HELD)
        failed = Answer(tag=presses[0], error=UNAVAILABLE)
        return [failed, Answer(tag=call.tag, roll_dice_and_move=refused)]

    with stand_in(fail_the_first_press) as url, snakepit.Client(url, timeout=PATIENCE) as client:
        gateway = client.gateway()
        held = gateway.HoldDice.future(service.HoldDiceRequest())
        assert gateway.RollDiceAndMove(service.RollDiceAndMoveRequest()).success
        assert held.result().success


def test_a_server_with_no_gateway_says_so_to_every_call() -> None:
    async def steer_with_asyncio(url: str) -> None:
        async with snakepit.aio.Client(url, timeout=PATIENCE) as client:
            await client.gateway().SteerSnake(SteerSnakeRequest())

    with stand_in(None) as url, snakepit.Client(url, timeout=PATIENCE) as client:
        gateway = client.gateway()
        for _ in range(2):
            with fails(StatusCode.UNIMPLEMENTED):
                gateway.SteerSnake(SteerSnakeRequest())
        with fails(StatusCode.UNIMPLEMENTED):
            asyncio.run(steer_with_asyncio(url))

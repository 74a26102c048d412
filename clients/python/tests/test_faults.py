"""Failures that the real server cannot be made to give, against a stand-in."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import grpc
from games import fails
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import StatusCode
from harness import PATIENCE

import snakepit
from snakepit.v1 import common_pb2 as common
from snakepit.v1.game_service_pb2 import ListGamesRequest


@contextmanager
def failing_once(code: StatusCode, reason: str) -> Iterator[snakepit.Client]:
    """A client of a server that fails its first list or watch."""
    failures = [Status(code=code.value[0])]
    failures[0].details.add().Pack(ErrorInfo(domain="snakepit", reason=reason))

    def answer(_: Any, context: grpc.ServicerContext) -> bytes:
        if failures:
            details = failures.pop().SerializeToString()
            context.set_trailing_metadata((("grpc-status-details-bin", details),))
            context.abort(code, "")
        return b""

    methods: dict[str, Any] = {
        "ListGames": grpc.unary_unary_rpc_method_handler(answer),
        "WatchGame": grpc.unary_stream_rpc_method_handler(lambda *call: iter([answer(*call)])),
    }
    games = grpc.method_handlers_generic_handler("snakepit.v1.GameService", methods)
    server = grpc.server(ThreadPoolExecutor(), [games])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        with snakepit.Client(f"http://127.0.0.1:{port}", timeout=PATIENCE) as client:
            yield client
    finally:
        server.stop(None)


def test_a_fault_in_the_server_ends_a_call_and_a_watcher() -> None:
    code, reason = StatusCode.INTERNAL, common.ERROR_REASON_SERVER_FAULT
    with failing_once(code, "SERVER_FAULT") as client, fails(code, reason):
        client.games.ListGames(ListGamesRequest())
    with failing_once(code, "SERVER_FAULT") as client, fails(code, reason):
        list(client.watch("any"))


def test_a_limit_ends_a_call_and_not_a_watcher() -> None:
    code, reason = StatusCode.RESOURCE_EXHAUSTED, common.ERROR_REASON_LIMIT_REACHED
    with failing_once(code, "LIMIT_REACHED") as client, fails(code, reason):
        client.games.ListGames(ListGamesRequest())
    with failing_once(code, "LIMIT_REACHED") as client:
        assert not list(client.watch("any"))

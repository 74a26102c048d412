"""Gives every call of an asyncio stub its credentials, deadline, request_id and retries."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

import grpc
from grpc import aio

from snakepit._errors import closed
from snakepit._retry import Attempts, check_request, is_broken, prepare
from snakepit._settings import Settings, authorization


async def pause(seconds: float, closing: asyncio.Future[None]) -> None:
    await asyncio.wait([closing], timeout=seconds)
    if closing.done():
        raise closed()


def discard(task: asyncio.Future[Any]) -> None:
    """Ends a task whose outcome no longer matters, without asyncio's warning that it was lost."""
    task.cancel()
    task.add_done_callback(lambda task: task.cancelled() or task.exception())


class SafeCalls(aio.UnaryUnaryClientInterceptor):
    def __init__(self, settings: Settings, closing: asyncio.Future[None]) -> None:
        self._settings, self._closing = settings, closing

    async def intercept_unary_unary(
        self, continuation: Callable[..., Any], client_call_details: Any, request: Any
    ) -> Any:
        request, repeatable = prepare(client_call_details.method.decode(), request)
        attempts = Attempts(self._settings.or_default(client_call_details.timeout))
        while True:
            details = client_call_details._replace(timeout=attempts.time_left())
            call = await continuation(details, request)
            try:
                await call
                return call
            except grpc.RpcError as error:
                if not (repeatable and is_broken(error)):
                    raise
                seconds = attempts.pause_after(error)
            await pause(seconds, self._closing)
            attempts.check_deadline()


class Authorized:
    """A channel for one token's stubs. An interceptor would be shared by every token's view."""

    def __init__(self, channel: aio.Channel, token: str) -> None:
        self._channel, self._authorization = channel, authorization(token)

    def unary_unary(self, path: str, **coding: Any) -> Callable[..., Any]:
        return self._authorize(path, self._channel.unary_unary(path, **coding))

    def unary_stream(self, path: str, **coding: Any) -> Callable[..., Any]:
        return self._authorize(path, self._channel.unary_stream(path, **coding))

    def _authorize(self, path: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(request: Any, *, metadata: Any = None, **options: Any) -> Any:
            check_request(path, request)
            metadata = aio.Metadata(*(metadata or ()), *self._authorization)
            return method(request, metadata=metadata, **options)

        return call

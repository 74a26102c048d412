"""A gateway's streams, one after another: what goes out on each, and what its end means."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import grpc

from snakepit._errors import closed
from snakepit._multiplex.calls import Batch, Calls
from snakepit._multiplex.clock import Clock
from snakepit._multiplex.watches import Watcher, Watches
from snakepit._multiplex.wire import ASK_FOR_HEARTBEATS, Outgoing
from snakepit._retry import Attempts, is_at_limit, is_broken
from snakepit._settings import Settings
from snakepit.v1.gateway_service_pb2 import MultiplexResponse

PATH = "/snakepit.v1.GatewayService/Multiplex"


def unwrap(results: list[Any]) -> list[Any]:
    """A batch's responses, or its first error."""
    for result in results:
        if isinstance(result, grpc.RpcError):
            raise result
    return results


class Session:
    def __init__(self, settings: Settings) -> None:
        self._callbacks: list[Callable[[], None]] = []
        self.clock = Clock()
        self.is_closed = False
        self._settings = settings
        self._last_tag = 0
        self.calls = Calls(self.clock, self._callbacks)
        self.watches = Watches(self.clock, self._callbacks, self._new_tag)
        self._streams = Attempts()
        self._is_new = False
        self._silent_at = math.inf
        self._up_until = -math.inf

    def call(
        self,
        kind: str,
        requests: Sequence[Any],
        tokens: Sequence[str | None],
        timeout: float | None,
        on_done: Callable[[Batch], None],
    ) -> Batch:
        """`kind` is the requests' field in a Call. A token of None means the stream's own."""
        self._check_open()
        tags = range(self._last_tag + 1, self._last_tag + 1 + len(requests))
        self._last_tag += len(requests)
        batch = Batch(kind, tags, self._settings.or_default(timeout), on_done)
        self.calls.add(batch, requests, tokens)
        if timeout is not None and timeout <= 0:
            self.calls.expire(batch, None)
        return batch

    def watch(self, watcher: Watcher[Any]) -> None:
        self._check_open()
        self.watches.add(watcher, self._settings.timeout)

    def take_callbacks(self) -> list[Callable[[], None]]:
        """The callbacks that give callers their results. Run them outside any lock."""
        callbacks = self._callbacks.copy()
        self._callbacks.clear()
        return callbacks

    def has_work(self) -> bool:
        return bool(self.calls.open or self.watches.open)

    def opened(self) -> None:
        self._is_new = True
        self._expect_response()

    def can_send(self) -> bool:
        return self._is_new or self.calls.can_send() or self.watches.can_send()

    def send(self) -> bytes:
        """The next MultiplexRequest, with as much as is waiting."""
        message = Outgoing()
        self.watches.send(message)
        self.calls.send(message)
        is_first, self._is_new = self._is_new, False
        return b"".join(message.calls) + (ASK_FOR_HEARTBEATS if is_first else b"")

    def receive(self, response: MultiplexResponse) -> None:
        self._streams.reset()
        self._up_until = math.inf
        self._expect_response()
        calls, watches = self.calls, self.watches
        for answer in response.answers:
            tag = answer.tag
            if (call := calls.open.get(tag)) is not None:
                calls.receive(call, answer)
            elif (watcher := watches.sent.get(tag)) is not None:
                watches.receive(watcher, answer)

    def ended(self, error: grpc.RpcError | None) -> float:
        """Takes the stream's end, and gives the seconds until another may be opened."""
        self._silent_at = math.inf
        self._up_until = min(self._up_until, time.monotonic())
        if error is not None and is_at_limit(error):
            self._up_until = time.monotonic()
        elif error is not None and not is_broken(error):
            self._fail(error)
        pause = self._streams.pause_after(error)
        self.calls.restart(self._streams.unavailable)
        self.watches.restart(self._streams.unavailable)
        return pause

    def tick(self) -> bool:
        """Does what is due. True if the stream has been silent for too long, and must be ended."""
        now, self.clock.due = time.monotonic(), math.inf
        self.calls.tick(now, self._streams.unavailable)
        self.watches.tick(now, self._up_until, self._streams.unavailable)
        if now < self._silent_at:
            self.clock.wake_at(self._silent_at)
            return False
        self._silent_at = math.inf
        return True

    def close(self) -> None:
        self.is_closed = True
        self._fail(closed())

    def _fail(self, error: grpc.RpcError) -> None:
        self.calls.fail(error)
        self.watches.fail(error)

    def _check_open(self) -> None:
        if self.is_closed:
            raise ValueError("the gateway is closed")

    def _expect_response(self) -> None:
        self._silent_at = time.monotonic() + self._settings.silence
        self.clock.wake_at(self._silent_at)

    def _new_tag(self) -> int:
        self._last_tag += 1
        return self._last_tag

"""A gateway's watches: what each holds for its reader, and when it is opened again."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Generic

import grpc

from snakepit._errors import copy_of, from_answer
from snakepit._multiplex.clock import Clock
from snakepit._multiplex.wire import MAX_BYTES, Outgoing, encode, too_large
from snakepit._retry import is_at_limit, is_unavailable, out_of_time
from snakepit._watch import Item, MultiplexedWatch
from snakepit.v1.gateway_service_pb2 import Answer

# A watcher with this much unread is unwatched until its reader has caught up.
_MAX_UNREAD_BYTES = 64 << 10


class Watcher(Generic[Item]):
    """One watch and its unread updates. `wake` runs when a waiting reader has one, or the end."""

    def __init__(
        self, watch: MultiplexedWatch[Item], token: str | None, wake: Callable[[], None]
    ) -> None:
        # The stream's own heartbeats serve for all of its watches.
        watch.request.heartbeats = False
        self.watch, self.token, self.wake = watch, token, wake
        self.tag: int | None = None
        self.resume_at = math.inf
        # As bytes, since a parsed update would keep its whole MultiplexResponse in memory.
        self.unread: deque[bytes] = deque()
        self.unread_bytes = 0
        self.is_behind = False
        self.has_ended = False
        self.error: grpc.RpcError | None = None

    def encode(self, tag: int) -> bytes:
        return encode(tag=tag, token=self.token, **{self.watch.kind: self.watch.request})


class Watches:
    def __init__(
        self, clock: Clock, callbacks: list[Callable[[], None]], new_tag: Callable[[], int]
    ) -> None:
        self._clock, self._callbacks, self._new_tag = clock, callbacks, new_tag
        self.open: dict[Watcher[Any], None] = {}
        self.sent: dict[int, Watcher[Any]] = {}
        self._ready: dict[Watcher[Any], None] = {}
        self._unwatched: deque[int] = deque()

    def add(self, watcher: Watcher[Any], timeout: float) -> None:
        if len(watcher.encode(2**64 - 1)) > MAX_BYTES:
            raise too_large()
        self.open[watcher] = self._ready[watcher] = None
        watcher.watch.begin(timeout)
        self._clock.wake_at(watcher.watch.attempts.deadline)

    def read(self, watcher: Watcher[Item]) -> Item | None:
        """Its next item. None if it has ended well, or if the reader must wait."""
        if not watcher.unread:
            if watcher.error is not None:
                raise watcher.error
            return None
        item = watcher.unread.popleft()
        watcher.unread_bytes -= len(item)
        if watcher.is_behind and not watcher.unread and not watcher.has_ended:
            watcher.is_behind = False
            self._ready[watcher] = None
        return watcher.watch.parse(item)

    def end(self, watcher: Watcher[Any], error: grpc.RpcError | None = None) -> None:
        if watcher.has_ended:
            return
        self._unwatch(watcher)
        del self.open[watcher]
        self._ready.pop(watcher, None)
        watcher.has_ended, watcher.error = True, error
        self._callbacks.append(watcher.wake)

    def can_send(self) -> bool:
        return bool(self._ready or self._unwatched)

    def send(self, message: Outgoing) -> None:
        while self._unwatched:
            if not message.add(encode(tag=self._new_tag(), unwatch=self._unwatched[0])):
                return
            self._unwatched.popleft()
        for watcher in list(self._ready):
            tag = self._new_tag()
            if not message.add(watcher.encode(tag)):
                return
            del self._ready[watcher]
            watcher.tag, self.sent[tag] = tag, watcher

    def receive(self, watcher: Watcher[Any], answer: Answer) -> None:
        kind = answer.WhichOneof("response")
        if kind == watcher.watch.kind:
            self._update(watcher, getattr(answer, watcher.watch.kind))
        elif kind in ("done", "error"):
            del self.sent[answer.tag]
            watcher.tag = None
            error = from_answer(answer.error) if kind == "error" else None
            if error is not None and (is_unavailable(error) or is_at_limit(error)):
                watcher.resume_at = time.monotonic() + watcher.watch.pause_after(error)
                self._clock.wake_at(watcher.resume_at)
            else:
                self.end(watcher, error)

    def restart(self, unavailable: grpc.RpcError | None) -> None:
        """The stream is gone, and the next one resumes every watch."""
        for watcher in self.sent.values():
            watcher.tag, self._ready[watcher] = None, None
        self.sent.clear()
        self._unwatched.clear()
        if unavailable is not None:
            for watcher in self.open:
                watcher.watch.attempts.unavailable = unavailable

    def tick(self, now: float, up_until: float, outage: grpc.RpcError | None) -> None:
        """`up_until` is the last time at which the server was known to be there."""
        for watcher in list(self.open):
            attempts = watcher.watch.attempts
            # A watch has no heartbeats of its own, so any response on the shared stream counts.
            if up_until >= watcher.watch.began:
                watcher.watch.mark_reached()
            if attempts.deadline <= now:
                self.end(watcher, out_of_time(attempts.unavailable or outage))
                continue
            if watcher.resume_at <= now:
                watcher.resume_at, self._ready[watcher] = math.inf, None
            self._clock.wake_at(min(attempts.deadline, watcher.resume_at))

    def fail(self, error: grpc.RpcError) -> None:
        for watcher in list(self.open):
            self.end(watcher, copy_of(error))

    def _update(self, watcher: Watcher[Any], response: Any) -> None:
        try:
            item = watcher.watch.take(response)
        except grpc.RpcError as error:
            self.end(watcher, error)
            return
        if item is None:
            return
        if not watcher.unread:
            self._callbacks.append(watcher.wake)
        watcher.unread.append(item.SerializeToString())
        watcher.unread_bytes += len(watcher.unread[-1])
        if watcher.unread_bytes >= _MAX_UNREAD_BYTES:
            watcher.is_behind = True
            self._unwatch(watcher)

    def _unwatch(self, watcher: Watcher[Any]) -> None:
        """Forgets the watch's tag, so that any updates still in flight are skipped."""
        if watcher.tag is not None:
            del self.sent[watcher.tag]
            self._unwatched.append(watcher.tag)
            watcher.tag = None

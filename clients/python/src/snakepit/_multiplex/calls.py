"""A gateway's unanswered calls: when each is sent, sent again, or given up."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

import grpc

from snakepit._errors import Failure, copy_of, from_answer
from snakepit._multiplex.clock import Clock
from snakepit._multiplex.wire import MAX_BYTES, Outgoing, encode_changes, too_large
from snakepit._retry import Attempts, is_unavailable, out_of_time
from snakepit.v1.gateway_service_pb2 import Answer

# By default a server takes 1,536 calls at once from a guest, and refuses the next.
_MAX_SENT = 1_500


class Batch:
    """Calls that were made together. Each result is a response or a grpc.RpcError."""

    __slots__ = ("deadline", "kind", "left", "on_done", "results", "tags")

    def __init__(self, kind: str, tags: range, timeout: float, on_done: Callable[[Batch], None]):
        self.kind, self.tags, self.on_done = kind, tags, on_done
        self.deadline = time.monotonic() + timeout
        self.results: list[Any] = [None] * len(tags)
        self.left = len(tags)


class _Call:
    __slots__ = ("attempts", "batch", "game", "tag", "wire")

    def __init__(self, tag: int, wire: bytes, batch: Batch, game: str | int):
        self.tag, self.wire, self.batch, self.game = tag, wire, batch, game
        self.attempts: Attempts | None = None

    def retries(self) -> Attempts:
        """The call's `Attempts`, made at its first failure so that most calls need none."""
        self.attempts = self.attempts or Attempts()
        return self.attempts


class Calls:
    """Each open call is ready, sent, paused before a retry, or queued in its game's lane."""

    def __init__(self, clock: Clock, callbacks: list[Callable[[], None]]) -> None:
        self._clock, self._callbacks = clock, callbacks
        self.open: dict[int, _Call] = {}
        self._batches: set[Batch] = set()
        self._lanes: dict[str | int, list[_Call]] = {}
        self._ready: dict[int, bytes] = {}
        self._sent: set[int] = set()
        self._paused: dict[int, float] = {}

    def add(self, batch: Batch, requests: Sequence[Any], tokens: Sequence[str | None]) -> None:
        encoded = encode_changes(batch.kind, requests, tokens, batch.tags.start)
        self._batches.add(batch)
        self._clock.wake_at(batch.deadline)
        lanes = self._lanes
        for tag, wire, request in zip(batch.tags, encoded, requests):
            # A create names no game, and has a lane to itself.
            game = getattr(request, "game_id", tag)
            call = _Call(tag, wire, batch, game)
            self.open[tag] = call
            lane = lanes.get(game)
            if lane is None:
                lanes[game] = [call]
                self._ready[tag] = wire
            else:
                lane.append(call)
                self._advance(lane)
            if len(wire) > MAX_BYTES:
                self._finish(call, too_large())
        if not requests:
            self._deliver(batch)

    def can_send(self) -> bool:
        return bool(self._ready) and len(self._sent) < _MAX_SENT

    def send(self, message: Outgoing) -> None:
        for tag, wire in list(islice(self._ready.items(), _MAX_SENT - len(self._sent))):
            if not message.add(wire):
                return
            del self._ready[tag]
            self._sent.add(tag)

    def receive(self, call: _Call, answer: Answer) -> None:
        kind = answer.WhichOneof("response")
        if kind == call.batch.kind:
            self._answered(call, getattr(answer, call.batch.kind))
        elif kind != "error":
            self._finish(call, Failure(grpc.StatusCode.INTERNAL, "the answer is of the wrong kind"))
        elif is_unavailable(error := from_answer(answer.error)):
            self._sent.discard(call.tag)
            due = self._paused[call.tag] = time.monotonic() + call.retries().pause_after(error)
            self._clock.wake_at(due)
        else:
            self._finish(call, error)

    def restart(self, unavailable: grpc.RpcError | None) -> None:
        """The stream is gone, and the next one takes every call in its first order."""
        if unavailable is not None:
            for call in self.open.values():
                call.retries().unavailable = unavailable
        self._sent.clear()
        self._ready.clear()
        for lane in self._lanes.values():
            self._advance(lane)
        self._ready = dict(sorted(self._ready.items()))

    def tick(self, now: float, outage: grpc.RpcError | None) -> None:
        for batch in [batch for batch in self._batches if batch.deadline <= now]:
            self.expire(batch, outage)
        for tag in sorted(tag for tag, due in self._paused.items() if due <= now):
            del self._paused[tag]
            self._advance(self._lanes[self.open[tag].game])
        self._clock.wake_at(min((batch.deadline for batch in self._batches), default=math.inf))
        self._clock.wake_at(min(self._paused.values(), default=math.inf))

    def expire(self, batch: Batch, outage: grpc.RpcError | None) -> None:
        for call in self._unanswered(batch):
            self._finish(call, out_of_time(call.retries().unavailable or outage))

    def cancel(self, batch: Batch) -> None:
        """Gives up a batch. Those of its calls that were already sent may still take effect."""
        for call in self._unanswered(batch):
            self._finish(call, None)

    def fail(self, error: grpc.RpcError) -> None:
        for call in list(self.open.values()):
            self._finish(call, copy_of(error))

    def _unanswered(self, batch: Batch) -> list[_Call]:
        return [self.open[tag] for tag in batch.tags if tag in self.open]

    def _advance(self, lane: list[_Call]) -> None:
        """Readies the calls whose turn has come.

        A call waits until the one before is answered, or it could overtake that one's retry. But a
        press holds nothing up, since a buzzer's window answers it only when the others have come.
        """
        # No more than _MAX_SENT calls can be in flight, so the rest of the lane need not be read.
        for call in islice(lane, _MAX_SENT):
            if call.tag in self._paused:
                return
            if call.tag not in self._sent:
                self._ready.setdefault(call.tag, call.wire)
            if call.batch.kind != "hold_dice":
                return

    def _answered(self, call: _Call, response: Any) -> None:
        if self._paused and self._has_overtaken(call) and getattr(response, "refusal", None):
            # It overtook a press that must be retried. A refusal changes nothing, so it is resent.
            self._sent.discard(call.tag)
        else:
            self._finish(call, response)

    def _has_overtaken(self, call: _Call) -> bool:
        lane = islice(self._lanes[call.game], _MAX_SENT)
        return any(other.tag < call.tag and other.tag in self._paused for other in lane)

    def _finish(self, call: _Call, result: Any) -> None:
        tag, batch = call.tag, call.batch
        del self.open[tag]
        if tag in self._sent:
            self._sent.remove(tag)
        else:
            self._ready.pop(tag, None)
            self._paused.pop(tag, None)
        lane = self._lanes[call.game]
        if len(lane) == 1:
            del self._lanes[call.game]
        else:
            lane.remove(call)
            self._advance(lane)
        batch.results[tag - batch.tags.start] = result
        batch.left -= 1
        if not batch.left:
            self._deliver(batch)

    def _deliver(self, batch: Batch) -> None:
        self._batches.remove(batch)
        self._callbacks.append(lambda: batch.on_done(batch))

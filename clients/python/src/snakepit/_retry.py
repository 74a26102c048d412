"""Decides which calls may be sent again, after which failures, and how soon. It never waits."""

from __future__ import annotations

import math
import random
import time
import uuid
from functools import cache
from typing import Any

import grpc
from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import MethodOptions
from google.protobuf.message import Message

from snakepit._errors import copy_of, deadline_exceeded, is_from_server, reason
from snakepit.v1.common_pb2 import ERROR_REASON_LIMIT_REACHED

# How gRPC reports a reset stream, lost trailers, or a proxy's error or timeout.
_FROM_A_BREAK = frozenset(
    {
        grpc.StatusCode.UNKNOWN,
        grpc.StatusCode.INTERNAL,
        grpc.StatusCode.CANCELLED,
        grpc.StatusCode.DEADLINE_EXCEEDED,
    }
)

_FIRST_DELAY = 0.05
_LONGEST_DELAY = 1.0


def is_unavailable(error: grpc.RpcError) -> bool:
    return error.code() == grpc.StatusCode.UNAVAILABLE


def is_broken(error: grpc.RpcError) -> bool:
    """Whether an attempt failed on the way. Any other status is the server's final answer."""
    return is_unavailable(error) or (error.code() in _FROM_A_BREAK and not is_from_server(error))


def is_at_limit(error: grpc.RpcError) -> bool:
    """Whether the server has no room. A stream is then retried, and a call is not."""
    return reason(error) == ERROR_REASON_LIMIT_REACHED


def check_request(path: str, request: object) -> None:
    """gRPC reports a request that it cannot encode as it does a break, which would be retried."""
    if not isinstance(request, Message):
        raise TypeError(f"{path} takes a protobuf message, not {type(request).__name__}")


def prepare(path: str, request: Any) -> tuple[Any, bool]:
    """What every attempt at a unary call sends, and whether there may be more than one."""
    if not hasattr(request, "request_id"):
        return request, _is_idempotent(path)
    if request.request_id:
        return request, True
    # On a copy, or sending the caller's message twice would count as one call.
    own = type(request)()
    own.CopyFrom(request)
    own.request_id = str(uuid.uuid4())
    return own, True


@cache
def _is_idempotent(path: str) -> bool:
    _, service, method = path.split("/")
    described = descriptor_pool.Default().FindServiceByName(service).methods_by_name[method]
    return bool(described.GetOptions().idempotency_level != MethodOptions.IDEMPOTENCY_UNKNOWN)


class Attempts:
    """The attempts at one call or stream: their deadline, and the pauses between them."""

    def __init__(self, timeout: float | None = None) -> None:
        self.deadline = math.inf if timeout is None else time.monotonic() + timeout
        self.reset()

    def reset(self) -> None:
        self._delay = _FIRST_DELAY
        self.unavailable: grpc.RpcError | None = None

    def time_left(self) -> float | None:
        return seconds_until(self.deadline)

    def pause_after(self, error: grpc.RpcError | None) -> float:
        """Seconds until the next attempt, or until the deadline if that is sooner."""
        if error is not None and is_unavailable(error):
            self.unavailable = error
        pause = self._delay * random.uniform(0.5, 1)
        self._delay = min(2 * self._delay, _LONGEST_DELAY)
        return max(0, min(pause, self.deadline - time.monotonic()))

    def check_deadline(self) -> None:
        if time.monotonic() >= self.deadline:
            raise out_of_time(self.unavailable)


def seconds_until(deadline: float) -> float | None:
    """A deadline as gRPC's `timeout`, which is None for no deadline."""
    return None if deadline == math.inf else max(0, deadline - time.monotonic())


def out_of_time(unavailable: grpc.RpcError | None) -> grpc.RpcError:
    """The last UNAVAILABLE, if there was one, says why the time ran out."""
    return deadline_exceeded() if unavailable is None else copy_of(unavailable)

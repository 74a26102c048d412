"""Encodes calls. Each is a whole MultiplexRequest, so joining their bytes makes a batch."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any

import grpc

from snakepit._errors import Failure
from snakepit.v1.gateway_service_pb2 import Call, MultiplexRequest

ASK_FOR_HEARTBEATS = MultiplexRequest(heartbeats=True).SerializeToString()
MAX_CALLS = 1_000
MAX_BYTES = (4 << 20) - len(ASK_FOR_HEARTBEATS)
_ID_DIGITS = 32


def too_large() -> Failure:
    """The error for an oversized call, which is never sent since it would end the whole stream."""
    return Failure(grpc.StatusCode.OUT_OF_RANGE, "the request is larger than 4 MiB")


def encode(**fields: Any) -> bytes:
    return MultiplexRequest(calls=[Call(**fields)]).SerializeToString()


def tokens_for(count: int, tokens: Iterable[str] | None, default: str | None) -> list[str | None]:
    if tokens is None:
        return [default] * count
    each: list[str | None] = list(tokens)
    if isinstance(tokens, str) or len(each) != count:
        raise ValueError(f"`tokens` must be a list of {count}, one for each request")
    return [checked_token(token) for token in each]


def checked_token(token: str | None) -> str:
    """Refuses None, as from a failed look-up: the call would get the stream's credentials."""
    if not isinstance(token, str):
        raise TypeError(f'a token is a str, and "" for none, not {type(token).__name__}')
    return token


def encode_changes(
    kind: str, requests: Sequence[Any], tokens: Sequence[str | None], first_tag: int
) -> list[bytes]:
    """Gives each request the next tag, its token, and a request_id if it lacks one."""
    # Making a message or a UUID for each call would cost more than all the rest.
    message = MultiplexRequest()
    call = message.calls.add()
    own = getattr(call, kind)
    own.SetInParent()
    takes_id = hasattr(own, "request_id")
    ids = os.urandom(len(requests) * _ID_DIGITS // 2).hex()
    encoded = []
    for index, (request, token) in enumerate(zip(requests, tokens)):
        call.tag = first_tag + index
        if token is None:
            call.ClearField("token")
        else:
            call.token = token
        own.CopyFrom(request)
        if takes_id and not request.request_id:
            own.request_id = ids[index * _ID_DIGITS : (index + 1) * _ID_DIGITS]
        encoded.append(message.SerializeToString())
    return encoded


class Outgoing:
    """The next message, as it fills."""

    def __init__(self) -> None:
        self.calls: list[bytes] = []
        self._bytes = 0

    def add(self, call: bytes) -> bool:
        """False if there is no room for it."""
        if len(self.calls) == MAX_CALLS or self._bytes + len(call) > MAX_BYTES:
            return False
        self.calls.append(call)
        self._bytes += len(call)
        return True

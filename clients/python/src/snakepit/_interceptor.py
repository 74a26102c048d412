"""Gives every call of a generated stub its credentials, deadline, request_id and retries."""

import copy
import re
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import grpc

from snakepit._retry import REPEATABLE, Backoff, is_broken


@dataclass(frozen=True, repr=False)
class _Details(grpc.ClientCallDetails):
    method: str
    timeout: float | None
    metadata: Any
    credentials: grpc.CallCredentials | None
    wait_for_ready: bool | None
    compression: grpc.Compression | None


class SafeCalls(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
    def __init__(self, token: str, timeout: float, closed: threading.Event) -> None:
        # gRPC would refuse such a header too, but with the secret in its message.
        if not re.fullmatch(r"[ -~]*", token):
            raise ValueError("the key or token has a line break or is not printable ASCII")
        self._token = token
        self._timeout = timeout
        self._closed = closed

    def intercept_unary_unary(
        self,
        continuation: Callable[[grpc.ClientCallDetails, Any], Any],
        client_call_details: grpc.ClientCallDetails,
        request: Any,
    ) -> Any:
        details = self._authorized(client_call_details)
        has_id = hasattr(request, "request_id")
        if has_id and not request.request_id:
            # On a copy, or sending the caller's message twice would count as one call.
            request = copy.deepcopy(request)
            request.request_id = str(uuid.uuid4())
        repeatable = has_id or details.method in REPEATABLE

        timeout = self._timeout if details.timeout is None else details.timeout
        backoff = Backoff(timeout, self._closed)
        earlier = None
        while True:
            outcome = continuation(replace(details, timeout=backoff.time_left()), request)
            error = outcome.exception()
            if not isinstance(error, grpc.RpcError):
                return outcome
            if earlier is not None and error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                return earlier  # It says why the time ran out.
            if not (is_broken(error) and repeatable and backoff.pause()):
                return outcome
            earlier = outcome

    def intercept_unary_stream(
        self,
        continuation: Callable[[grpc.ClientCallDetails, Any], Any],
        client_call_details: grpc.ClientCallDetails,
        request: Any,
    ) -> Any:
        return continuation(self._authorized(client_call_details), request)

    def _authorized(self, call: grpc.ClientCallDetails) -> _Details:
        metadata = list(call.metadata or ())
        if self._token:
            metadata.append(("authorization", f"Bearer {self._token}"))
        return _Details(
            call.method,
            call.timeout,
            metadata,
            call.credentials,
            call.wait_for_ready,
            call.compression,
        )

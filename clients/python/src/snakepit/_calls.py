"""Gives every call of a blocking stub its credentials, deadline, request_id and retries."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import grpc

from snakepit._retry import Attempts, check_request, is_broken, out_of_time, prepare
from snakepit._settings import Settings, authorization


@dataclass(frozen=True, repr=False)
class _Details(grpc.ClientCallDetails):
    method: str
    timeout: float | None
    metadata: Any
    credentials: grpc.CallCredentials | None
    wait_for_ready: bool | None
    compression: grpc.Compression | None


class SafeCalls(grpc.UnaryUnaryClientInterceptor, grpc.UnaryStreamClientInterceptor):
    def __init__(self, token: str, settings: Settings, closed: threading.Event) -> None:
        self._authorization = authorization(token)
        self._settings = settings
        self._closed = closed

    def intercept_unary_unary(
        self,
        continuation: Callable[[grpc.ClientCallDetails, Any], Any],
        client_call_details: grpc.ClientCallDetails,
        request: Any,
    ) -> Any:
        details = self._authorized(client_call_details)
        check_request(details.method, request)
        request, repeatable = prepare(details.method, request)
        attempts = Attempts(self._settings.or_default(details.timeout))
        while True:
            outcome = continuation(replace(details, timeout=attempts.time_left()), request)
            error = outcome.exception()
            if not (isinstance(error, grpc.RpcError) and repeatable and is_broken(error)):
                return outcome
            if self._closed.wait(attempts.pause_after(error)):
                return outcome
            if attempts.time_left() == 0:
                return out_of_time(attempts.unavailable)

    def intercept_unary_stream(
        self,
        continuation: Callable[[grpc.ClientCallDetails, Any], Any],
        client_call_details: grpc.ClientCallDetails,
        request: Any,
    ) -> Any:
        return continuation(self._authorized(client_call_details), request)

    def _authorized(self, call: grpc.ClientCallDetails) -> _Details:
        return _Details(
            call.method,
            call.timeout,
            [*(call.metadata or ()), *self._authorization],
            call.credentials,
            call.wait_for_ready,
            call.compression,
        )

"""Reads the details that the server attaches to a failed call, and makes errors that match."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import TracebackType
from typing import Any, NoReturn, TypeVar

import grpc
from google.protobuf.message import Message
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo
from google.rpc.status_pb2 import Status
from grpc import aio

from snakepit.v1.common_pb2 import ERROR_REASON_UNSPECIFIED, ErrorReason
from snakepit.v1.gateway_service_pb2 import CallError

_Detail = TypeVar("_Detail", bound=Message)

_DOMAIN = "snakepit"
_PREFIX = "ERROR_REASON_"
_DETAILS_KEY = "grpc-status-details-bin"
_CODES = {code.value[0]: code for code in grpc.StatusCode}


def reason(error: grpc.RpcError) -> ErrorReason:
    """Why a call failed.

    ERROR_REASON_UNSPECIFIED if the server gave no reason, as when it was never reached, or gave
    one that is newer than this client.
    """
    for info in _infos(error):
        if _PREFIX + info.reason in ErrorReason.DESCRIPTOR.values_by_name:
            known: ErrorReason = getattr(ErrorReason, _PREFIX + info.reason)
            return known
    return ERROR_REASON_UNSPECIFIED


def error_metadata(error: grpc.RpcError) -> dict[str, str]:
    """The facts that go with a reason, such as the `game_id` of ALREADY_SEATED."""
    return {key: value for info in _infos(error) for key, value in info.metadata.items()}


def field_violations(error: grpc.RpcError) -> list[BadRequest.FieldViolation]:
    """The fields at fault in an INVALID_ARGUMENT, each with a `field` and a `description`."""
    return [
        violation
        for bad_request in _details(error, BadRequest)
        for violation in bad_request.field_violations
    ]


def is_from_server(error: grpc.RpcError) -> bool:
    """Whether Snakepit gave this status, and not gRPC or a proxy."""
    return any(True for _ in _infos(error))


class Failure(aio.AioRpcError, grpc.Call, grpc.Future):  # type: ignore[misc, type-arg]
    """An error that the client makes itself, usable wherever one of gRPC's is.

    gRPC's blocking errors are also a `Call` and a finished `Future`, so this has their methods.
    """

    def __init__(self, code: grpc.StatusCode, message: str, *trailers: Any) -> None:
        super().__init__(code, aio.Metadata(), aio.Metadata(*trailers), message, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Failure, (self.code(), self.details(), *self.trailing_metadata())

    def is_active(self) -> bool:
        return False

    def time_remaining(self) -> float:
        return 0

    def cancel(self) -> bool:
        return False

    def add_callback(self, callback: Callable[[], None]) -> bool:
        return False

    def cancelled(self) -> bool:
        return False

    def running(self) -> bool:
        return False

    def done(self) -> bool:
        return True

    def result(self, timeout: float | None = None) -> NoReturn:
        raise self

    def exception(self, timeout: float | None = None) -> Exception:
        return self

    def traceback(self, timeout: float | None = None) -> TracebackType | None:
        return self.__traceback__

    def add_done_callback(self, fn: Callable[[Any], None]) -> None:
        fn(self)


def from_answer(error: CallError) -> Failure:
    """What a call on a multiplexed stream would have raised on its own."""
    status = Status(code=error.code, message=error.message)
    if error.reason and error.reason in ErrorReason.values():
        name = ErrorReason.Name(error.reason).removeprefix(_PREFIX)
        status.details.add().Pack(ErrorInfo(domain=_DOMAIN, reason=name, metadata=error.metadata))
    code = _CODES.get(error.code, grpc.StatusCode.UNKNOWN)
    return Failure(code, error.message, (_DETAILS_KEY, status.SerializeToString()))


def closed() -> Failure:
    return Failure(grpc.StatusCode.CANCELLED, "the client or its gateway was closed")


def deadline_exceeded() -> Failure:
    return Failure(grpc.StatusCode.DEADLINE_EXCEEDED, "Deadline Exceeded")


def copy_of(error: grpc.RpcError) -> Failure:
    """A copy for one caller to raise. A shared error's traceback would grow with every raise."""
    return Failure(error.code(), error.details() or "", *_trailers(error))


def _infos(error: grpc.RpcError) -> Iterator[ErrorInfo]:
    return (info for info in _details(error, ErrorInfo) if info.domain == _DOMAIN)


def _trailers(error: grpc.RpcError) -> list[Any]:
    has_any = isinstance(error, (grpc.Call, aio.AioRpcError))
    return list(error.trailing_metadata() or ()) if has_any else []


def _details(error: grpc.RpcError, kind: type[_Detail]) -> Iterator[_Detail]:
    for key, value in _trailers(error):
        if key == _DETAILS_KEY and isinstance(value, bytes):
            for packed in Status.FromString(value).details:
                detail = kind()
                if packed.Unpack(detail):
                    yield detail

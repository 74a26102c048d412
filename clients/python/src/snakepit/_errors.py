"""Reads the details that the server attaches to a failed call."""

from collections.abc import Iterator
from typing import TypeVar

import grpc
from google.protobuf.message import Message
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo
from google.rpc.status_pb2 import Status

from snakepit.v1.common_pb2 import ERROR_REASON_UNSPECIFIED, ErrorReason

_Detail = TypeVar("_Detail", bound=Message)


def reason(error: grpc.RpcError) -> ErrorReason:
    """Why a call failed.

    ERROR_REASON_UNSPECIFIED if the server gave no reason, as when it was never reached, or gave
    one that is newer than this client.
    """
    for info in _details(error, ErrorInfo):
        name = f"ERROR_REASON_{info.reason}"
        if info.domain == "snakepit" and name in ErrorReason.DESCRIPTOR.values_by_name:
            known: ErrorReason = getattr(ErrorReason, name)
            return known
    return ERROR_REASON_UNSPECIFIED


def error_metadata(error: grpc.RpcError) -> dict[str, str]:
    """The facts that go with a reason, such as the `game_id` of ALREADY_SEATED."""
    ours = (info for info in _details(error, ErrorInfo) if info.domain == "snakepit")
    return {key: value for info in ours for key, value in info.metadata.items()}


def field_violations(error: grpc.RpcError) -> list[BadRequest.FieldViolation]:
    """The fields at fault in an INVALID_ARGUMENT, each with a `field` and a `description`."""
    return [
        violation
        for bad_request in _details(error, BadRequest)
        for violation in bad_request.field_violations
    ]


def _details(error: grpc.RpcError, kind: type[_Detail]) -> Iterator[_Detail]:
    if not isinstance(error, grpc.Call):
        return
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin" and isinstance(value, bytes):
            for packed in Status.FromString(value).details:
                detail = kind()
                if packed.Unpack(detail):
                    yield detail

"""The contract's methods, and the messages and statuses that the cases' words stand for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.rpc.code_pb2 import Code
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

Json = dict[str, Any]


@dataclass(frozen=True)
class Method:
    path: str
    request: type[Message]
    response: type[Message]
    streams: bool


METHODS = {
    method.name: Method(
        f"{service.full_name}/{method.name}",
        GetMessageClass(method.input_type),
        GetMessageClass(method.output_type),
        method.server_streaming,
    )
    for file in sorted((Path(__file__).parents[3] / "proto/snakepit/v1").glob("*.proto"))
    for service in import_module(
        f"snakepit.v1.{file.stem}_pb2"
    ).DESCRIPTOR.services_by_name.values()
    for method in service.methods
}


def parse(kind: type[Message], fields: Json) -> Any:
    return ParseDict(fields, kind())


METADATA = {"USER_BANNED": {"user_id": "ada"}}
"""What the scripted server sends with a reason."""


def status(code: str, reason: str = "", domain: str = "snakepit") -> Status:
    made = Status(code=Code.Value(code), message=f"scripted {code} {reason}".strip())
    if reason:
        info = ErrorInfo(reason=reason, domain=domain, metadata=METADATA.get(reason))
        made.details.add().Pack(info)
    return made


def _event(sequence: int, status: str = "RUNNING", **fields: Json) -> Json:
    return {"event": {"sequence": sequence, "status": f"GAME_STATUS_{status}", **fields}}


UPDATES: dict[str, Callable[[int], Json]] = {
    "event": lambda n: _event(n, diceHeld={"playerId": 1}),
    "unknown-event": _event,
    "last": lambda n: _event(n, "OVER", cancelled={}, outcome={"reason": "END_REASON_CANCELLED"}),
    "snapshot": lambda n: {"snapshot": {"tick": n, "status": "SNAKE_STATUS_RUNNING"}},
    "step": lambda n: {"step": {"tick": n}},
    "over": lambda n: {"snapshot": {"tick": n, "status": "SNAKE_STATUS_OVER"}},
    "entry": lambda n: {"cursor": f"c{n}", "entry": {"gameId": f"g{n}"}},
    "cursor": lambda n: {"cursor": f"c{n}"},
}


def updates(request: Any, word: str, number: int) -> Iterable[Json]:
    """A step's responses. `upto` gives all that lies between the request's cursor and `number`."""
    if word != "upto":
        return [UPDATES[word](number)]
    if hasattr(request, "after_cursor"):
        word, after = "entry", int(request.after_cursor.removeprefix("c") or 0)
    else:
        word, after = "event", request.after_sequence
    return (UPDATES[word](each) for each in range(after + 1, number + 1))

"""Just enough of a client to carry a flaw, for planted.py.

Whatever its flaw, it also gives a watcher the timeout, and checks no die.
"""

import time
from collections.abc import Iterator
from itertools import count
from queue import SimpleQueue
from typing import Any
from uuid import uuid4

import grpc
from google.protobuf.json_format import MessageToDict
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status
from snakepit.v1.gateway_service_pb2 import Call, MultiplexRequest

from runner.cases import TOKEN, Case, Task
from runner.contract import METHODS, Json

FIELD_OF = {f.message_type.name: f.name for f in Call.DESCRIPTOR.fields if f.message_type}


class Toy:
    replays_rules = False

    def __init__(self, flaw: str) -> None:
        self._flaw = flaw

    def play(self, case: Case, url: str) -> list[Json]:
        with grpc.insecure_channel(url.removeprefix("http://")) as self._channel:
            if case.through == "gateway" and self._flaw != "goes past the gateway":
                return self._multiplex(case)
            return [self._run(case, task) for task in case.tasks]

    def check_dice(self, events: list[Json], url: str) -> Json:
        if self._flaw == "believes no history":
            return {"unproven": "no"}
        rolls = sum("moved" in event for event in events) - (self._flaw == "skips the winning roll")
        commitment = events[0]["created"]["randomness"]["commitment"]
        return {"proof": {"rolls": rolls, "commitment": commitment, "chosen_by_creator": True}}

    def _run(self, case: Case, task: Task) -> Json:
        limit_ms = case.time(task.deadline_ms or case.timeout_ms)
        give_up = time.monotonic() + limit_ms / 1000
        if self._flaw == "stalls":
            # Well past the timeout: gRPC may still send a call whose deadline has only just gone.
            time.sleep(1.5 * case.timeout_ms / 1000)
        request, messages = self._request(task), list[Json]()
        for tries in count(1):
            if self._flaw == "takes a new id for each attempt":
                request.request_id = uuid4().hex
            try:
                messages.extend(self._attempt(task, request, give_up - time.monotonic()))
                break
            except grpc.RpcError as error:
                pause = 0 if self._flaw == "never pauses" else 0.05 * 2 ** (tries - 1)
                if not self._repeats(error, tries) or time.monotonic() + pause >= give_up:
                    return {"messages": messages, "error": self._error(error)}
                time.sleep(pause)
        return {"messages": messages}

    def _request(self, task: Task) -> Any:
        request = task.message()
        match self._flaw:
            case "sends another request":
                request.game_id = "another"
            case "leaves out the sequence":
                request.ClearField("after_sequence")
            case "leaves out the player":
                request.ClearField("player_id")
            case "has one id for all calls" if hasattr(request, "request_id"):
                request.request_id = "the only one"
            case flaw if hasattr(request, "request_id") and flaw != "sends no id":
                kept = flaw != "replaces the caller's id" and request.request_id
                request.request_id = kept or uuid4().hex
        if hasattr(request, "heartbeats"):
            request.heartbeats = self._flaw != "asks for no heartbeats"
        return request

    def _attempt(self, task: Task, request: Any, timeout: float) -> Iterator[Json]:
        token = TOKEN if self._flaw == "ignores a view's token" else task.token or TOKEN
        for response in self._open(task.method, iter([request]), token, timeout):
            if task.method != "WatchGame":
                yield MessageToDict(response)
            elif response.HasField("event") or self._flaw == "shows heartbeats":
                if self._flaw != "resumes from the start":
                    request.after_sequence = response.event.sequence
                yield MessageToDict(response.event)

    def _open(self, name: str, requests: Iterator[Any], token: str, timeout: float) -> Any:
        method = METHODS[name]
        call: Any = self._channel.stream_stream(
            f"/{method.path}", method.request.SerializeToString, method.response.FromString
        )
        return call(requests, timeout, [("authorization", f"Bearer {token}")])

    def _repeats(self, error: grpc.RpcError, tries: int) -> bool:
        if self._flaw == "asks again after a verdict":
            return tries == 1
        transient = error.code().name in ("UNAVAILABLE", "RESOURCE_EXHAUSTED")
        return transient and self._flaw != "never retries"

    def _error(self, error: grpc.RpcError) -> Json | None:
        info = ErrorInfo(reason="UNSPECIFIED")
        trailers: Any = error.trailing_metadata() or ()
        details = dict(trailers).get("grpc-status-details-bin")
        if details and self._flaw != "drops the reason":
            Status.FromString(details).details[0].Unpack(info)
        found: Json = {"code": error.code().value[0], "reason": info.reason}
        if self._flaw != "drops the metadata":
            found["metadata"] = dict(info.metadata)
        return None if self._flaw == "hides errors" else found

    def _multiplex(self, case: Case) -> list[Json]:
        unanswered = {tag: self._request(task) for tag, task in enumerate(case.tasks, start=1)}
        results: dict[int, Json] = {}
        while unanswered:
            outbox = SimpleQueue[MultiplexRequest | None]()
            for message in self._batches(unanswered):
                outbox.put(message)
            try:
                for response in self._open("Multiplex", iter(outbox.get, None), TOKEN, 15):
                    for answer in response.answers:
                        if request := unanswered.pop(answer.tag, None):
                            message = getattr(answer, FIELD_OF[request.DESCRIPTOR.name])
                            results[answer.tag] = {"messages": [MessageToDict(message)]}
                    if not unanswered or self._flaw == "has one tag for all calls":
                        return [results.get(tag + 1, {}) for tag in range(len(case.tasks))]
            except grpc.RpcError:
                if self._flaw == "sends again in reverse":
                    unanswered = dict(sorted(unanswered.items(), reverse=True))
            finally:
                outbox.put(None)
        return []

    def _batches(self, requests: dict[int, Any]) -> Iterator[MultiplexRequest]:
        one_tag = self._flaw == "has one tag for all calls"
        calls = [
            Call(tag=1 if one_tag else tag, **{FIELD_OF[request.DESCRIPTOR.name]: request})
            for tag, request in requests.items()
        ]
        size = {"never batches": 1, "sends one huge batch": len(calls)}.get(self._flaw, 1000)
        heartbeats = self._flaw != "asks for no heartbeats"
        for start in range(0, len(calls), size):
            yield MultiplexRequest(calls=calls[start : start + size], heartbeats=heartbeats)

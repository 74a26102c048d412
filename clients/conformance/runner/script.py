"""The scripted server: it answers each attempt as the case says, and notes what it was sent."""

import asyncio
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from copy import deepcopy
from dataclasses import dataclass
from itertools import count
from typing import Any

from google.protobuf.message import Message
from snakepit.v1.common_pb2 import ErrorReason
from snakepit.v1.gateway_service_pb2 import (
    Answer,
    Call,
    CallDone,
    CallError,
    MultiplexRequest,
    MultiplexResponse,
)

from runner.cases import TOKEN, Case, steps
from runner.contract import METADATA, METHODS, UPDATES, Json, parse, status, updates
from runner.wire import PREFIX, Connection, Stream

BY_PATH = {method.path: name for name, method in METHODS.items()}
BEAT_SECONDS = 0.05
UNKNOWN_NUMBER = 999_999_999
MOST_CALLS_IN_A_MESSAGE = 1000


@dataclass(frozen=True)
class Attempt:
    request: Any
    token: str
    heartbeats: bool
    time: float
    given_up: asyncio.Event


class Plain:
    """An attempt on a stream of its own."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.given_up = stream.given_up

    def send(self, message: Message, *, last: bool = False) -> None:
        self.stream.send(message)
        if last:
            self.end("OK")

    def beat(self) -> None:
        self.stream.send_bytes(PREFIX.pack(False, 0))

    def end(self, code: str, reason: str = "") -> None:
        self.stream.finish(status(code, reason))


class Tagged(Plain):
    """An attempt inside a Multiplex stream. It holds its tag until it ends."""

    def __init__(self, stream: Stream, call: Call, open_calls: dict[int, "Tagged"]) -> None:
        super().__init__(stream)
        self.kind = call.WhichOneof("request") or ""
        self.request = getattr(call, self.kind)
        self.given_up = asyncio.Event()
        self._tag = call.tag
        self._open_calls = open_calls
        open_calls[call.tag] = self

    def send(self, message: Message, *, last: bool = False) -> None:
        self._answer({self.kind: message}, last)

    def beat(self) -> None:
        super().beat()
        if getattr(self.request, "heartbeats", False):
            self._answer({self.kind: {}}, last=False)

    def end(self, code: str, reason: str = "") -> None:
        known = dict(ErrorReason.items())
        number: Any = known.get(f"ERROR_REASON_{reason or 'UNSPECIFIED'}", UNKNOWN_NUMBER)
        made = status(code, reason)
        error = CallError(code=made.code, reason=number, message=made.message)
        error.metadata.update(METADATA.get(reason, {}))
        self._answer({"error": error} if made.code else {"done": CallDone()}, last=True)

    def _answer(self, fields: Json, last: bool) -> None:
        if self._open_calls.get(self._tag) is self:
            self.stream.send(MultiplexResponse(answers=[Answer(tag=self._tag, **fields)]))
            if last:
                del self._open_calls[self._tag]


class Script:
    def __init__(self, case: Case) -> None:
        self.attempts: list[list[Attempt]] = [[] for _ in case.tasks]
        """For each task."""
        self.multiplexed: list[list[list[int]]] = []
        """The tasks in each message of each Multiplex stream."""
        self.violations: list[str] = []
        self._case = case
        self._tasks: dict[tuple[str, bytes], dict[str, int]] = {}
        """Those that make the same request are told apart by their tokens."""
        for n, task in enumerate(case.tasks):
            self._tasks.setdefault(_identity(task.message()), {})[task.token or TOKEN] = n
        self._arrivals = count(1)
        self._all_arrived = asyncio.Event()
        self._connections: list[Connection] = []
        self._down_until = 0.0
        self._dials_to_drop = 0

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Gives the server's address. A port that does not listen is still ours."""
        with socket.socket(proto=socket.IPPROTO_TCP) as port:
            port.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{port.getsockname()[1]}"
            if not self._case.listening:
                yield url
                return
            async with asyncio.TaskGroup() as tasks:
                server = await asyncio.get_running_loop().create_server(
                    lambda: Connection(self._serve, tasks, self._admit), sock=port
                )
                try:
                    yield url
                finally:
                    server.close()
                    self._down_until = float("inf")
                    for connection in self._connections:
                        connection.cut()

    def _admit(self, connection: Connection) -> bool:
        self._connections.append(connection)
        self._dials_to_drop -= 1
        return self._dials_to_drop < 0 and time.monotonic() >= self._down_until

    async def _serve(self, stream: Stream) -> None:
        name = BY_PATH.get(stream.method)
        if name == "Multiplex":
            return await self._multiplex(stream)
        if name is None:
            return stream.finish(status("UNIMPLEMENTED"))
        async for data in stream.requests():
            request = METHODS[name].request.FromString(data)
            if self._case.through == "cli" and name in ("GetGame", "GetSnakeGame"):
                return self._show_game(name, request, Plain(stream))
            if self._case.through == "gateway":
                self.violations.append(f"{name} went past the gateway")
            if (task := self._arrive(request, stream.token, Plain(stream))) is not None:
                return await self._play_attempt(task, len(self.attempts[task]), Plain(stream))
            return Plain(stream).end("INVALID_ARGUMENT")

    def _show_game(self, name: str, request: Any, line: Plain) -> None:
        """`snakepit watch` fetches a game first, to learn its kind."""
        if name == "GetGame" and all("Snake" in task.method for task in self._case.tasks):
            line.end("NOT_FOUND", "GAME_NOT_FOUND")
        else:
            found = {"game": {"gameId": request.game_id}}
            line.send(parse(METHODS[name].response, found), last=True)

    async def _multiplex(self, stream: Stream) -> None:
        messages: list[list[int]] = []
        self.multiplexed.append(messages)
        if len(self.multiplexed) <= len(self._case.streams):
            for word, *rest in steps(self._case.streams[len(self.multiplexed) - 1]):
                await self._disturb(stream, word, rest)
            return
        stream.begin()
        open_calls: dict[int, Tagged] = {}
        async with asyncio.TaskGroup() as playing:
            async for data in stream.requests():
                request = MultiplexRequest.FromString(data)
                if not messages and not request.heartbeats:
                    self.violations.append("the stream's first request asks for no heartbeats")
                if len(request.calls) > MOST_CALLS_IN_A_MESSAGE:
                    self.violations.append(f"a message has {len(request.calls)} calls")
                messages.append([])
                for call in request.calls:
                    if call.tag in open_calls:
                        self.violations.append(f"the tag {call.tag} is still in use")
                    line = Tagged(stream, call, open_calls)
                    token = call.token if call.HasField("token") else stream.token
                    if line.kind == "unwatch":
                        for ended in filter(None, [open_calls.get(call.unwatch), line]):
                            ended.given_up.set()
                            ended.end("OK")
                    elif (task := self._arrive(line.request, token, line)) is not None:
                        messages[-1].append(task)
                        playing.create_task(
                            self._play_attempt(task, len(self.attempts[task]), line)
                        )
                    else:
                        line.end("INVALID_ARGUMENT")
        stream.finish(status("OK"))

    def _arrive(self, request: Any, token: str, line: Plain) -> int | None:
        tasks = self._tasks.get(_identity(request))
        if tasks is None:
            self.violations.append(f"nobody asked for the {type(request).__name__} {request}")
            return None
        task = tasks.get(token, min(tasks.values()))
        beats = isinstance(line, Tagged) or getattr(request, "heartbeats", True)
        self.attempts[task].append(Attempt(request, token, beats, time.monotonic(), line.given_up))
        if len(self.attempts[task]) == 1 and next(self._arrivals) == len(self.attempts):
            self._all_arrived.set()
        return task

    async def _play_attempt(self, index: int, number: int, line: Plain) -> None:
        task = self._case.tasks[index]
        request, response = self.attempts[index][number - 1].request, METHODS[task.method].response
        for word, *rest in steps(task.attempts[min(number, len(task.attempts)) - 1]):
            match word, rest:
                case "answer", []:
                    line.send(parse(response, task.response), last=True)
                case "done", []:
                    line.end("OK")
                case "refuse", _:
                    line.end(*rest)
                case "beat", []:
                    line.beat()
                case "beat", [duration]:
                    for _ in range(round(self._seconds(duration) / BEAT_SECONDS)):
                        line.beat()
                        await asyncio.sleep(BEAT_SECONDS)
                case "gather", []:
                    await self._all_arrived.wait()
                case "outlive", [other]:
                    await self._all_arrived.wait()
                    await self.attempts[int(other) - 1][-1].given_up.wait()
                case "until", [moment]:
                    first = min(attempts[0].time for attempts in self.attempts if attempts)
                    await asyncio.sleep(first + self._seconds(moment) - time.monotonic())
                case "open", []:
                    line.stream.begin()
                case "stray", []:
                    stray = Answer(tag=UNKNOWN_NUMBER, done=CallDone())
                    line.stream.send(MultiplexResponse(answers=[stray]))
                case _, [n] if word == "upto" or word in UPDATES:
                    for fields in updates(request, word, int(n)):
                        line.send(parse(response, fields))
                case _:
                    await self._disturb(line.stream, word, rest)

    async def _disturb(self, stream: Stream, word: str, rest: list[str]) -> None:
        """The steps that befall a whole stream or connection."""
        match word, rest:
            case "wait", [duration]:
                await asyncio.sleep(self._seconds(duration))
            case "status", _:
                stream.finish(status(*rest))
            case "http", [code]:
                stream.finish_as_page(code)
            case "reset", [code]:
                stream.reset(code)
            case "no-trailers", []:
                stream.finish_without_trailers()
            case "half-message", []:
                stream.send_bytes(PREFIX.pack(False, 10) + b"\x08")
            case "go-away", []:
                stream.connection.go_away()
            case "cut", []:
                stream.connection.cut()
            case "down", [duration]:
                self._down_until = time.monotonic() + self._seconds(duration)
                stream.connection.cut()
            case "drop", [dials]:
                self._dials_to_drop = int(dials)
                stream.connection.cut()
            case _:
                raise ValueError(f"no step is written {word} {rest}")

    def _seconds(self, written_ms: str) -> float:
        return self._case.time(int(written_ms)) / 1000


def _identity(request: Any) -> tuple[str, bytes]:
    """What stays the same in all attempts of a task."""
    same = deepcopy(request)
    for name in ("request_id", "heartbeats", "after_sequence", "after_cursor", "from_now"):
        if hasattr(same, name):
            same.ClearField(name)
    return same.DESCRIPTOR.name, same.SerializeToString(deterministic=True)

"""Plays a case of calls and watchers, and checks what the caller got and the server was sent."""

import asyncio
import warnings
from dataclasses import replace

from google.protobuf.json_format import MessageToDict
from google.rpc.code_pb2 import Code

from runner.cases import TOKEN, Case, Task
from runner.client import Client
from runner.contract import METADATA, METHODS, Json, parse
from runner.script import Attempt, Script

SLOWED = 5
TIMER_ERROR_MS = 2


def check(client: Client, case: Case) -> None:
    """A case's verdict is the same at any speed, so a slow run tells a stall from a fault."""
    try:
        _check_once(client, case)
    except AssertionError as failure:
        if not case.is_hurried():
            raise
        _check_once(client, replace(case, slowed=SLOWED))
        warnings.warn(f"it passed only {SLOWED} times as slowly: {failure}", stacklevel=1)


def _check_once(client: Client, case: Case) -> None:
    script = Script(case)

    async def play() -> list[Json]:
        async with script.serving() as url:
            return await asyncio.to_thread(client.play, case, url)

    results = asyncio.run(play())
    assert not script.violations, script.violations[0]
    for task, result, attempts in zip(case.tasks, results, script.attempts, strict=True):
        _check_error(case, task, result.get("error"))
        _check_messages(task, result.get("messages") or [])
        _check_attempts(case, task, attempts)
    _check_request_ids(case, script)
    _check_order(case, script)
    if case.batched:
        resent = script.multiplexed[-1]
        assert len(resent) <= len(case.tasks) / 2, "the calls were sent again one by one"


def _check_error(case: Case, task: Task, error: Json | None) -> None:
    if error and case.through == "cli":
        assert task.error, f"it failed: {error}"
    elif error:
        got = f"{Code.Name(error['code'])} {error['reason']}"
        assert got.removesuffix(" UNSPECIFIED") == task.error, f"{task.method} failed with {got}"
        metadata = error.get("metadata") or {}
        assert metadata == METADATA.get(error["reason"], {}), f"{got} has the wrong metadata"
    else:
        assert not task.error, f"{task.method} did not fail"


def _check_messages(task: Task, messages: list[Json]) -> None:
    def canonical(fields: Json) -> Json:
        whole = {"event": fields} if task.method == "WatchGame" else fields
        return MessageToDict(parse(METHODS[task.method].response, whole))

    given, expected = ([canonical(each) for each in it] for it in (messages, task.expected()))
    assert given == expected, f"{task.method} gave the wrong messages"


def _check_attempts(case: Case, task: Task, attempts: list[Attempt]) -> None:
    least, most = task.tries or [len(task.attempts)] * 2
    assert least <= len(attempts) <= most, f"{task.method} was tried {len(attempts)} times"
    for attempt in attempts:
        assert attempt.token == (task.token or TOKEN), "an attempt has the wrong token"
        assert attempt.heartbeats, "the watcher asks for no heartbeats"
    for attempt, fields in zip(attempts, task.sent, strict=False):
        sent = {name: getattr(attempt.request, name) for name in fields}
        assert sent == fields, "an attempt has the wrong fields"
    if task.method == "WatchGame":
        placed = (attempt.request.HasField("after_sequence") for attempt in attempts)
        assert all(placed), "an attempt has no after_sequence"
    pauses = [min(25 * 2**n, 500) - TIMER_ERROR_MS for n in range(len(attempts) - 1)]
    if least_ms := sum(pauses) if task.paced else case.time(task.least_ms):
        took_ms = (attempts[-1].time - attempts[0].time) * 1000
        assert took_ms >= least_ms, "the attempts came too quickly"


def _check_request_ids(case: Case, script: Script) -> None:
    taken = {""}
    for task, attempts in zip(case.tasks, script.attempts, strict=True):
        if attempts and hasattr(attempts[0].request, "request_id"):
            ids = {attempt.request.request_id for attempt in attempts}
            assert len(ids) == 1, f"the attempts of {task.method} have different ids"
            assert not ids & taken, f"the id of {task.method} is empty, or that of another call"
            taken |= ids


def _check_order(case: Case, script: Script) -> None:
    """Every Multiplex stream has a game's calls in the order in which they first came."""
    streams = [[task for message in stream for task in message] for stream in script.multiplexed]
    first = list(dict.fromkeys(task for stream in streams for task in stream))
    for stream in streams:
        games: dict[str, list[int]] = {}
        for task in dict.fromkeys(stream):
            if game := case.tasks[task].request.get("gameId"):
                games.setdefault(game, []).append(task)
        for game, tasks in games.items():
            assert tasks == sorted(tasks, key=first.index), f"the calls on {game} changed places"

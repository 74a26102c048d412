"""Plays each case of calls and watchers, and checks what the caller got and the server was sent."""

import asyncio

from google.protobuf.json_format import MessageToDict
from google.rpc.code_pb2 import Code

from runner.cases import TOKEN, Case, Task
from runner.command_line import CommandLine
from runner.contract import METHODS, Json, parse
from runner.driver import Driver
from runner.script import Attempt, Script


def test(client: Driver | CommandLine, case: Case) -> None:
    script = Script(case)

    async def play() -> list[Json]:
        async with script.serving() as url:
            return await asyncio.to_thread(client.play, case, url)

    results = asyncio.run(play())
    assert script.violations == []
    for task, result, attempts in zip(case.tasks, results, script.attempts, strict=True):
        check_error(case, task, result.get("error"))
        check_messages(task, result.get("messages") or [])
        check_attempts(task, attempts)
    check_request_ids(case, script)
    check_order(case, script)
    if case.batched:
        resent = script.multiplexed[-1]
        assert len(resent) <= len(case.tasks) / 2, "the calls were sent again one by one"


def check_error(case: Case, task: Task, error: Json | None) -> None:
    if error and case.through == "cli":
        assert task.error, error
    elif error:
        got = f"{Code.Name(error['code'])} {error['reason']}"
        assert got.removesuffix(" UNSPECIFIED") == task.error, f"{task.method}: {error}"
    else:
        assert not task.error, f"{task.method} did not fail"


def check_messages(task: Task, messages: list[Json]) -> None:
    def canonical(fields: Json) -> Json:
        whole = {"event": fields} if task.method == "WatchGame" else fields
        return MessageToDict(parse(METHODS[task.method].response, whole))

    assert [canonical(each) for each in messages] == [canonical(each) for each in task.expected()]


def check_attempts(task: Task, attempts: list[Attempt]) -> None:
    least, most = task.tries or [len(task.attempts)] * 2
    assert least <= len(attempts) <= most, f"{task.method} was tried {len(attempts)} times"
    for attempt in attempts:
        assert attempt.token == (task.token or TOKEN)
        assert attempt.heartbeats, "the watcher asks for no heartbeats"
    for attempt, fields in zip(attempts, task.sent, strict=False):
        assert {name: getattr(attempt.request, name) for name in fields} == fields
    if task.method == "WatchGame":
        assert all(attempt.request.HasField("after_sequence") for attempt in attempts)
    if task.least_ms:
        assert (attempts[-1].time - attempts[0].time) * 1000 >= task.least_ms, "too few pauses"


def check_request_ids(case: Case, script: Script) -> None:
    taken = {""}
    for task, attempts in zip(case.tasks, script.attempts, strict=True):
        if attempts and hasattr(attempts[0].request, "request_id"):
            ids = {attempt.request.request_id for attempt in attempts}
            assert len(ids) == 1, f"the attempts of {task.method} have different ids"
            assert not ids & taken, f"the id of {task.method} is empty, or that of another call"
            taken |= ids


def check_order(case: Case, script: Script) -> None:
    """Every Multiplex stream has a game's calls in the order in which they first came."""
    streams = [[task for message in stream for task in message] for stream in script.multiplexed]
    first = list(dict.fromkeys(task for stream in streams for task in stream))
    for stream in streams:
        games: dict[str, list[int]] = {}
        for task in dict.fromkeys(stream):
            games.setdefault(case.tasks[task].request["gameId"], []).append(task)
        for game, tasks in games.items():
            assert tasks == sorted(tasks, key=first.index), f"the calls on {game} changed places"

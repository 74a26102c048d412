"""Plays the shared cases of clients/conformance through the blocking client, or with --aio."""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib import import_module
from itertools import islice
from typing import Any

import grpc
from google.protobuf import descriptor_pool
from google.protobuf.json_format import MessageToDict, ParseDict

import snakepit
import snakepit.aio
from snakepit.v1.arcade_service_pb2 import WatchSnakeGameRequest
from snakepit.v1.common_pb2 import ErrorReason
from snakepit.v1.feed_service_pb2 import WatchFeedRequest
from snakepit.v1.game_pb2 import GameEvent
from snakepit.v1.game_service_pb2 import WatchGameRequest

Json = dict[str, Any]

STUBS = {
    "GameService": "games",
    "ArcadeService": "arcade",
    "UserService": "users",
    "MatchService": "matches",
    "LeaderboardService": "leaderboards",
}


def settings(case: Json) -> Json:
    seconds = {name: case[f"{name}_ms"] / 1000 for name in ("timeout", "silence")}
    return {"url": case["url"], "token": case.get("token", ""), **seconds}


def start(target: Any, task: Json) -> Any:
    """Makes a task's call or watcher on a client or a gateway, of either kind."""
    if "token" in task:
        target = target.with_token(task["token"])
    if task["do"] == "watch":
        watch = ParseDict(task["request"], WatchGameRequest())
        player_id = watch.player_id if watch.HasField("player_id") else None
        return target.watch(watch.game_id, watch.after_sequence, player_id=player_id)
    if task["do"] == "watch_snake":
        return target.watch_snake(ParseDict(task["request"], WatchSnakeGameRequest()).game_id)
    if task["do"] == "watch_feed":
        return target.watch_feed(ParseDict(task["request"], WatchFeedRequest()))

    name, method = task["method"].split("/")
    service = descriptor_pool.Default().FindServiceByName(name)
    module = import_module(service.file.name.replace(".proto", "_pb2").replace("/", "."))
    request = getattr(module, service.methods_by_name[method].input_type.name)()
    stub = getattr(target, STUBS[service.name], target)
    timeout = task["deadline_ms"] / 1000 if "deadline_ms" in task else None
    return getattr(stub, method)(ParseDict(task["request"], request), timeout=timeout)


def check_dice(task: Json) -> Json:
    try:
        events = [ParseDict(event, GameEvent(), True) for event in task["events"]]
        return {"proof": vars(snakepit.verify_dice(events))}
    except snakepit.DiceError as error:
        return {"unproven": str(error)}


@contextmanager
def recording(result: Json) -> Iterator[list[Any]]:
    messages: list[Any] = []
    try:
        yield messages
    except grpc.RpcError as error:
        reason = ErrorReason.Name(snakepit.reason(error)).removeprefix("ERROR_REASON_")
        metadata = snakepit.error_metadata(error)
        result["error"] = {"code": error.code().value[0], "reason": reason, "metadata": metadata}
    result["messages"] = [MessageToDict(message) for message in messages]


def play(case: Json) -> list[Json]:
    def run(task: Json) -> Json:
        if task["do"] == "dice":
            return check_dice(task)
        result: Json = {}
        with recording(result) as messages:
            if task["do"] == "call":
                messages.append(start(target, task))
            else:
                with closing(start(target, task)) as watcher:
                    messages.extend(islice(watcher, task.get("take")))
        return result

    with (
        snakepit.Client(**settings(case)) as client,
        ThreadPoolExecutor(len(case["tasks"])) as threads,
    ):
        target = client.gateway() if case.get("gateway") else client
        return list(threads.map(run, case["tasks"]))


async def play_aio(case: Json) -> list[Json]:
    async def run(task: Json) -> Json:
        if task["do"] == "dice":
            return check_dice(task)
        result: Json = {}
        with recording(result) as messages:
            if task["do"] == "call":
                messages.append(await start(target, task))
            else:
                watcher = start(target, task)
                async for message in watcher:
                    messages.append(message)
                    if len(messages) == task.get("take"):
                        await watcher.aclose()
        return result

    async with snakepit.aio.Client(**settings(case)) as client:
        target = client.gateway() if case.get("gateway") else client
        return await asyncio.gather(*map(run, case["tasks"]))


def main() -> None:
    loop = asyncio.new_event_loop() if sys.argv[1:] == ["--aio"] else None
    for case in map(json.loads, sys.stdin):
        results = loop.run_until_complete(play_aio(case)) if loop else play(case)
        print(json.dumps({"results": results}), flush=True)


if __name__ == "__main__":
    main()

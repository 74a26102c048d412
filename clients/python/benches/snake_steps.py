"""Snake steps a second from Python: many games on one Multiplex stream, then one by single calls.

The server runs on core 0 with a SQLite store in a temporary folder under the current one, and
Python on core 1. Games have tokens, every answer is checked, and a game that ends is replaced.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import grpc
from snake_player import PATIENCE, Player

from snakepit.v1 import gateway_service_pb2 as gateway
from snakepit.v1.arcade_service_pb2_grpc import ArcadeServiceStub
from snakepit.v1.gateway_service_pb2_grpc import GatewayServiceStub

CALLS_A_MESSAGE = 1000


class Meter:
    """Counts the steps and the CPU time between the end of a warm-up and a deadline."""

    def __init__(self, server: int, warm_up: float, seconds: float) -> None:
        self.report: dict[str, float] = {}
        self.longest = warm_up + seconds + PATIENCE
        self._server, self._warm_up, self._seconds = server, warm_up, seconds
        self._due: float | None = None
        self._before: tuple[float, float, float] | None = None
        self._steps = self._endings = 0

    def count(self, steps: int, endings: int) -> None:
        now = time.monotonic()
        if self._due is None:
            self._due = now + self._warm_up
        self._steps += steps
        self._endings += endings
        if now < self._due or self.report:
            return
        if self._before is None:
            self._before, self._due = self._sample(), now + self._seconds
            self._steps = self._endings = 0
            return
        wall, server, python = (b - a for a, b in zip(self._before, self._sample(), strict=True))
        self.report = {
            "steps_per_s": round(self._steps / wall),
            "python_cpu_us_per_step": round(python * 1e6 / self._steps, 1),
            "server_cpu_us_per_step": round(server * 1e6 / self._steps, 1),
            "python_cpu_share": round(python / wall, 2),
            "server_cpu_share": round(server / wall, 2),
            "games_ended": self._endings,
        }

    def _sample(self) -> tuple[float, float, float]:
        stat = Path(f"/proc/{self._server}/stat").read_text().rpartition(")")[2].split()
        server = (int(stat[11]) + int(stat[12])) / os.sysconf("SC_CLK_TCK")
        return time.monotonic(), server, time.process_time()


def by_multiplex(channel: grpc.Channel, games: int, meter: Meter) -> None:
    arcade = ArcadeServiceStub(channel)
    outbox: SimpleQueue[list[gateway.Call] | None] = SimpleQueue()
    waiting: dict[int, Player] = {}

    def begin(tag: int) -> None:
        player = waiting[tag] = Player(arcade, tag)
        outbox.put([player.call])

    def requests() -> Iterator[gateway.MultiplexRequest]:
        # A message costs Python as much as dozens of steps. With half of the games in each, the
        # server works on one half while Python answers for the other.
        size = min((games + 1) // 2, CALLS_A_MESSAGE)
        ready: list[gateway.Call] = []
        while (calls := outbox.get()) is not None:
            ready += calls
            while len(ready) >= size:
                yield gateway.MultiplexRequest(calls=ready[:size])
                del ready[:size]
        if ready:
            yield gateway.MultiplexRequest(calls=ready)

    # Games are created by single calls, on other threads so that the rest play on meanwhile.
    with ThreadPoolExecutor(16) as creators:
        list(creators.map(begin, range(games)))
        replacements = []
        stream = GatewayServiceStub(channel).Multiplex(requests(), timeout=meter.longest)
        for response in stream:
            calls, ended = [], []
            for answer in response.answers:
                tag = answer.tag
                player = waiting[tag]
                if not answer.HasField("tick_snake_game"):
                    raise AssertionError(f"expected a step, got {answer}")
                if player.follow(answer.tick_snake_game.game):
                    calls.append(player.call)
                else:
                    ended.append(tag)
                if meter.report:
                    del waiting[tag]
            if meter.report:
                continue
            outbox.put(calls)
            for tag in ended:
                replacements.append(creators.submit(begin, tag))
            meter.count(len(calls) + len(ended), len(ended))
            if meter.report:
                for replacement in replacements:
                    replacement.result()
                outbox.put(None)
    assert meter.report, "the stream ended early"
    assert not waiting, "a step was never answered"


def by_single_calls(channel: grpc.Channel, meter: Meter) -> None:
    arcade = ArcadeServiceStub(channel)
    while not meter.report:
        player, alive = Player(arcade, 0), True
        while alive and not meter.report:
            answer = arcade.TickSnakeGame(player.step, metadata=player.metadata, timeout=PATIENCE)
            alive = player.follow(answer.game)
            meter.count(1, int(not alive))


@contextmanager
def serve(binary: str) -> Iterator[tuple[int, grpc.Channel]]:
    """A fresh server's process id, and a channel to it."""
    # The system's temporary folder may be memory, where a sync costs nothing.
    with TemporaryDirectory(prefix="snake-steps-", dir=".") as data:
        flags = ["--listen", "127.0.0.1:0", "--log-level", "warn", "--store", "sqlite"]
        command = ["taskset", "-c", "0", binary, "serve", *flags, "--data", data]
        path = {"PATH": os.environ.get("PATH", os.defpath)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=path) as server:
            try:
                assert server.stdout
                _, ready, address = server.stdout.readline().partition("listening on http://")
                if not ready:
                    raise SystemExit(f"{binary} did not start")
                options = [("grpc.enable_http_proxy", 0)]
                with grpc.insecure_channel(address.strip(), options) as channel:
                    yield server.pid, channel
            finally:
                server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    binary = os.environ.get("SNAKEPIT_BIN")
    parser.add_argument("binary", nargs="?", default=binary, help="the server, or $SNAKEPIT_BIN")
    parser.add_argument("--games", type=int, default=1024, help="on the stream (%(default)s)")
    parser.add_argument("--seconds", type=float, default=8, help="for each way (%(default)s)")
    parser.add_argument("--warm-up", type=float, default=2, help="in seconds (%(default)s)")
    asked = parser.parse_args()
    if not asked.binary:
        parser.error("name the server's binary, or set SNAKEPIT_BIN")
    if asked.games < 1 or asked.seconds <= 0:
        parser.error("--games and --seconds must be above 0")

    os.sched_setaffinity(0, {1})
    with serve(asked.binary) as (server, channel):
        many = Meter(server, asked.warm_up, asked.seconds)
        by_multiplex(channel, asked.games, many)
    with serve(asked.binary) as (server, channel):
        one = Meter(server, asked.warm_up, asked.seconds)
        by_single_calls(channel, one)
    print(json.dumps({"games": asked.games, "multiplex": many.report, "single_calls": one.report}))


if __name__ == "__main__":
    main()

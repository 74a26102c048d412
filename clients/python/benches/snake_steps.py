"""Snake steps a second from Python: many games through one gateway, then one by single calls.

The server runs on core 0 with a SQLite store in a temporary folder under the current one, and
Python on core 1. Games have tokens, every answer is checked, and a game that ends is replaced.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from snake_player import Player

import snakepit

PATIENCE = 60.0


class Meter:
    """Counts the steps and the CPU time between the end of a warm-up and a deadline."""

    def __init__(self, server: int, warm_up: float, seconds: float) -> None:
        self.report: dict[str, float] = {}
        self._lock = threading.Lock()
        self._server, self._warm_up, self._seconds = server, warm_up, seconds
        self._due: float | None = None
        self._before: tuple[float, float, float] | None = None
        self._steps = self._endings = 0

    def count(self, steps: int, endings: int) -> None:
        with self._lock:
            self._count(steps, endings)

    def _count(self, steps: int, endings: int) -> None:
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
        wall, server, python = (b - a for a, b in zip(self._before, self._sample()))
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


def by_gateway(client: snakepit.Client, games: int, threads: int, meter: Meter) -> None:
    """Each thread steps its share of the games, so the server works for one while another plays."""

    def play(players: list[Player]) -> None:
        starting: list[Future[Player]] = []
        while not meter.report:
            while starting and (starting[0].done() or not players):
                players.append(starting.pop(0).result())
            answers = gateway.TickSnakeGame.many(
                [player.step for player in players], tokens=[player.token for player in players]
            )
            players = [
                player for player, answer in zip(players, answers) if player.follow(answer.game)
            ]
            endings = len(answers) - len(players)
            starting += [creators.submit(Player, client) for _ in range(endings)]
            meter.count(len(answers), endings)

    # Games are created by single calls, on other threads so that the rest play on meanwhile.
    with (
        ThreadPoolExecutor(16) as creators,
        ThreadPoolExecutor(threads) as steppers,
        client.gateway() as gateway,
    ):
        everybody = list(creators.map(Player, [client] * games))
        list(steppers.map(play, [everybody[first::threads] for first in range(threads)]))


def by_single_calls(client: snakepit.Client, meter: Meter) -> None:
    while not meter.report:
        player, alive = Player(client), True
        while alive and not meter.report:
            alive = player.follow(player.arcade.TickSnakeGame(player.step).game)
            meter.count(1, int(not alive))


@contextmanager
def serve(binary: str) -> Iterator[tuple[int, snakepit.Client]]:
    """A fresh server's process id, and a client of it."""
    # The system's temporary folder may be memory, where a sync costs nothing.
    with TemporaryDirectory(prefix="snake-steps-", dir=".") as data:
        flags = ["--listen", "127.0.0.1:0", "--log-level", "warn", "--store", "sqlite"]
        command = ["taskset", "-c", "0", binary, "serve", *flags, "--data", data]
        path = {"PATH": os.environ.get("PATH", os.defpath)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=path) as server:
            try:
                assert server.stdout
                _, ready, url = server.stdout.readline().partition("listening on ")
                if not ready:
                    raise SystemExit(f"{binary} did not start")
                with snakepit.Client(url.strip(), timeout=PATIENCE) as client:
                    yield server.pid, client
            finally:
                server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    binary = os.environ.get("SNAKEPIT_BIN")
    parser.add_argument("binary", nargs="?", default=binary, help="the server, or $SNAKEPIT_BIN")
    parser.add_argument("--games", type=int, default=1024, help="on the stream (%(default)s)")
    parser.add_argument("--threads", type=int, default=2, help="that step them (%(default)s)")
    parser.add_argument("--seconds", type=float, default=8, help="for each way (%(default)s)")
    parser.add_argument("--warm-up", type=float, default=2, help="in seconds (%(default)s)")
    asked = parser.parse_args()
    if not asked.binary:
        parser.error("name the server's binary, or set SNAKEPIT_BIN")
    if not 1 <= asked.threads <= asked.games or asked.seconds <= 0:
        parser.error("--seconds must be above 0, and --threads from 1 to --games")

    os.sched_setaffinity(0, {1})
    with serve(asked.binary) as (server, client):
        many = Meter(server, asked.warm_up, asked.seconds)
        by_gateway(client, asked.games, asked.threads, many)
    with serve(asked.binary) as (server, client):
        one = Meter(server, asked.warm_up, asked.seconds)
        by_single_calls(client, one)
    print(json.dumps({"games": asked.games, "multiplex": many.report, "single_calls": one.report}))


if __name__ == "__main__":
    main()

"""What the benchmarks share: their flags, their server and their meter."""

from __future__ import annotations

import argparse
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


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


@contextmanager
def serve(binary: str, store: str) -> Iterator[tuple[int, str]]:
    """A fresh server's process id, and its address."""
    # The system's temporary folder may be memory, where a sync costs nothing.
    with TemporaryDirectory(prefix="snake-steps-", dir=".") as data:
        flags = ["--listen", "127.0.0.1:0", "--log-level", "warn", "--store", store]
        flags += ["--data", data] if store == "sqlite" else []
        command = ["taskset", "-c", "0", binary, "serve", *flags]
        path = {"PATH": os.environ.get("PATH", os.defpath)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=path) as server:
            try:
                assert server.stdout
                _, ready, url = server.stdout.readline().partition("listening on ")
                if not ready:
                    raise SystemExit(f"{binary} did not start")
                yield server.pid, url.strip()
            finally:
                server.kill()


def arguments(description: str | None, games: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    binary = os.environ.get("SNAKEPIT_BIN")
    parser.add_argument(
        "binary", nargs="?" if binary else None, default=binary, help="the server, or $SNAKEPIT_BIN"
    )
    parser.add_argument("--games", type=int, default=games, help="on the stream (%(default)s)")
    parser.add_argument("--seconds", type=float, default=8, help="to measure (%(default)s)")
    parser.add_argument("--warm-up", type=float, default=2, help="in seconds (%(default)s)")
    return parser

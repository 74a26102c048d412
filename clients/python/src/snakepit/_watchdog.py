"""Gives a read of a blocking stream a timeout, which gRPC does not."""

from __future__ import annotations

import math
import threading
import time
from typing import Any


class Watchdog:
    """One thread for all of a client's streams. It runs only while one of them is waited for."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waits: dict[Any, float] = {}
        self._due = math.inf

    def read(self, stream: Any, silence: float) -> Any:
        """The next response, or None at the end. A silent stream is cancelled, like a reset one."""
        due = time.monotonic() + silence
        with self._changed:
            self._waits[stream] = due
            if self._due == math.inf:
                threading.Thread(target=self._run, name="snakepit-watchdog", daemon=True).start()
            if due < self._due:
                self._due = due
                self._changed.notify()
        try:
            return next(stream, None)
        finally:
            with self._changed:
                self._waits.pop(stream, None)

    def stop(self) -> None:
        with self._changed:
            self._waits.clear()
            self._changed.notify()

    def _run(self) -> None:
        with self._changed:
            while self._waits:
                now, self._due = time.monotonic(), min(self._waits.values())
                if now < self._due:
                    self._changed.wait(self._due - now)
                    continue
                for stream in [stream for stream, due in self._waits.items() if due <= now]:
                    del self._waits[stream]
                    stream.cancel()
            self._due = math.inf

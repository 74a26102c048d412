"""When a session's `tick` must next be called."""

import math
import time

# A tick scans every open call and watch, so deadlines this close together share one tick.
_RESOLUTION = 0.005
# Python's locks refuse a timeout that is infinite or very large.
_LONGEST_WAIT = 3600.0


class Clock:
    def __init__(self) -> None:
        self.due = math.inf

    def wake_at(self, due: float) -> None:
        if due < self.due:
            self.due = due

    def wait(self) -> float:
        """Seconds until the next tick."""
        return min(max(_RESOLUTION, self.due - time.monotonic()), _LONGEST_WAIT)

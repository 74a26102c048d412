"""When a session next needs to be told the time."""

import math
import time

# A tick looks at all that is open, so deadlines that are this close share one.
_GRAIN = 0.005
# A lock cannot wait for just any time.
_LONGEST_WAIT = 3600.0


class Clock:
    def __init__(self) -> None:
        self.due = math.inf

    def wake_at(self, due: float) -> None:
        if due < self.due:
            self.due = due

    def wait(self) -> float:
        """Seconds until the next tick."""
        return min(max(_GRAIN, self.due - time.monotonic()), _LONGEST_WAIT)

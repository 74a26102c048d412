"""What the runner needs of the thing that it tests."""

from typing import Protocol

from runner.cases import Case
from runner.contract import Json


class Client(Protocol):
    replays_rules: bool
    """Whether its check of a history goes beyond the dice."""

    def play(self, case: Case, url: str) -> list[Json]:
        """Runs the case's tasks against the server at `url`, and gives the result of each."""

    def check_dice(self, events: list[Json], url: str) -> Json: ...

"""A client's driver: a program that answers each line of JSON with one of its own."""

import json
import select
import shlex
import subprocess

from runner.cases import Case
from runner.contract import Json

PATIENCE_SECONDS = 30


class Driver:
    ways = ("plain", "gateway")
    replays_rules = False

    def __init__(self, command: str) -> None:
        self._command = shlex.split(command)
        self._process: subprocess.Popen[str] | None = None

    def play(self, case: Case, url: str) -> list[Json]:
        return self._ask(case.for_driver(url))

    def check_dice(self, events: list[Json], url: str) -> Json:
        line = Case("dice", [], "plain").for_driver(url)
        return self._ask({**line, "tasks": [{"do": "dice", "events": events}]})[0]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            try:
                process.communicate(timeout=PATIENCE_SECONDS)
            finally:
                process.kill()

    def _ask(self, line: Json) -> list[Json]:
        process = self._process = self._process or subprocess.Popen(
            self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert process.stdin
        assert process.stdout
        print(json.dumps(line), file=process.stdin, flush=True)
        ready, _, _ = select.select([process.stdout], [], [], PATIENCE_SECONDS)
        if ready and (answer := process.stdout.readline()):
            return list(json.loads(answer)["results"])
        # The next case gets a new one.
        process.kill()
        self.close()
        raise AssertionError("the driver exited" if ready else "the driver gave no answer in time")

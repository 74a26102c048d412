"""Plays the cases through the program's own subcommands, in place of a driver."""

import json
import re
import subprocess
from tempfile import NamedTemporaryFile

from runner.cases import TOKEN, Case, Task
from runner.contract import Json
from runner.driver import PATIENCE_SECONDS


class CommandLine:
    """It shows a status only by its message, so an error here has no `code` or `reason`."""

    ways = ("cli",)
    replays_rules = True

    def __init__(self, binary: str) -> None:
        self._binary = binary

    def play(self, case: Case, url: str) -> list[Json]:
        (task,) = case.tasks
        ran = self._run(
            *_subcommand(task),
            "--json",
            f"--server={url}",
            f"--token={task.token or TOKEN}",
            f"--retry-for={case.time(case.timeout_ms)}ms",
            f"--max-silence={case.time(case.silence_ms)}ms",
        )
        messages = [json.loads(line) for line in ran.stdout.splitlines()]
        if task.method == "DeleteGame":
            messages = [{} for _ in messages]
        return [
            {"messages": messages, "error": {"message": ran.stderr} if ran.returncode else None}
        ]

    def check_dice(self, events: list[Json], url: str) -> Json:
        with NamedTemporaryFile("w") as history:
            history.writelines(f"{json.dumps(event)}\n" for event in events)
            history.flush()
            ran = self._run("verify", f"--history={history.name}")
        if ran.returncode:
            return {"unproven": ran.stderr}
        found = re.search(r"^Commitment +(\w+)$.* gives ([\d,]+) roll", ran.stdout, re.M | re.S)
        assert found, ran.stdout
        chosen = "creator chose the seed" in ran.stdout
        rolls = int(found[2].replace(",", ""))
        return {"proof": {"rolls": rolls, "commitment": found[1], "chosen_by_creator": chosen}}

    def close(self) -> None:
        """Each case has had its own process."""

    def _run(self, *words: str) -> subprocess.CompletedProcess[str]:
        ran = subprocess.run(
            [self._binary, *words], capture_output=True, text=True, env={}, timeout=PATIENCE_SECONDS
        )
        assert ran.returncode in (0, 1), ran.stderr
        return ran


def _subcommand(task: Task) -> list[str]:
    request = task.message()
    if task.method != "WatchFeed":
        return ["delete" if task.method == "DeleteGame" else "watch", request.game_id]
    changes = [name.removeprefix("FEED_CHANGE_") for name in task.request.get("changes", [])]
    return [
        "feed",
        *([f"--after={request.after_cursor}"] if request.after_cursor else []),
        *(["--from-now"] if request.from_now else []),
        *([f"--limit={task.take}"] if task.take else []),
        *(f"--change={change}" for change in changes),
        *(f"--label={key}={value}" for key, value in request.labels.items()),
    ]

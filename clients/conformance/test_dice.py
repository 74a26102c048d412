"""Has the client check histories that the server wrote, and forgeries of them."""

import asyncio
import json
import tomllib
from pathlib import Path
from typing import Any

import pytest

from runner.cases import FOLDER, Case
from runner.command_line import CommandLine
from runner.contract import Json
from runner.driver import Driver
from runner.script import Script

CASES = tomllib.loads((FOLDER / "dice.toml").read_text())["case"]


def history(case: Json) -> list[Json]:
    path = Path(__file__).parent / f"histories/{case['history']}.jsonl"
    lines = path.read_text().splitlines()
    events = [json.loads(lines[n - 1]) for n in case.get("keep", range(1, len(lines) + 1))]
    if case.get("renumber"):
        for sequence, event in enumerate(events, start=1):
            event["sequence"] = sequence
    for place in case.get("unset", []):
        parent, name = _find(events, place)
        del parent[name]
    for place, value in case.get("set", {}).items():
        parent, name = _find(events, place)
        assert parent.get(name) != value, f"{place} has that value already"
        parent[name] = value
    return events


def _find(events: list[Json], place: str) -> tuple[Any, str]:
    position, *parents, name = place.split(".")
    found = events[int(position) - 1]
    for parent in parents:
        found = found[parent]
    return found, name


@pytest.mark.parametrize("dice", CASES, ids=lambda case: f"dice: {case['name']}")
def test(client: Driver | CommandLine, dice: Json) -> None:
    events = history(dice)

    async def check() -> Json:
        async with Script(Case("dice", [], "plain")).serving() as url:
            return await asyncio.to_thread(client.check_dice, events, url)

    result = asyncio.run(check())
    # The command line replays every rule, so it cannot vouch for what is newer than it is.
    if "rolls" not in dice or (dice.get("newer") and isinstance(client, CommandLine)):
        assert result.get("unproven"), f"it passed: {result}"
        return
    randomness = events[0]["created"]["randomness"]
    assert result.get("proof") == {
        "rolls": dice["rolls"],
        "commitment": randomness["commitment"],
        "chosen_by_creator": randomness.get("chosenByCreator", False),
    }, result

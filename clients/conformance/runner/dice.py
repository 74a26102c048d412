"""Has a client check histories that the server wrote, and forgeries of them."""

import asyncio
import json
import re
import tomllib
from typing import Any

from runner.cases import FOLDER, Case
from runner.client import Client
from runner.contract import Json
from runner.script import Script


def load() -> dict[str, Json]:
    files = sorted(FOLDER.glob("dice*.toml"))
    cases = (case for file in files for case in tomllib.loads(file.read_text())["case"])
    return {f"dice: {case['name']}": case for case in cases}


def check(client: Client, case: Json) -> None:
    events = _history(case)

    async def ask() -> Json:
        async with Script(Case("dice", [], "plain")).serving() as url:
            return await asyncio.to_thread(client.check_dice, events, url)

    result = asyncio.run(ask())
    # A replay of every rule cannot vouch for what is newer than it is.
    if "rolls" not in case or (case.get("newer") and client.replays_rules):
        assert result.get("unproven"), f"it passed: {result}"
        # A replay may meet another broken rule first, and has its own words.
        if "says" in case and not client.replays_rules:
            assert re.search(case["says"], result["unproven"]), f"the wrong complaint: {result}"
        return
    randomness = events[0]["created"]["randomness"]
    if "dice" in case:
        dice = "".join(str(event["moved"]["die"]) for event in events if "moved" in event)
        known = case["commitment"], case["dice"]
        assert (randomness["commitment"], dice) == known, "the history is not the known one"
    assert result.get("proof") == {
        "rolls": case["rolls"],
        "commitment": randomness["commitment"],
        "chosen_by_creator": randomness.get("chosenByCreator", False),
    }, f"the proof is wrong or missing: {result}"


def _history(case: Json) -> list[Json]:
    path = FOLDER.parent / f"histories/{case['history']}.jsonl"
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

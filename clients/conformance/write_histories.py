"""Plays the true histories of the dice cases on the server at SNAKEPIT_SERVER, and saves them.

A history that is saved already stays as it is, since clients must pass those of earlier releases.
"""

import json
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToDict
from snakepit import Client

from runner.contract import METHODS, Json, parse

# Its dice are 6, 3, 5, 4, 6, 1, 4, 6, ... and its second dice 3, 4, 5, 3, 3, 1, 6, 3, ...
SEED = "dice-0"
BOARD = {"cellCount": 12, "snakes": {"11": 2}, "ladders": {"3": 7}}
TURNS = {"turnOrder": "TURN_ORDER_ROTATION"}
# Seat order is not the order of the ids.
SEATS = [5, 2, 9]
# The seed draws the second seat of three, but the last of four.
DRAWN_FIRST = {"seed": "dice-3", "rules": {**TURNS, "drawFirstTurn": True}}
THIRD_SIX = {"rollAgainOnSix": True, "thirdSix": "THIRD_SIX_UNDO"}

Play = Callable[["Table"], None]


def judged(judge: str, window: str = "2s") -> Json:
    return {"buzzer": {"judge": f"BUZZER_JUDGE_{judge}", "window": window}}


def bare(cells: int, players: list[int], **rules: Any) -> Json:
    """A game on a board with no jumps."""
    return {"cellCount": cells, "snakes": {}, "ladders": {}, "playerIds": players, "rules": rules}


class Table:
    def __init__(self, client: Client, **fields: Any) -> None:
        self._client = client
        request = parse(METHODS["CreateGame"].request, {**BOARD, "seed": SEED, **fields})
        self.id = client.games.CreateGame(request).game_id

    def call(self, method: str, **fields: Any) -> Any:
        request = parse(METHODS[method].request, {"gameId": self.id, **fields})
        return getattr(self._client.games, method)(request)

    def events(self) -> Iterator[Any]:
        return self._client.watch(self.id)

    def press(self, players: list[int]) -> None:
        with ThreadPoolExecutor(len(players)) as pool:
            list(pool.map(lambda player: self.call("HoldDice", playerId=player), players))

    def roll(self, pressing: list[int], rolls: int | None) -> bool:
        """Plays to the end, or until the game has had that many rolls. Says whether it goes on."""
        while not (game := self.call("GetGame").game).HasField("outcome"):
            if game.rolls == rolls:
                return True
            if game.HasField("holder_id"):
                self.call("RollDiceAndMove", playerId=game.holder_id)
            else:
                self.press(pressing)
        return False

    def play(self, pressing: list[int], rolls: int | None = None, end: str = "CancelGame") -> None:
        """Plays to the end, or calls `end` after that many rolls."""
        if self.roll(pressing, rolls):
            self.call(end)


def come_and_go(table: Table) -> None:
    for player in (7, 2):
        table.call("JoinGame", player={"playerId": player})
    table.call("LeaveGame", playerId=7)
    table.call("JoinGame", player={"playerId": 9})


def lobby(table: Table) -> None:
    come_and_go(table)
    table.call("StartGame")
    table.call("SetCellCapacity", cell=6, capacity=0)
    table.play([2, 9], rolls=2)


def walkover(table: Table) -> None:
    table.call("RollDiceAndMove", playerId=1)
    table.call("LeaveGame", playerId=2)


def last_join(table: Table) -> None:
    table.call("JoinGame", player={"playerId": 7})
    table.call("LeaveGame", playerId=7)
    for player in (2, 9):
        table.call("JoinGame", player={"playerId": player})
    table.play([], rolls=2)


def early_start(table: Table) -> None:
    come_and_go(table)
    table.call("StartGame")
    table.play([], rolls=2)


def bonuses(table: Table) -> None:
    """Player 5 climbs. Player 2 rolls doubles, and bumps 5 from where one die would do."""
    table.roll([5], rolls=2)
    table.roll([2], rolls=6)
    table.play([5], rolls=7)


def leaving(player: int, after: int, rolls: int, end: str = "CancelGame") -> Play:
    def play(table: Table) -> None:
        table.roll([], rolls=after)
        table.call("LeaveGame", playerId=player)
        table.play([], rolls, end)

    return play


def missing_a_turn(after: int, rolls: int) -> Play:
    def play(table: Table) -> None:
        table.roll([5], rolls=after)
        next(event for event in table.events() if event.HasField("timed_out"))
        table.play([5], rolls)

    return play


def out_of_time(table: Table) -> None:
    table.roll([], rolls=2)


def known(seed: str, cells: int) -> tuple[Json, Play]:
    """A game that player 0 wins with the 40th roll, if `cells` is the sum of the seed's 40 dice."""
    fields = {"playerIds": [0], "rules": TURNS, "seed": seed, "cellCount": cells}
    return {**fields, "snakes": {}, "ladders": {}}, lambda table: table.play([])


GAMES: dict[str, tuple[Json, Play]] = {
    "plain": ({"playerIds": [1, 2]}, lambda table: table.play([2])),
    "turns": ({"playerIds": [1, 2], "rules": TURNS}, lambda table: table.play([])),
    "drawn-seed": ({"playerIds": [1], "seed": ""}, lambda table: table.play([1], rolls=1)),
    "cancelled": ({"playerIds": [1, 2], "rules": TURNS}, lambda table: table.play([], rolls=3)),
    "unplayed": ({"playerIds": [1], "seed": "é🎲"}, lambda table: table.play([], rolls=0)),
    "known-ascii": known("snakepit", 128),
    "known-unicode": known("würfel-🎲", 137),
    "known-long": known("longer-than-one-block-" * 4, 128),
    "walkover": ({"playerIds": [1, 2], "rules": TURNS}, walkover),
    "bots": (
        {"players": [{"bot": True}] * 2, "rules": {**TURNS, "botDelay": "0s"}},
        lambda table: None,
    ),
    "bot-lottery": (
        {"players": [{"bot": True}], "rules": {**judged("LOTTERY"), "botDelay": "0s"}},
        lambda table: None,
    ),
    "timeouts": (
        {"playerIds": [1, 2], "rules": {**TURNS, "turnTimeout": "0.1s"}},
        lambda table: None,
    ),
    "fastest-reaction": (
        {"playerIds": SEATS, "rules": judged("FASTEST_REACTION")},
        lambda table: table.play(SEATS, rolls=2),
    ),
    "lottery": ({"playerIds": SEATS, "rules": judged("LOTTERY")}, lambda table: table.play(SEATS)),
    "lottery-cancelled": (
        {"playerIds": SEATS, "rules": judged("LOTTERY")},
        lambda table: table.play(SEATS, rolls=2),
    ),
    "lottery-sixes": (
        {"playerIds": SEATS, "rules": {**judged("LOTTERY"), "rollAgainOnSix": True}},
        lambda table: table.play(SEATS, rolls=3),
    ),
    "lottery-lobby": (
        {"playerIds": [5], "openSeats": 3, "rules": judged("LOTTERY", window="0.5s")},
        lobby,
    ),
    "four-dice": (bare(36, [1], **TURNS, dice=4), lambda table: table.play([])),
    "last-die": (bare(15, [1], **TURNS, dice=2), lambda table: table.play([])),
    "dice-past-the-end": (
        bare(15, [1], **TURNS, dice=2, overshoot="OVERSHOOT_WIN"),
        lambda table: table.play([]),
    ),
    "entering": (bare(7, [1, 2], **TURNS, dice=2, enterOn=[4]), lambda table: table.play([])),
    "three-sixes": (
        {**bare(30, [5], **judged("LOTTERY"), rollAgainOnSix=True), "seed": "dice-7"},
        lambda table: table.play([5], rolls=4),
    ),
    "third-six": (
        {**bare(30, [5], **judged("LOTTERY"), **THIRD_SIX), "seed": "dice-828"},
        lambda table: table.play([5], rolls=6),
    ),
    "sixes-in-two-turns": (
        {**bare(30, [5], **judged("LOTTERY"), **THIRD_SIX, turnTimeout="0.5s"), "seed": "dice-7"},
        missing_a_turn(after=1, rolls=4),
    ),
    "double-sixes": (
        {**bare(60, [5], **judged("LOTTERY"), rollAgainOnSix=True, dice=2), "seed": "dice-7"},
        lambda table: table.play([5], rolls=4),
    ),
    "bonuses": (
        {
            **bare(
                32,
                [5, 2],
                **judged("LOTTERY", window="0.01s"),
                dice=2,
                whenFull="WHEN_FULL_BUMP",
                rollAgainOn=["BONUS_DOUBLES", "BONUS_LADDER", "BONUS_BUMP"],
            ),
            "ladders": {"9": 19},
        },
        bonuses,
    ),
    "places-lottery": (
        bare(6, SEATS, **judged("LOTTERY"), places=2, overshoot="OVERSHOOT_WIN"),
        lambda table: table.play(SEATS),
    ),
    "places-cancelled": (bare(6, SEATS, **TURNS, places=3), leaving(5, after=1, rolls=3)),
    "first-turn": ({**DRAWN_FIRST, "playerIds": SEATS}, lambda table: table.play([], rolls=2)),
    "first-turn-last-join": ({**DRAWN_FIRST, "playerIds": [5], "openSeats": 2}, last_join),
    "first-turn-early": ({**DRAWN_FIRST, "playerIds": [5], "openSeats": 3}, early_start),
    "first-turn-left": ({**DRAWN_FIRST, "playerIds": SEATS}, leaving(2, after=0, rolls=1)),
    "first-turn-missed": (
        {**DRAWN_FIRST, **bare(12, SEATS, **TURNS, drawFirstTurn=True, turnTimeout="0.5s")},
        missing_a_turn(after=0, rolls=1),
    ),
    "round-limit": (bare(30, SEATS, **TURNS, roundLimit=2), lambda table: table.play([])),
    "time-limit": (bare(30, SEATS, **TURNS, timeLimit="1s"), out_of_time),
    "ended": (bare(30, SEATS, **TURNS), leaving(5, after=3, rolls=3, end="EndGame")),
    "ended-unplayed": (bare(30, SEATS, **TURNS), lambda table: table.play([], 0, "EndGame")),
}


def main() -> None:
    with Client(os.environ["SNAKEPIT_SERVER"]) as client:
        for name, (fields, play) in GAMES.items():
            path = Path(__file__).parent / f"histories/{name}.jsonl"
            if path.exists():
                continue
            table = Table(client, **fields)
            play(table)
            events = (MessageToDict(event) for event in table.events())
            lines = "".join(f"{json.dumps(event, sort_keys=True)}\n" for event in events)
            path.write_text(lines)


if __name__ == "__main__":
    main()

"""Plays the true histories of the dice cases on the server at SNAKEPIT_SERVER, and saves them.

Only times and ids differ between runs, and the dice of the one game whose seed the server draws.
"""

import json
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToDict
from snakepit import Client

from runner.contract import METHODS, Json, parse

# Its dice are 6, 3, 5, 4, 6, 1, 4, 6, ...
SEED = "dice-0"
BOARD = {"cellCount": 12, "snakes": {"11": 2}, "ladders": {"3": 7}}
TURNS = {"turnOrder": "TURN_ORDER_ROTATION"}
# Seat order is not the order of the ids.
SEATS = [5, 2, 9]


def judged(judge: str, window: str = "2s") -> Json:
    return {"buzzer": {"judge": f"BUZZER_JUDGE_{judge}", "window": window}}


class Table:
    def __init__(self, client: Client, **fields: Any) -> None:
        self._games = client.games
        request = parse(METHODS["CreateGame"].request, {**BOARD, "seed": SEED, **fields})
        self.id = client.games.CreateGame(request).game_id

    def call(self, method: str, **fields: Any) -> Any:
        request = parse(METHODS[method].request, {"gameId": self.id, **fields})
        return getattr(self._games, method)(request)

    def press(self, players: list[int]) -> None:
        with ThreadPoolExecutor(len(players)) as pool:
            list(pool.map(lambda player: self.call("HoldDice", playerId=player), players))

    def play(self, pressing: list[int], rolls: int | None = None) -> None:
        """Plays to the end, or cancels the game after that many rolls."""
        while not (game := self.call("GetGame").game).HasField("outcome"):
            if game.rolls == rolls:
                self.call("CancelGame")
            elif game.HasField("holder_id"):
                self.call("RollDiceAndMove", playerId=game.holder_id)
            else:
                self.press(pressing)


def lobby(table: Table) -> None:
    for player in (7, 2):
        table.call("JoinGame", player={"playerId": player})
    table.call("LeaveGame", playerId=7)
    table.call("JoinGame", player={"playerId": 9})
    table.call("StartGame")
    table.call("SetCellCapacity", cell=6, capacity=0)
    table.play([2, 9], rolls=2)


def walkover(table: Table) -> None:
    table.call("RollDiceAndMove", playerId=1)
    table.call("LeaveGame", playerId=2)


def known(seed: str, cells: int) -> tuple[Json, Callable[[Table], None]]:
    """A game that player 0 wins with the 40th roll, if `cells` is the sum of the seed's 40 dice."""
    fields = {"playerIds": [0], "rules": TURNS, "seed": seed, "cellCount": cells}
    return {**fields, "snakes": {}, "ladders": {}}, lambda table: table.play([])


GAMES: dict[str, tuple[Json, Callable[[Table], None]]] = {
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
}


def main() -> None:
    with Client(os.environ["SNAKEPIT_SERVER"]) as client:
        for name, (fields, play) in GAMES.items():
            table = Table(client, **fields)
            play(table)
            events = (MessageToDict(event) for event in client.watch(table.id))
            lines = "".join(f"{json.dumps(event, sort_keys=True)}\n" for event in events)
            (Path(__file__).parent / f"histories/{name}.jsonl").write_text(lines)


if __name__ == "__main__":
    main()

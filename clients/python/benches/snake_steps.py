"""Snake steps a second from Python: many games through one gateway, then one by single calls.

The server runs on core 0 with a SQLite store in a temporary folder under the current one, and
Python on core 1. Games have tokens, every answer is checked, and a game that ends is replaced.
"""

from __future__ import annotations

import json
import os
from concurrent.futures import Future, ThreadPoolExecutor

from rig import Meter, arguments, serve
from snake_player import Player

from snakepit import Client

PATIENCE = 60.0


def by_gateway(client: Client, games: int, threads: int, meter: Meter) -> None:
    """Each thread steps its share of the games, so the server works for one while another plays."""

    def play(players: list[Player]) -> None:
        starting: list[Future[Player]] = []
        while not meter.report:
            while starting and (starting[0].done() or not players):
                players.append(starting.pop(0).result())
            answers = gateway.TickSnakeGame.many(
                [player.step for player in players], tokens=[player.token for player in players]
            )
            players = [
                player for player, answer in zip(players, answers) if player.follow(answer.game)
            ]
            endings = len(answers) - len(players)
            starting += [creators.submit(Player, client) for _ in range(endings)]
            meter.count(len(answers), endings)

    # Games are created by single calls, on other threads so that the rest play on meanwhile.
    with (
        ThreadPoolExecutor(16) as creators,
        ThreadPoolExecutor(threads) as steppers,
        client.gateway() as gateway,
    ):
        everybody = list(creators.map(Player, [client] * games))
        list(steppers.map(play, [everybody[first::threads] for first in range(threads)]))


def by_single_calls(client: Client, meter: Meter) -> None:
    while not meter.report:
        player, alive = Player(client), True
        while alive and not meter.report:
            alive = player.follow(player.arcade.TickSnakeGame(player.step).game)
            meter.count(1, int(not alive))


def main() -> None:
    parser = arguments(__doc__, games=1024)
    parser.add_argument("--threads", type=int, default=2, help="that step them (%(default)s)")
    asked = parser.parse_args()
    if not 1 <= asked.threads <= asked.games or asked.seconds <= 0:
        parser.error("--seconds must be above 0, and --threads from 1 to --games")

    os.sched_setaffinity(0, {1})
    with serve(asked.binary, "sqlite") as (server, url), Client(url, timeout=PATIENCE) as client:
        many = Meter(server, asked.warm_up, asked.seconds)
        by_gateway(client, asked.games, asked.threads, many)
    with serve(asked.binary, "sqlite") as (server, url), Client(url, timeout=PATIENCE) as client:
        one = Meter(server, asked.warm_up, asked.seconds)
        by_single_calls(client, one)
    print(json.dumps({"games": asked.games, "multiplex": many.report, "single_calls": one.report}))


if __name__ == "__main__":
    main()

"""Go and Java race for the dice in one game, and Python watches. Run by `make check-interop`."""

import os
import subprocess
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from games import WALL
from harness import CLIENTS, PATIENCE, Server

import snakepit
from snakepit.v1 import game_service_pb2 as service

KEY = "a-key-for-the-interop-test"


def player_commands() -> dict[str, list[str]]:
    target = CLIENTS / "java/target"
    libraries = (target / "classpath.txt").read_text()
    classpath = os.pathsep.join([f"{target}/classes", f"{target}/test-classes", libraries])
    return {
        "Go": [os.environ["GO_PLAYER"]],
        "Java": ["java", "-classpath", classpath, "snakepit.InteropPlayer"],
    }


def test_three_languages_agree_on_a_game_across_a_crash(tmp_path: Path) -> None:
    with ExitStack() as stack:
        server = stack.enter_context(Server(tmp_path, "--api-key", KEY, tls=True))
        trusted = server.certificate.read_bytes()
        client = stack.enter_context(
            snakepit.Client(server.url, timeout=PATIENCE, root_certificates=trusted)
        )
        created = client.with_token(KEY).games.CreateGame(
            service.CreateGameRequest(
                board_size=10, open_seats=2, cell_capacities=WALL, require_tokens=True, seed="three"
            )
        )
        game_id, host = created.game_id, client.with_token(created.host_token)
        players = {}
        for name, command in player_commands().items():
            arguments = [*command, server.url, str(server.certificate), game_id]
            player = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True)
            players[name] = stack.enter_context(player)
            stack.callback(player.kill)

        history, names = [], {}
        events = client.watch(game_id, timeout=2 * PATIENCE)

        def watch_both_roll(after_sequence: int) -> None:
            rolls: Counter[int] = Counter()
            while len(rolls) < 2 or min(rolls.values()) < 5:
                history.append(event := next(events))
                if event.HasField("joined"):
                    names[event.joined.player_id] = event.joined.name
                if event.HasField("moved") and event.sequence > after_sequence:
                    rolls[event.moved.player_id] += 1

        watch_both_roll(0)
        server.stop()
        server.start()
        watch_both_roll(client.games.GetGame(service.GetGameRequest(game_id=game_id)).game.sequence)
        for cell in WALL:
            host.games.SetCellCapacity(service.SetCellCapacityRequest(game_id=game_id, cell=cell))
        history.extend(events)

        assert [event.sequence for event in history] == list(range(1, len(history) + 1))
        proof = snakepit.verify_dice(history)
        for name, player in players.items():
            own_rolls = [
                f"{event.sequence} {event.moved.die}"
                for event in history
                if event.HasField("moved") and names[event.moved.player_id] == name
            ]
            output, _ = player.communicate(timeout=PATIENCE)
            assert output.splitlines() == [*own_rolls, f"verified {proof.rolls}"]

"""Deadlines, request ids, retries and errors."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest
from games import fails, manual_snake, rolls, solo_game
from grpc import StatusCode
from harness import CLIENTS, PATIENCE, Relay, Server, wait_until

import snakepit
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as arcade_service
from snakepit.v1 import common_pb2 as common
from snakepit.v1 import game_service_pb2 as service
from snakepit.v1.game_service_pb2_grpc import GameServiceStub


def test_a_request_that_cannot_be_encoded_fails_at_once(client: snakepit.Client) -> None:
    with pytest.raises(TypeError, match="takes a protobuf message, not dict"):
        client.games.GetGame({"game_id": "any"})  # type: ignore[arg-type]


def test_a_roll_whose_answer_is_lost_is_answered_and_rolled_once(
    server: Server, client: snakepit.Client, threads: ThreadPoolExecutor
) -> None:
    with closing(Relay(server)) as relay, snakepit.Client(relay.url, timeout=PATIENCE) as far:
        roll = solo_game(far)
        relay.mute = True
        answer = threads.submit(far.games.RollDiceAndMove, roll)
        wait_until(lambda: rolls(client, roll.game_id))
        relay.cut()
        assert (answer.result().success, answer.result().sequence) == (True, 2)
    assert rolls(client, roll.game_id) == 1


def test_ending_snake_is_repeated_when_its_answer_is_lost(
    server: Server, client: snakepit.Client, threads: ThreadPoolExecutor
) -> None:
    with closing(Relay(server)) as relay, snakepit.Client(relay.url, timeout=PATIENCE) as far:
        get = arcade_service.GetSnakeGameRequest(game_id=manual_snake(far))
        relay.mute = True
        end = arcade_service.EndSnakeGameRequest(game_id=get.game_id)
        answer = threads.submit(far.arcade.EndSnakeGame, end)
        wait_until(lambda: client.arcade.GetSnakeGame(get).game.end)
        relay.cut()
        assert answer.result().game.end == arcade.SNAKE_END_GAVE_UP


def test_a_pause_whose_answer_is_lost_undoes_no_later_start(
    server: Server, client: snakepit.Client, threads: ThreadPoolExecutor
) -> None:
    with closing(Relay(server)) as relay, snakepit.Client(relay.url, timeout=PATIENCE) as far:
        get = arcade_service.GetSnakeGameRequest(game_id=manual_snake(far))
        relay.mute = True
        pause = arcade_service.PauseSnakeGameRequest(game_id=get.game_id)
        answer = threads.submit(far.arcade.PauseSnakeGame, pause)
        paused = arcade.SNAKE_STATUS_PAUSED
        wait_until(lambda: client.arcade.GetSnakeGame(get).game.status == paused)
        client.arcade.StartSnakeGame(arcade_service.StartSnakeGameRequest(game_id=get.game_id))
        relay.cut()
        assert answer.result().game.status == arcade.SNAKE_STATUS_RUNNING


def test_the_default_timeout_outlasts_a_failover(
    server: Server, threads: ThreadPoolExecutor
) -> None:
    outage = 11  # A cluster may take 10 seconds to move a game.
    with snakepit.Client(server.url) as client:
        roll = solo_game(client)
        server.stop()
        answer = threads.submit(client.games.RollDiceAndMove, roll)
        assert not wait([answer], outage).done
        server.start()
        assert answer.result().sequence == 2


def test_one_message_sent_twice_is_two_calls_unless_it_has_its_own_id(
    client: snakepit.Client,
) -> None:
    roll = solo_game(client)
    assert [client.games.RollDiceAndMove(roll).sequence for _ in range(2)] == [2, 3]
    roll.request_id = "mine"
    assert [client.games.RollDiceAndMove(roll).sequence for _ in range(2)] == [4, 4]


def test_an_error_gives_its_reason_and_fields(client: snakepit.Client) -> None:
    bad = service.CreateGameRequest(board_size=5, snakes={3: 9}, player_ids=[1])
    with fails(StatusCode.INVALID_ARGUMENT, common.ERROR_REASON_INVALID_FIELD) as failure:
        client.games.CreateGame(bad)
    assert [fault.field for fault in snakepit.field_violations(failure.value)] == ["snakes"]
    with fails(StatusCode.NOT_FOUND, common.ERROR_REASON_GAME_NOT_FOUND):
        GameServiceStub(client.channel).GetGame(service.GetGameRequest(game_id="none"))


def test_a_server_that_is_down_is_unavailable_to_calls_and_new_watchers(server: Server) -> None:
    server.stop()
    with snakepit.Client(server.url, timeout=2) as client:
        with fails(StatusCode.UNAVAILABLE):
            solo_game(client)
        with fails(StatusCode.UNAVAILABLE):
            next(client.watch("any"))


def test_a_silent_server_meets_the_default_deadline(server: Server) -> None:
    with closing(Relay(server)) as relay, snakepit.Client(relay.url, timeout=0.2) as client:
        relay.mute = True
        with fails(StatusCode.DEADLINE_EXCEEDED):
            solo_game(client)


@pytest.mark.parametrize(
    "url",
    ["", "127.0.0.1:1", "ftp://127.0.0.1", "http://", "http://a:b@127.0.0.1", "http://[::1]/x"],
)
def test_a_malformed_address_is_refused(url: str) -> None:
    with pytest.raises(ValueError, match="http://HOST:PORT"):
        snakepit.Client(url)


def test_the_example_agent_learns(server: Server) -> None:
    output = subprocess.check_output(
        [
            sys.executable,
            CLIENTS / "python/examples/snake_agent.py",
            "--steps=20000",
            "--episodes=2",
        ],
        env={"SNAKEPIT_SERVER": server.url},
        text=True,
    )
    guessed, learned, shortest, filled = (int(row.split()[1]) for row in output.splitlines()[1:])
    assert guessed < 50 <= min(learned, shortest)
    assert filled == 990


def test_the_readme_and_the_guide_run(server: Server) -> None:
    pages = [CLIENTS / "python/README.md", CLIENTS / "../docs/guides/snake-agent.md"]
    programs = re.findall(r"```python\n(.*?)```", "".join(page.read_text() for page in pages), re.S)
    outputs = [
        subprocess.check_output(
            [sys.executable, "-c", program.replace("http://127.0.0.1:50051", server.url)], text=True
        )
        for program in programs
    ]
    assert [re.sub(r"\d+", "N", output) for output in outputs] == [
        "won in N rolls\n",
        "N games, N events\n",
        "scored N in N steps\n",
        "N episodes\n",
    ]

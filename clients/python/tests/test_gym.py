"""`snakepit.gym`: what its environments give, and that they leave no game unfinished."""

from __future__ import annotations

import math
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import pytest
from games import fails
from grpc import StatusCode
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from harness import BINARY, PATIENCE, Relay, Server, wait_until

import snakepit
from snakepit.gym import BODY, EMPTY, FOOD, HEAD, OBSTACLE
from snakepit.gym._games import Games, _destination
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as service
from snakepit.v1 import common_pb2 as common

ID = "snakepit/Snake-v0"
KEY = "a-key-for-the-python-tests"
UP, DOWN, LEFT, RIGHT = range(4)
Make = Callable[..., Any]


@pytest.fixture
def make(server: Server, monkeypatch: pytest.MonkeyPatch) -> Iterator[Make]:
    """Makes an environment, or with a count a vector of them, and closes it after the test."""
    monkeypatch.setenv("SNAKEPIT_SERVER", server.url)
    monkeypatch.delenv("SNAKEPIT_API_KEY", raising=False)
    with ExitStack() as stack:

        def made(count: int | None = None, **keywords: Any) -> Any:
            if count is None:
                return stack.enter_context(gymnasium.make(ID, **keywords))
            return stack.enter_context(closing(gymnasium.make_vec(ID, count, **keywords)))

        yield made


def running(client: snakepit.Client) -> set[str]:
    request = service.ListSnakeGamesRequest(status=arcade.SNAKE_STATUS_RUNNING)
    return {game.game_id for game in client.arcade.ListSnakeGames(request).games}


@pytest.mark.filterwarnings("error::UserWarning")
def test_it_passes_check_env_with_no_warning(make: Make) -> None:
    check_env(make().unwrapped)
    foods = [{"name": "fig"}, {"name": "pill", "points": -5, "effect": "FOOD_EFFECT_SHRINK"}]
    check_env(make(rows=3, columns=7, wrap=True, obstacles=[(0, 0)], food_kinds=foods).unwrapped)


def test_an_episode_is_the_game_that_its_seed_gives_any_client(
    make: Make, client: snakepit.Client
) -> None:
    env = make(rows=3, columns=5, start=(1, 0), obstacles=[(0, 4)], render_mode="ansi")
    seen, info = env.reset(seed=np.int64(7))
    request = service.CreateSnakeGameRequest(settings=env.unwrapped.game.settings, seed="7")
    twin = client.arcade.CreateSnakeGame(request).game
    assert env.unwrapped.game.randomness == twin.randomness
    board = np.full((3, 5), EMPTY)
    food = twin.food.cell.row, twin.food.cell.column
    board[1, 0], board[0, 4], board[food] = HEAD, OBSTACLE, FOOD
    assert {key: value.tolist() for key, value in seen.items()} == {
        "board": board.tolist(),
        "direction": RIGHT,
        "food": list(food),
        "head": [1, 0],
    }
    assert info == {"score": 0}

    for action, head in (UP, [0, 0]), (RIGHT, [0, 1]), (DOWN, [1, 1]), (LEFT, [1, 0]):
        seen, _, terminated, _, _ = env.step(action)
        assert (seen["head"].tolist(), seen["direction"], terminated) == (head, action, False)
    _, reward, terminated, truncated, info = env.step(LEFT)
    assert (reward, terminated, truncated, info["end"]) == (0, True, False, "HIT_WALL")
    with pytest.raises(ResetNeeded, match="episode is over"):
        env.step(UP)


def test_an_autopilot_earns_each_meal_and_fills_a_board_that_verifies(make: Make) -> None:
    env = make(rows=2, columns=4, autopilot="AUTOPILOT_FILL_BOARD")
    env.reset(seed=0)
    rewards, terminated = [], False
    while not terminated:
        seen, reward, terminated, truncated, info = env.step(UP)
        assert seen in env.observation_space
        assert not truncated
        rewards.append(reward)
    assert [reward for reward in rewards if reward] == [10] * 7
    assert info == {"score": 70, "end": "BOARD_FULL"}
    assert sorted(seen["board"].flat) == [BODY] * 7 + [HEAD]
    assert seen["food"].tolist() == seen["head"].tolist()
    subprocess.run([BINARY, "verify", env.unwrapped.game.game_id], check=True)


def test_text_and_pictures_show_the_board(make: Make) -> None:
    settings = {"rows": 2, "columns": 2, "obstacles": [(0, 0), (1, 0)], "start": (0, 1)}
    text, pictures = (
        make(render_mode="ansi", **settings),
        make(2, render_mode="rgb_array", **settings),
    )
    with pytest.raises(ResetNeeded):
        pictures.render()
    text.reset()
    assert text.render() == "# @\n# *\nScore 0\n"
    text.step(DOWN)
    assert text.render() == "# o\n# @\nScore 10\n"
    pictures.reset()
    picture, _ = pictures.render()
    assert (picture.shape, picture.dtype) == ((32, 32, 3), np.uint8)
    wall, head, other_wall, food = (tuple(picture[y, x]) for y in (15, 16) for x in (15, 16))
    assert wall == other_wall
    assert len({wall, head, food}) == 3


@pytest.mark.parametrize(
    ("limits", "steps"),
    [
        ({}, 24),
        ({"max_idle_steps": 5}, 5),
        ({"max_episode_steps": 7}, 7),
        ({"max_idle_steps": math.inf, "max_episode_steps": 30}, 30),
    ],
)
def test_a_snake_that_never_scores_is_truncated(
    make: Make, limits: dict[str, Any], steps: int
) -> None:
    foods = [{"name": "air", "points": 0, "effect": "FOOD_EFFECT_KEEP_LENGTH"}]
    settings = {"rows": 2, "columns": 3, "wrap": True, "food_kinds": foods, **limits}
    for env, action in (make(**settings), RIGHT), (make(1, **settings), [RIGHT]):
        env.reset()
        ends = [tuple(map(bool, env.step(action)[2:4])) for _ in range(steps)]
        assert ends == [(False, False)] * (steps - 1) + [(False, True)]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_gives_what_gymnasium_makes_of_single_environments(
    make: Make, client: snakepit.Client, mode: AutoresetMode
) -> None:
    settings = {"rows": 4, "columns": 5, "max_episode_steps": 8, "max_idle_steps": 5}
    ours = make(4, autoreset_mode=mode, **settings)
    theirs = make(4, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **settings)
    assert isinstance(ours, snakepit.gym.SnakeVectorEnv)
    assert ours.metadata == theirs.metadata
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )

    def both(call: Callable[[Any], Any]) -> Any:
        given = call(ours)
        assert data_equivalence(given, call(theirs), exact=True)
        assert given[0] in ours.observation_space
        return given

    ours.action_space.seed(0)
    totals = np.zeros(3)
    for seed in (3, [9, None, 9, 0], None):
        both(lambda envs: envs.reset(seed=seed))  # noqa: B023
        for _ in range(25):
            actions = ours.action_space.sample()
            _, rewards, terminated, truncated, _ = both(lambda envs: envs.step(actions))  # noqa: B023
            totals += rewards.sum(), terminated.sum(), truncated.sum()
            if mode == AutoresetMode.DISABLED and (done := terminated | truncated).any():
                with pytest.raises(ResetNeeded):
                    ours.step(actions)
                both(lambda envs: envs.reset(options={"reset_mask": done}))
    assert totals.all()
    theirs.close()
    assert running(client) <= {game.game_id for game in ours.games}
    ours.close()
    assert not running(client)


def test_reset_and_close_end_the_game(make: Make, client: snakepit.Client) -> None:
    env = make().unwrapped
    assert not running(client)
    with pytest.raises(ResetNeeded):
        env.step(UP)
    for _ in range(2):
        env.reset()
        assert running(client) == {env.game.game_id}
    env.close()
    env.close()
    assert not running(client)
    with pytest.raises(ClosedEnvironmentError):
        env.reset()


def test_a_program_that_fails_without_closing_still_ends_its_games(
    server: Server, client: snakepit.Client
) -> None:
    program = f"import gymnasium; gymnasium.make_vec('snakepit.gym:{ID}', 3).reset(); 1 / 0"
    failed = subprocess.run(
        [sys.executable, "-c", program], env={"SNAKEPIT_SERVER": server.url}, capture_output=True
    )
    assert failed.stderr.endswith(b"ZeroDivisionError: division by zero\n")
    games = client.arcade.ListSnakeGames(service.ListSnakeGamesRequest()).games
    assert [game.end for game in games] == [arcade.SNAKE_END_GAVE_UP] * 4


def test_games_whose_reset_was_interrupted_are_ended_too(
    make: Make, server: Server, client: snakepit.Client
) -> None:
    def interrupt() -> None:
        wait_until(lambda: len(running(client)) == 3)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    with closing(Relay(server)) as relay, ExitStack() as stack:
        # A job that a shell starts in the background ignores SIGINT.
        earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
        stack.callback(signal.signal, signal.SIGINT, earlier)
        envs = make(3, server=relay.url)
        relay.mute = True
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            envs.reset()
        with pytest.raises(ResetNeeded):
            envs.step([UP] * 3)
        relay.cut()
        envs.close()
    assert not running(client)


def test_an_exit_does_not_wait_out_a_reset_that_the_server_never_answers(server: Server) -> None:
    with closing(Relay(server)) as relay:
        games = Games(1, server=relay.url, timeout=10 * PATIENCE)
        relay.mute = True
        games.start([0], ["seed"])
        threading.Thread(target=games.close, args=[0.1], daemon=True).start()
        wait_until(lambda: games.is_closed)


def test_episodes_go_on_across_a_crash(make: Make, server: Server) -> None:
    envs = make(2, timeout=PATIENCE)
    envs.reset(seed=0)
    envs.step([UP, DOWN])
    server.stop()
    server.start()
    assert envs.step([UP, DOWN])[0]["head"].tolist() == [[8, 10], [12, 10]]


def test_after_a_step_that_fails_only_a_whole_reset_goes_on(
    make: Make, client: snakepit.Client
) -> None:
    envs = make(2)
    envs.reset()
    client.arcade.EndSnakeGame(service.EndSnakeGameRequest(game_id=envs.games[0].game_id))
    with fails(StatusCode.FAILED_PRECONDITION, common.ERROR_REASON_WRONG_STATUS):
        envs.step([UP, UP])
    with pytest.raises(ResetNeeded, match="failed"):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.reset()
    envs.step([UP, UP])
    assert running(client) == {game.game_id for game in envs.games}


def test_a_guest_plays_by_its_games_tokens_and_a_key_comes_from_the_environment(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("SNAKEPIT_API_KEY", f"{KEY} an-older-key")
    with (
        Server(tmp_path, "--api-key", KEY, "--guests") as server,
        snakepit.Client(server.url, token=KEY, timeout=PATIENCE) as client,
    ):
        address = server.url.removeprefix("http://")
        for token, is_guest in ("", True), (None, False):
            with closing(gymnasium.make_vec(ID, 2, server=address, token=token)) as envs:
                envs.reset()
                envs.step([UP, DOWN])
                assert isinstance(envs, snakepit.gym.SnakeVectorEnv)
                assert [game.require_tokens for game in envs.games] == [is_guest] * 2
            assert not running(client)


def test_the_environments_key_goes_to_no_server_but_its_own(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.setenv("SNAKEPIT_API_KEY", KEY)
    monkeypatch.setenv("SNAKEPIT_SERVER", "https://ours.example")
    assert _destination(None) == ("https://ours.example", KEY)
    for other in ("https://theirs.example", "http://ours.example", "http://localhost.example"):
        assert _destination(other) == (other, "")


def test_bad_input_is_refused_by_name_and_changes_nothing(make: Make) -> None:
    with pytest.raises(TypeError, match=r"no setting `width`; it has rows, columns"):
        make(width=3)
    for name, value in [
        ("rows", "ten"),
        ("start", 4),
        ("autopilot", "BEST"),
        ("manual_clock", False),
        ("max_idle_steps", 0),
        ("render_mode", "braille"),
    ]:
        with pytest.raises(ValueError, match=name):
            make(2, **{name: value})
    with fails(StatusCode.INVALID_ARGUMENT, common.ERROR_REASON_INVALID_FIELD) as failure:
        make(rows=101)
    assert "settings.rows" in str(failure.value)

    envs = make(2)
    envs.reset()
    for seed in (-1, 1.5, "7", [1], [1, -1]):
        with pytest.raises(ValueError, match="seed"):
            envs.reset(seed=seed)
    for actions in ([0, 4], [-1, 0], [0.5, 1], [0], 0, [[0], [1]]):
        with pytest.raises(ValueError, match="action"):
            envs.step(actions)
    envs.step([UP, UP])
    assert [game.tick for game in envs.games] == [1, 1]


def test_without_the_extra_only_this_module_is_missing() -> None:
    program = "import sys; sys.modules['gymnasium'] = None; import snakepit.aio, snakepit.gym"
    failed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert failed.stderr.endswith("install snakepit-client with its extra `gym`\n")

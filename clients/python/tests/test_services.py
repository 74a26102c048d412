"""The services that span games, and the answers that a fair buzzer adds."""

import shutil
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from games import fails, solo_game
from google.protobuf.duration_pb2 import Duration
from grpc import StatusCode
from harness import PATIENCE, Server

import snakepit
from snakepit.v1 import common_pb2 as common
from snakepit.v1 import game_pb2 as game
from snakepit.v1 import game_service_pb2 as service
from snakepit.v1.arcade_service_pb2 import CreateSnakeGameRequest
from snakepit.v1.feed_service_pb2 import FEED_CHANGE_CREATED, WatchFeedRequest
from snakepit.v1.leaderboard_service_pb2 import (
    LEADERBOARD_KIND_LADDERS_WINS,
    GetLeaderboardRequest,
    ListLeaderboardsRequest,
)
from snakepit.v1.match_service_pb2 import QuickMatchRequest
from snakepit.v1.user_service_pb2 import (
    BanUserRequest,
    CreateUserTokenRequest,
    ForgetUserRequest,
    GetSeatRequest,
    UnbanUserRequest,
)

KEY = "a-key-for-the-python-tests"


def test_a_user_is_seated_once_and_finds_the_seat_again(tmp_path: Path) -> None:
    with (
        Server(tmp_path, "--api-key", KEY) as server,
        snakepit.Client(server.url, token=KEY, timeout=PATIENCE) as client,
    ):
        signed_in = client.users.CreateUserToken(CreateUserTokenRequest(user_id="ada"))
        ada = client.with_token(signed_in.user_token)
        weekly = GetLeaderboardRequest(kind=LEADERBOARD_KIND_LADDERS_WINS, name="weekly")
        assert not ada.leaderboards.GetLeaderboard(weekly).entries

        match = QuickMatchRequest(players=[service.NewPlayer(name="Ada")])
        found = ada.matches.QuickMatch(match)
        with fails(StatusCode.ALREADY_EXISTS, common.ERROR_REASON_ALREADY_SEATED) as failure:
            ada.matches.QuickMatch(match)
        game_id = snakepit.error_metadata(failure.value)["game_id"]
        seat = ada.users.GetSeat(GetSeatRequest(game_id=game_id))
        assert seat.player_token == found.seats[0].player_token


def test_the_feed_resumes_after_a_crash_with_each_entry_once(
    server: Server, client: snakepit.Client
) -> None:
    solo_game(client)
    request = WatchFeedRequest(from_now=True, changes=[FEED_CHANGE_CREATED])
    with closing(client.watch_feed(request, timeout=PATIENCE)) as responses:
        assert not next(responses).HasField("entry")
        for _ in range(3):
            server.stop()
            server.start()
            game_id = solo_game(client).game_id
            assert next(it.entry.game_id for it in responses if it.HasField("entry")) == game_id
    assert not request.after_cursor


def test_a_cursor_that_a_restore_has_undone_ends_the_feed(
    server: Server, client: snakepit.Client, tmp_path: Path
) -> None:
    server.stop()
    shutil.copytree(tmp_path / "data", tmp_path / "backup/data")
    server.start()
    solo_game(client)
    cursor = next(client.watch_feed(WatchFeedRequest(from_now=True))).cursor
    with (
        Server(tmp_path / "backup") as restored,
        snakepit.Client(restored.url, timeout=PATIENCE) as other,
        fails(StatusCode.OUT_OF_RANGE, common.ERROR_REASON_CURSOR_EXPIRED),
    ):
        next(other.watch_feed(WatchFeedRequest(after_cursor=cursor), timeout=PATIENCE))


def test_a_press_that_is_too_early_is_an_answer_with_a_wait(client: snakepit.Client) -> None:
    rules = game.Rules(buzzer=game.Buzzer(rest=Duration(seconds=60)))
    created = client.games.CreateGame(service.CreateGameRequest(player_ids=[1, 2], rules=rules))
    held = client.games.HoldDice(service.HoldDiceRequest(game_id=created.game_id, player_id=1))
    assert held.refusal == service.REFUSAL_TOO_EARLY
    assert held.wait.ToTimedelta() > timedelta()


def test_the_quicker_reaction_wins_though_its_press_comes_later(client: snakepit.Client) -> None:
    buzzer = game.Buzzer(
        judge=game.BUZZER_JUDGE_FASTEST_REACTION,
        rest=Duration(nanos=200_000_000),
        window=Duration(seconds=2),
    )
    request = service.CreateGameRequest(player_ids=[1, 2], rules=game.Rules(buzzer=buzzer))
    created = client.games.CreateGame(request)
    timer, events = snakepit.ReactionTimer(created.game.rules), client.watch(created.game_id)
    assert timer.see(next(events))
    time.sleep(timer.opens_in())
    quick = service.HoldDiceRequest(game_id=created.game_id, player_id=1, reaction=timer.reaction())
    assert quick.HasField("reaction")

    # An event in the middle of a round does not start the timer again.
    client.games.SetCellCapacity(
        service.SetCellCapacityRequest(game_id=created.game_id, cell=5, capacity=2)
    )
    assert not timer.see(next(events))
    slow = service.HoldDiceRequest(game_id=created.game_id, player_id=2, reaction=timer.reaction())
    with client.gateway() as gateway:
        assert [held.success for held in gateway.HoldDice.many([slow, quick])] == [False, True]

    held = next(events)
    assert held.dice_held.contenders[0].reaction == quick.reaction
    assert not timer.see(held)
    assert timer.reaction() is None


def test_there_is_no_reaction_before_the_buzzer_opens(client: snakepit.Client) -> None:
    rules = game.Rules(buzzer=game.Buzzer(rest=Duration(seconds=60)))
    created = client.games.CreateGame(service.CreateGameRequest(player_ids=[1, 2], rules=rules))
    timer = snakepit.ReactionTimer(rules)
    timer.see(next(client.watch(created.game_id)))
    assert timer.reaction() is None
    assert 0 < timer.opens_in() <= 60


def test_a_ban_is_final_and_names_the_user_and_a_forgotten_one_leaves_the_leaderboards(
    client: snakepit.Client,
) -> None:
    ada = client.with_token(
        client.users.CreateUserToken(CreateUserTokenRequest(user_id="ada")).user_token
    )
    request = CreateSnakeGameRequest(user_id="ada", leaderboards=["weekly"], start=True)
    game_id = client.arcade.CreateSnakeGame(request).game_id
    client.users.BanUser(BanUserRequest(user_id="ada"))
    calls: list[Callable[[], object]] = [
        lambda: client.arcade.CreateSnakeGame(request),
        lambda: client.gateway().CreateSnakeGame(request),
        lambda: next(ada.watch_snake(game_id)),
        lambda: next(ada.gateway().watch_snake(game_id)),
    ]
    for call in calls:
        with fails(StatusCode.PERMISSION_DENIED, common.ERROR_REASON_USER_BANNED) as failure:
            call()
        assert snakepit.error_metadata(failure.value) == {"user_id": "ada"}

    client.users.UnbanUser(UnbanUserRequest(user_id="ada"))
    [board] = ada.leaderboards.ListLeaderboards(ListLeaderboardsRequest()).leaderboards
    weekly = GetLeaderboardRequest(kind=board.kind, name="weekly")
    assert len(ada.leaderboards.GetLeaderboard(weekly).entries) == 1
    client.users.ForgetUser(ForgetUserRequest(user_id="ada"))
    assert not client.leaderboards.GetLeaderboard(weekly).entries
    with fails(StatusCode.UNAUTHENTICATED, common.ERROR_REASON_CREDENTIALS_NEEDED):
        ada.leaderboards.GetLeaderboard(weekly)

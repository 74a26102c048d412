"""The connection to a server, and the watchers that outlive its breaks."""

import copy
import threading
from collections.abc import Generator
from contextlib import closing
from typing import Any, Self
from urllib.parse import urlsplit

import grpc

from snakepit._dice import DiceError, DiceProof, verify_dice
from snakepit._errors import reason
from snakepit._interceptor import SafeCalls
from snakepit._retry import Backoff, is_broken
from snakepit.v1.arcade_service_pb2 import (
    GetSnakeGameRequest,
    WatchSnakeGameRequest,
    WatchSnakeGameResponse,
)
from snakepit.v1.arcade_service_pb2_grpc import ArcadeServiceStub
from snakepit.v1.common_pb2 import ERROR_REASON_LIMIT_REACHED
from snakepit.v1.feed_service_pb2 import WatchFeedRequest, WatchFeedResponse
from snakepit.v1.feed_service_pb2_grpc import FeedServiceStub
from snakepit.v1.game_pb2 import GAME_STATUS_OVER, GameEvent
from snakepit.v1.game_service_pb2 import GetGameRequest, ListGamesRequest, WatchGameRequest
from snakepit.v1.game_service_pb2_grpc import GameServiceStub
from snakepit.v1.leaderboard_service_pb2_grpc import LeaderboardServiceStub
from snakepit.v1.match_service_pb2_grpc import MatchServiceStub
from snakepit.v1.user_service_pb2_grpc import UserServiceStub

_CHANNEL_OPTIONS = (
    # By default gRPC waits up to two minutes before it dials a restarted server again.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Pings tell a quiet game from a server that vanished.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
)


class Client:
    """A connection to a Snakepit server. Threads may share it.

    `games`, `arcade`, `users`, `matches`, `leaderboards` and `feed` are the generated stubs, with
    deadlines, request ids, retries and credentials added. `channel` has none of those, and is there
    for raw stubs.
    """

    channel: grpc.Channel
    games: GameServiceStub
    arcade: ArcadeServiceStub
    users: UserServiceStub
    matches: MatchServiceStub
    leaderboards: LeaderboardServiceStub
    feed: FeedServiceStub

    def __init__(
        self,
        url: str,
        *,
        token: str = "",
        timeout: float = 30.0,
        root_certificates: bytes | None = None,
    ) -> None:
        """Connects on first use.

        Args:
            url: as the server prints it, such as "http://127.0.0.1:50051". https means TLS.
            token: an API key, or a user's, player's or host's token.
            timeout: seconds for a call that sets none, retries included.
            root_certificates: PEM certificates to trust in place of gRPC's own.
        """
        if not timeout > 0:
            raise ValueError("the timeout must be positive")
        self._timeout = timeout
        self._closed = threading.Event()
        self.channel = _open_channel(url, root_certificates)
        self._make_stubs(token)

    def with_token(self, token: str) -> Self:
        """A client that sends this key or token. It shares, and closes, the same connection."""
        view = copy.copy(self)
        view._make_stubs(token)
        return view

    def watch(
        self, game_id: str, after_sequence: int = 0, *, timeout: float | None = None
    ) -> Generator[GameEvent, None, None]:
        """Yields each event after `after_sequence` once, in order, until the game is over.

        It raises if the server cannot be reached at the start. From then on it waits out any
        outage, until `timeout` seconds have passed in all or the client is closed.
        """
        backoff = Backoff(timeout, self._closed)
        self.games.GetGame(GetGameRequest(game_id=game_id), timeout=self._first_timeout(timeout))
        request = WatchGameRequest(game_id=game_id, after_sequence=after_sequence)
        with closing(_resume(self.games.WatchGame, request, backoff)) as updates:
            for update in updates:
                if update.HasField("event"):
                    request.after_sequence = update.event.sequence
                    yield update.event

    def watch_snake(
        self, game_id: str, *, timeout: float | None = None
    ) -> Generator[WatchSnakeGameResponse, None, None]:
        """Yields a game of Snake's snapshots and steps until it is over.

        It waits out outages as `watch` does, and resumes with a fresh snapshot.
        """
        backoff = Backoff(timeout, self._closed)
        self.arcade.GetSnakeGame(
            GetSnakeGameRequest(game_id=game_id), timeout=self._first_timeout(timeout)
        )
        request = WatchSnakeGameRequest(game_id=game_id)
        with closing(_resume(self.arcade.WatchSnakeGame, request, backoff)) as updates:
            yield from (update for update in updates if update.WhichOneof("update"))

    def watch_feed(
        self, request: WatchFeedRequest, *, timeout: float | None = None
    ) -> Generator[WatchFeedResponse, None, None]:
        """Yields the feed's responses, each entry once and in order.

        A response with no entry only moves the cursor. It waits out outages as `watch` does, and
        resumes after the last response. CURSOR_EXPIRED ends it, since entries may have been missed.
        """
        backoff = Backoff(timeout, self._closed)
        self.games.ListGames(ListGamesRequest(page_size=1), timeout=self._first_timeout(timeout))
        request = copy.deepcopy(request)
        with closing(_resume(self.feed.WatchFeed, request, backoff)) as responses:
            for response in responses:
                request.after_cursor, request.from_now = response.cursor, False
                yield response

    def verify_game(self, game_id: str) -> DiceProof:
        """Fetches a finished game's history and checks it with `verify_dice`."""
        if self.games.GetGame(GetGameRequest(game_id=game_id)).game.status != GAME_STATUS_OVER:
            raise DiceError("the game is not over, so its seed is still secret")
        return verify_dice(self.watch(game_id))

    def close(self) -> None:
        """Closes the connection. Calls and watchers in other threads fail."""
        self._closed.set()
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _first_timeout(self, watch_timeout: float | None) -> float:
        return self._timeout if watch_timeout is None else min(self._timeout, watch_timeout)

    def _make_stubs(self, token: str) -> None:
        safe = grpc.intercept_channel(self.channel, SafeCalls(token, self._timeout, self._closed))
        self.games = GameServiceStub(safe)
        self.arcade = ArcadeServiceStub(safe)
        self.users = UserServiceStub(safe)
        self.matches = MatchServiceStub(safe)
        self.leaderboards = LeaderboardServiceStub(safe)
        self.feed = FeedServiceStub(safe)


def _open_channel(url: str, root_certificates: bytes | None) -> grpc.Channel:
    parts = urlsplit(url)
    extras = "@" in parts.netloc or parts.path.strip("/") or parts.query or parts.fragment
    if parts.scheme not in ("http", "https") or not parts.hostname or extras:
        raise ValueError("the server's address must be http://HOST:PORT or https://HOST:PORT")
    tls = parts.scheme == "https"
    target = f"dns:///{parts.netloc}"
    if parts.port is None:
        target += ":443" if tls else ":80"
    if tls:
        credentials = grpc.ssl_channel_credentials(root_certificates)
        return grpc.secure_channel(target, credentials, _CHANNEL_OPTIONS)
    if root_certificates is not None:
        raise ValueError("certificates need an https:// address")
    return grpc.insecure_channel(target, _CHANNEL_OPTIONS)


def _resume(method: Any, request: Any, backoff: Backoff) -> Generator[Any, None, None]:
    """Reads a stream to its clean end. After a break it sends `request` again, as it then is."""
    while True:
        stream = method(request, timeout=backoff.time_left())
        try:
            for update in stream:
                backoff.reset()
                yield update
            return
        except grpc.RpcError as error:
            transient = is_broken(error) or reason(error) == ERROR_REASON_LIMIT_REACHED
            if not (transient and backoff.pause()):
                raise
        finally:
            stream.cancel()

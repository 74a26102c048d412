"""An environment's games at the server. Each is ended before it is replaced or left behind."""

from __future__ import annotations

import atexit
import os
import re
from collections.abc import Iterable, Sequence
from concurrent import futures
from contextlib import suppress
from typing import Any

import grpc

from snakepit._client import Client
from snakepit._errors import reason
from snakepit._multiplex import unwrap
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as service
from snakepit.v1.common_pb2 import ERROR_REASON_GAME_NOT_FOUND

_LOCAL_SERVER = "http://127.0.0.1:50051"
_LOOPBACK = re.compile(r"(?P<scheme>https?://)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?/?")
# A program that exits does not wait long for a server that has gone.
_SECONDS_AT_EXIT = 3.0


class Games:
    """A game for each of `count` slots, all on one stream."""

    def __init__(
        self,
        count: int,
        *,
        server: str | None = None,
        token: str | None = None,
        timeout: float = 30.0,
        root_certificates: bytes | None = None,
        **settings: Any,
    ) -> None:
        self._settings = _parse(settings)
        url, key = _destination(server)
        self._client = Client(
            url,
            token=key if token is None else token,
            timeout=timeout,
            root_certificates=root_certificates,
        )
        self._gateway = self._client.gateway()
        self.latest = [arcade.SnakeGame()] * count
        self._ticks = [service.TickSnakeGameRequest() for _ in range(count)]
        # Only a guest's games have tokens, and then all do.
        self._tokens: dict[int, str] = {}
        # Kept here, so that the games of a caller who is interrupted can still be found and ended.
        self._starting: tuple[Sequence[int], futures.Future[list[Any]]] | None = None
        self.is_closed = False
        atexit.register(self.abandon)

    def start(self, slots: Sequence[int], seeds: Iterable[str]) -> None:
        """Ends these slots' games, and asks for new ones. `wait` must follow."""
        if not slots:
            return
        self.end(slots)
        requests = [
            service.CreateSnakeGameRequest(settings=self._settings, seed=seed, start=True)
            for seed in seeds
        ]
        self._starting = slots, self._gateway.CreateSnakeGame.future_many(requests)

    def wait(self, timeout: float | None = None) -> None:
        """Puts each new game in its slot, and then raises the first error."""
        if self._starting is None:
            return
        slots, future = self._starting
        answers = future.result(timeout)
        for slot, created in zip(slots, answers):
            if not isinstance(created, grpc.RpcError):
                if created.player_token:
                    self._tokens[slot] = created.player_token
                self.latest[slot], self._ticks[slot].game_id = created.game, created.game_id
        self._starting = None
        unwrap(answers)

    def tick(self, slots: Sequence[int], directions: Iterable[Any]) -> None:
        requests = [self._ticks[slot] for slot in slots]
        for request, direction in zip(requests, directions):
            request.direction = direction
        answers = self._gateway.TickSnakeGame.many(requests, tokens=self._tokens_of(slots))
        for slot, answer in zip(slots, answers):
            self.latest[slot] = answer.game

    def end(self, slots: Iterable[int], timeout: float | None = None) -> None:
        # Only a call that failed leaves games starting, and it has already raised.
        with suppress(grpc.RpcError, futures.TimeoutError):
            self.wait(timeout)
        running = [
            slot for slot in slots if self.latest[slot].status == arcade.SNAKE_STATUS_RUNNING
        ]
        if not running:
            return
        requests = [service.EndSnakeGameRequest(game_id=self.latest[s].game_id) for s in running]
        answers = self._gateway.EndSnakeGame.try_many(
            requests, tokens=self._tokens_of(running), timeout=timeout
        )
        errors = []
        for slot, answer in zip(running, answers):
            if not isinstance(answer, grpc.RpcError):
                self.latest[slot] = answer.game
            elif reason(answer) != ERROR_REASON_GAME_NOT_FOUND:
                errors.append(answer)
        unwrap(errors)

    def close(self, timeout: float | None = None) -> None:
        if self.is_closed:
            return
        try:
            self.end(range(len(self.latest)), timeout)
        finally:
            self.is_closed = True
            atexit.unregister(self.abandon)
            self._client.close()

    def abandon(self) -> None:
        """Closes, where nobody could act on an error."""
        with suppress(grpc.RpcError):
            self.close(_SECONDS_AT_EXIT)

    def _tokens_of(self, slots: Sequence[int]) -> list[str] | None:
        return [self._tokens[slot] for slot in slots] if self._tokens else None


def _destination(server: str | None) -> tuple[str, str]:
    """The server's URL, and the environment's key if it is meant for that server."""
    named = os.environ.get("SNAKEPIT_SERVER")
    url = server or named or _LOCAL_SERVER
    if local := _LOOPBACK.fullmatch(url):
        url = url if local["scheme"] else f"http://{url}"
    elif url != named:
        return url, ""
    # It is the server's own variable, which may hold several.
    return url, next(iter(os.environ.get("SNAKEPIT_API_KEY", "").split()), "")


def _parse(keywords: dict[str, Any]) -> arcade.SnakeSettings:
    known = arcade.SnakeSettings.DESCRIPTOR.fields_by_name
    if unknown := [name for name in keywords if name not in known]:
        raise TypeError(f"Snake has no setting `{unknown[0]}`; it has {', '.join(known)}")
    if not keywords.get("manual_clock", True):
        raise ValueError("`manual_clock` cannot be false: an environment moves only when stepped")
    settings = arcade.SnakeSettings(manual_clock=True)
    for name, value in keywords.items():
        try:
            if value is not None and name in ("start", "obstacles"):
                value = _cell(value) if name == "start" else [_cell(cell) for cell in value]
            settings.MergeFrom(arcade.SnakeSettings(**{name: value}))
        except (TypeError, ValueError) as error:
            raise ValueError(f"the setting `{name}` is not valid: {error}") from error
    return settings


def _cell(cell: Any) -> Any:
    if isinstance(cell, (dict, arcade.GridCell)):
        return cell
    row, column = cell
    return arcade.GridCell(row=row, column=column)

"""Runs a gateway's session in the event loop: a reader, a writer and a timer."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import grpc
from grpc import aio

from snakepit._multiplex import PATH, Batch, Session, Watcher
from snakepit._settings import Settings, authorization
from snakepit._watch import Item, MultiplexedWatch
from snakepit.aio._calls import discard
from snakepit.v1.gateway_service_pb2 import MultiplexResponse


class Connection:
    def __init__(self, channel: aio.Channel, token: str, settings: Settings) -> None:
        self._multiplex: Any = channel.stream_stream(PATH, None, MultiplexResponse.FromString)
        self._metadata = authorization(token)
        self._session = Session(settings)
        self._loop = asyncio.get_running_loop()
        self._changed = asyncio.Event()
        self._stream: Any = None
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = math.inf
        self.task = self._loop.create_task(self._keep_connected())

    async def call(
        self,
        kind: str,
        requests: Sequence[Any],
        tokens: Sequence[str | None],
        timeout: float | None,
    ) -> list[Any]:
        done = self._loop.create_future()

        def settle(_: Batch) -> None:
            if not done.cancelled():
                done.set_result(None)

        with self._updating() as session:
            batch = session.call(kind, requests, tokens, timeout, settle)
        try:
            await done
        except asyncio.CancelledError:
            with self._updating() as session:
                session.calls.cancel(batch)
            raise
        return batch.results

    async def follow(
        self, watch: MultiplexedWatch[Item], token: str | None
    ) -> AsyncGenerator[Item, None]:
        readable = asyncio.Event()
        watcher = Watcher(watch, token, readable.set)
        with self._updating() as session:
            session.watch(watcher)
        try:
            while True:
                with self._updating() as session:
                    item = session.watches.read(watcher)
                if item is not None:
                    yield item
                elif watcher.has_ended:
                    return
                else:
                    readable.clear()
                    await readable.wait()
        finally:
            with self._updating() as session:
                session.watches.end(watcher)

    async def close(self) -> None:
        self._stop()
        self.task.cancel()
        await asyncio.wait([self.task])

    @contextmanager
    def _updating(self) -> Iterator[Session]:
        """Wraps a change to the session, then wakes the writer, timer and callers as needed."""
        session = self._session
        yield session
        if session.has_work() if self._stream is None else session.can_send():
            self._changed.set()
        if session.clock.due < self._timer_due and not session.is_closed:
            if self._timer:
                self._timer.cancel()
            self._timer_due = session.clock.due
            self._timer = self._loop.call_later(session.clock.wait(), self._tick)
        for wake in session.take_callbacks():
            wake()

    async def _keep_connected(self) -> None:
        try:
            while True:
                while not self._session.has_work():
                    self._changed.clear()
                    await self._changed.wait()
                error = await self._run_stream()
                with self._updating() as session:
                    pause = session.ended(error)
                await asyncio.sleep(pause)
        finally:
            self._stop()

    async def _run_stream(self) -> grpc.RpcError | None:
        stream = self._stream = self._multiplex(metadata=self._metadata)
        with self._updating() as session:
            session.opened()
        writing = self._loop.create_task(self._write(stream))
        # A task of its own, since gRPC cancels whichever task reads a stream that is cancelled.
        reading = self._loop.create_task(self._read(stream))
        try:
            await asyncio.wait([reading])
            return None if reading.cancelled() else reading.result()
        finally:
            self._stream = None
            stream.cancel()
            discard(writing)
            discard(reading)

    async def _read(self, stream: Any) -> grpc.RpcError | None:
        try:
            async for response in stream:
                with self._updating() as session:
                    session.receive(response)
        except grpc.RpcError as error:
            return error
        return None

    async def _write(self, stream: Any) -> None:
        """Calls made during a write share the next message. `_read` reports a failed stream."""
        while True:
            while self._session.can_send():
                await stream.write(self._session.send())
            self._changed.clear()
            await self._changed.wait()

    def _tick(self) -> None:
        self._timer_due = math.inf
        with self._updating() as session:
            if session.tick() and self._stream is not None:
                self._stream.cancel()

    def _stop(self) -> None:
        if self._timer:
            self._timer.cancel()
        with self._updating() as session:
            session.close()

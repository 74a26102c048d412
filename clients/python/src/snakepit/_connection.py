"""Runs a gateway's session with three threads: a reader, a timer, and gRPC's own writer."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

import grpc

from snakepit._multiplex import PATH, Batch, Session, Watcher
from snakepit._settings import Settings, authorization
from snakepit._watch import Item, MultiplexedWatch
from snakepit.v1.gateway_service_pb2 import MultiplexResponse


class Connection:
    def __init__(self, channel: grpc.Channel, token: str, settings: Settings) -> None:
        self._multiplex: Any = channel.stream_stream(PATH, None, MultiplexResponse.FromString)
        self._metadata = authorization(token)
        self._session = Session(settings)
        self._changed = threading.Condition(threading.Lock())
        self._closed = threading.Event()
        self._stream: Any = None
        self._streams_ended = 0
        # Wakes the timer's thread, perhaps with a watcher to end. The garbage collector may close
        # a watcher in a thread that already holds the lock, and SimpleQueue.put is safe even then.
        self._timer_queue: SimpleQueue[Watcher[Any] | None] = SimpleQueue()
        for work in (self._keep_connected, self._run_timer):
            threading.Thread(target=work, name="snakepit-gateway", daemon=True).start()

    def call(
        self,
        kind: str,
        requests: Sequence[Any],
        tokens: Sequence[str | None],
        timeout: float | None,
        finish: Callable[[list[Any]], Any],
    ) -> Future[Any]:
        """A future of what `finish` makes of the results. Cancelling it withdraws the calls."""
        future: Future[Any] = Future()

        def settle(batch: Batch) -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(finish(batch.results))
                except grpc.RpcError as error:
                    future.set_exception(error)

        def withdraw(future: Future[Any]) -> None:
            if future.cancelled():
                with self._updating() as session:
                    session.calls.cancel(batch)

        with self._updating() as session:
            batch = session.call(kind, requests, tokens, timeout, settle)
        future.add_done_callback(withdraw)
        return future

    def follow(
        self, watch: MultiplexedWatch[Item], token: str | None
    ) -> Generator[Item, None, None]:
        readable = threading.Event()
        watcher = Watcher(watch, token, readable.set)
        with self._updating() as session:
            session.watch(watcher)
        try:
            while True:
                with self._updating() as session:
                    readable.clear()
                    item, has_ended = session.watches.read(watcher), watcher.has_ended
                if item is not None:
                    yield item
                elif has_ended:
                    return
                else:
                    readable.wait()
        finally:
            self._timer_queue.put(watcher)

    def close(self) -> None:
        with self._updating() as session:
            session.close()
            self._closed.set()
            self._end_stream()
            self._changed.notify_all()
            self._timer_queue.put(None)

    @contextmanager
    def _updating(self) -> Iterator[Session]:
        """Locks the session for a change, then wakes the writer, timer and callers as needed."""
        session = self._session
        with self._changed:
            due = session.clock.due
            yield session
            if session.has_work() if self._stream is None else session.can_send():
                self._changed.notify_all()
            if session.clock.due < due:
                self._timer_queue.put(None)
            callbacks = session.take_callbacks()
        for wake in callbacks:
            wake()

    def _keep_connected(self) -> None:
        session = self._session
        try:
            while True:
                with self._changed:
                    self._changed.wait_for(lambda: session.is_closed or session.has_work())
                with self._updating():
                    if session.is_closed:
                        return
                    session.opened()
                    requests = self._requests(self._streams_ended)
                    stream = self._stream = self._multiplex(requests, metadata=self._metadata)
                error = self._read(stream)
                with self._updating():
                    self._stream = None
                    self._streams_ended += 1
                    self._changed.notify_all()
                    pause = session.ended(error)
                self._closed.wait(pause)
        finally:
            self.close()

    def _read(self, stream: Any) -> grpc.RpcError | None:
        try:
            for response in stream:
                with self._updating() as session:
                    session.receive(response)
        except grpc.RpcError as error:
            return error
        return None

    def _requests(self, number: int) -> Iterator[bytes]:
        """gRPC asks for a message once it has sent the last. Calls made meanwhile share it."""
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._streams_ended > number or self._session.can_send()
                )
                if self._streams_ended > number:
                    return
                message = self._session.send()
            yield message

    def _run_timer(self) -> None:
        while not self._closed.is_set():
            dropped = None
            with suppress(Empty):
                dropped = self._timer_queue.get(timeout=self._session.clock.wait())
            with self._updating() as session:
                if dropped is not None:
                    session.watches.end(dropped)
                if session.clock.due <= time.monotonic() and session.tick():
                    self._end_stream()

    def _end_stream(self) -> None:
        if self._stream is not None:
            self._stream.cancel()

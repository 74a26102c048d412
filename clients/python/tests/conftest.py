"""Fixtures: a fresh server for each test, and a client of it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import PATIENCE, Server

import snakepit


@pytest.fixture
def server(tmp_path: Path) -> Iterator[Server]:
    with Server(tmp_path) as running:
        yield running


@pytest.fixture
def threads() -> Iterator[ThreadPoolExecutor]:
    with ThreadPoolExecutor() as pool:
        yield pool


# It asks for `threads` so as to close first, which frees any thread that is still in a call.
@pytest.fixture
def client(server: Server, threads: ThreadPoolExecutor) -> Iterator[snakepit.Client]:
    with snakepit.Client(server.url, timeout=PATIENCE) as connected:
        yield connected

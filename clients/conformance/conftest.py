"""Chooses the client under test, and the cases that apply to it."""

from collections.abc import Iterator
from contextlib import closing

import pytest

from runner import cases
from runner.client import Client
from runner.command_line import CommandLine
from runner.driver import Driver

pytest.register_assert_rewrite("runner.checks", "runner.dice")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--driver", metavar="COMMAND", help="starts a client's driver")
    parser.addoption("--command-line", metavar="BINARY", help="tests the subcommands instead")


def chosen(config: pytest.Config) -> Driver | CommandLine:
    if binary := config.getoption("command_line"):
        return CommandLine(binary)
    if command := config.getoption("driver"):
        return Driver(command)
    raise pytest.UsageError("give --driver or --command-line")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "case" in metafunc.fixturenames:
        ways = chosen(metafunc.config).ways
        fitting = [case for case in cases.load() if case.through in ways]
        metafunc.parametrize("case", fitting, ids=[case.name for case in fitting])


@pytest.fixture(scope="session")
def client(pytestconfig: pytest.Config) -> Iterator[Client]:
    with closing(chosen(pytestconfig)) as client:
        yield client

"""Every case, against the client that pytest's options name."""

import pytest

from runner import checks, dice
from runner.cases import Case
from runner.client import Client

DICE = dice.load()


def test_faults(client: Client, case: Case) -> None:
    checks.check(client, case)


@pytest.mark.parametrize("name", DICE)
def test_dice(client: Client, name: str) -> None:
    dice.check(client, DICE[name])

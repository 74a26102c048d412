"""Shows that the runner's checks can fail: each flaw of a toy client must be caught by name."""

import pytest

from runner import cases, checks, dice
from toy import Toy

CASES = {case.name: case for case in cases.load()}

ONCE = "calls: a call that is answered is sent once"
AGAIN = "calls: a change is sent again under one id after refuse UNAVAILABLE STORE_UNAVAILABLE"
VERDICT = "calls: NOT_FOUND GAME_NOT_FOUND goes to the caller"
BANNED = "calls: PERMISSION_DENIED USER_BANNED goes to the caller"
VIEWS = "calls: each view sends its own token with every attempt"
OWN_ID = "calls: the caller's own id is kept"
FOLLOWED = "watchers: a game is followed to its end, and heartbeats are not shown"
PAUSES = "watchers: its pauses grow"
OUTLASTS = "watchers: once begun, it outlasts the timeout"
RESUMES = "watchers: it resumes after the last event, wherever it began"
PLAYER_0 = "presence: a watch for player 0 is not a spectator's"
PRESSES = "gateway: one player's press does not wait for another's"
ORDER = "gateway: a game's calls are sent again in their first order"
BATCHES = "gateway: many calls are sent again in batches of at most 1,000"


@pytest.mark.parametrize(
    ("flaw", "name", "way", "complaint"),
    [
        ("never retries", AGAIN, "plain", "failed with UNAVAILABLE"),
        ("never retries", "calls: an idempotent call is sent again after cut", "cli", "it failed"),
        ("hides errors", VERDICT, "plain", "did not fail"),
        ("drops the reason", VERDICT, "plain", "failed with NOT_FOUND UNSPECIFIED"),
        ("drops the metadata", BANNED, "plain", "wrong metadata"),
        ("asks again after a verdict", VERDICT, "plain", "tried 2 times"),
        ("sends another request", ONCE, "plain", "nobody asked for"),
        ("sends no id", ONCE, "plain", "is empty"),
        ("has one id for all calls", VIEWS, "plain", "that of another call"),
        ("takes a new id for each attempt", AGAIN, "plain", "different ids"),
        ("replaces the caller's id", OWN_ID, "plain", "wrong fields"),
        ("ignores a view's token", VIEWS, "plain", "wrong token"),
        ("asks for no heartbeats", FOLLOWED, "plain", "asks for no heartbeats"),
        ("leaves out the sequence", FOLLOWED, "plain", "no after_sequence"),
        ("leaves out the player", PLAYER_0, "plain", "nobody asked for"),
        ("resumes from the start", RESUMES, "plain", "wrong fields"),
        ("shows heartbeats", FOLLOWED, "plain", "wrong messages"),
        ("never pauses", PAUSES, "plain", "too quickly"),
        ("gives a watcher the timeout", OUTLASTS, "plain", "failed with DEADLINE_EXCEEDED"),
        ("goes past the gateway", ONCE, "gateway", "went past the gateway"),
        ("asks for no heartbeats", ONCE, "gateway", "asks for no heartbeats"),
        ("has one tag for all calls", PRESSES, "gateway", "still in use"),
        ("sends again in reverse", ORDER, "gateway", "changed places"),
        ("sends one huge batch", BATCHES, "gateway", "1010 calls"),
        ("never batches", BATCHES, "gateway", "one by one"),
    ],
)
def test_a_flaw_is_caught(flaw: str, name: str, way: str, complaint: str) -> None:
    with pytest.raises(AssertionError, match=complaint):
        checks.check(Toy(flaw), CASES[f"{name} ({way})"])


@pytest.mark.parametrize(
    ("flaw", "name", "complaint"),
    [
        ("checks no die", "dice: the winning die is changed", "it passed"),
        ("believes no history", "dice: a game won in turns", "wrong or missing"),
        ("believes no history", "dice: the winning die is changed", "the wrong complaint"),
        ("skips the winning roll", "dice: a game won in turns", "wrong or missing"),
    ],
)
def test_a_flaw_in_the_dice_check_is_caught(flaw: str, name: str, complaint: str) -> None:
    with pytest.raises(AssertionError, match=complaint):
        dice.check(Toy(flaw), dice.load()[name])


def test_a_stall_is_only_a_warning() -> None:
    task = cases.Task("DeleteGame", {"gameId": "g"}, attempts=["answer"])
    with pytest.warns(UserWarning, match="as slowly"):
        checks.check(Toy("stalls"), cases.Case("a stall", [task], "plain", timeout_ms=1000))

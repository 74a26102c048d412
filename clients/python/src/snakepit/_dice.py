"""Checks a finished game's dice against the commitment made at its creation."""

import hashlib
import hmac
from collections.abc import Iterable
from dataclasses import dataclass

from snakepit.v1.game_pb2 import END_REASON_FINISHED, MOVE_RESULT_WON, GameEvent


class DiceError(Exception):
    """A history does not prove its dice: it is unfinished, incomplete or altered."""


@dataclass(frozen=True)
class DiceProof:
    """What a history that passed has shown."""

    rolls: int
    commitment: str
    """Binds the server only if it is the one that you saw before the game ended."""
    chosen_by_creator: bool
    """The creator supplied the seed, and so could know every roll."""


def verify_dice(history: Iterable[GameEvent]) -> DiceProof:
    """Checks a game's events, from the first to the last, or raises DiceError."""
    events = list(history)
    if not events or not events[0].HasField("created"):
        raise DiceError("the history does not start with the game's creation")
    for expected, event in enumerate(events, start=1):
        if event.sequence != expected:
            raise DiceError(f"event {event.sequence} stands where event {expected} belongs")
        if event.HasField("outcome") and expected < len(events):
            raise DiceError(f"the history goes on after the game's end at event {expected}")

    last, randomness = events[-1], events[0].created.randomness
    if not last.HasField("outcome"):
        raise DiceError("the history stops before the game's end")
    if last.outcome.reason == END_REASON_FINISHED and last.moved.result != MOVE_RESULT_WON:
        raise DiceError("the history lacks the winning roll")
    seed = last.outcome.seed.encode()
    if hashlib.sha256(seed).hexdigest() != randomness.commitment:
        raise DiceError("the seed does not match the commitment")

    dice = [event.moved.die for event in events if event.HasField("moved")]
    for roll, shown in enumerate(dice, start=1):
        draw = hmac.digest(seed, str(roll).encode(), "sha256")[:8]
        die = 1 + int.from_bytes(draw, "big") % 6
        if shown != die:
            raise DiceError(f"roll {roll} shows {shown}, but the seed gives {die}")
    return DiceProof(len(dice), randomness.commitment, randomness.chosen_by_creator)

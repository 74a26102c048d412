"""Checks a finished game's dice against the commitment made at its creation."""

import hashlib
import hmac
from collections.abc import Iterable
from dataclasses import dataclass

from snakepit.v1.game_pb2 import (
    BUZZER_JUDGE_LOTTERY,
    END_REASON_FINISHED,
    GAME_STATUS_OVER,
    MOVE_RESULT_WON,
    Game,
    GameEvent,
)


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
    """Checks a game's events, from the first to the last, or raises DiceError.

    That covers every die, and under a lottery every draw for the dice.
    """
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
    _check_win(events)
    seed = last.outcome.seed.encode()
    if not seed:
        raise DiceError("the game's end does not reveal the seed")
    if hashlib.sha256(seed).hexdigest() != randomness.commitment:
        raise DiceError("the seed does not match the commitment")

    dice = [event.moved.die for event in events if event.HasField("moved")]
    for roll, shown in enumerate(dice, start=1):
        die = 1 + _draw(seed, str(roll)) % 6
        if shown != die:
            raise DiceError(f"roll {roll} shows {shown}, but the seed gives {die}")
    if events[0].created.rules.buzzer.judge == BUZZER_JUDGE_LOTTERY:
        _check_lotteries(events, seed)
    return DiceProof(len(dice), randomness.commitment, randomness.chosen_by_creator)


def require_over(game: Game) -> None:
    if game.status != GAME_STATUS_OVER:
        raise DiceError("the game is not over, so its seed is still secret")


def _check_win(events: list[GameEvent]) -> None:
    last = events[-1]
    finished = last.outcome.reason == END_REASON_FINISHED
    for event in events[:-1] if finished else events:
        if event.moved.result == MOVE_RESULT_WON:
            raise DiceError(f"event {event.sequence} is a winning roll that did not end the game")
    if not finished:
        return
    if last.moved.result != MOVE_RESULT_WON:
        raise DiceError("the history lacks the winning roll")
    if not last.outcome.HasField("winner_id") or last.moved.player_id != last.outcome.winner_id:
        raise DiceError("the winning roll is not the winner's")
    if last.moved.to_cell != events[0].created.board.cell_count:
        raise DiceError("the winning roll does not end on the last cell")


def _check_lotteries(events: list[GameEvent], seed: bytes) -> None:
    """Checks the contenders' order too, or any of them could be put in the winner's place."""
    seats = [player.player_id for player in events[0].created.players]
    winner = None
    for event in events:
        where = f"event {event.sequence}"
        if event.HasField("joined"):
            seats.append(event.joined.player_id)
        elif event.HasField("left"):
            seats = [seat for seat in seats if seat != event.left.player_id]
        elif event.timed_out.forfeited:
            seats = [seat for seat in seats if seat != event.timed_out.player_id]
        elif event.HasField("moved"):
            if event.moved.player_id != winner:
                raise DiceError(f"{where} is a roll by a player who did not win the draw")
            if not (event.moved.die == 6 and events[0].created.rules.roll_again_on_six):
                winner = None
        elif event.HasField("dice_held"):
            contenders = [contender.player_id for contender in event.dice_held.contenders]
            if not contenders or contenders != [seat for seat in seats if seat in contenders]:
                raise DiceError(f"{where} does not list its contenders in seat order")
            winner = contenders[_draw(seed, f"buzz:{event.sequence}") % len(contenders)]
            if (shown := event.dice_held.player_id) != winner:
                raise DiceError(
                    f"{where} gives the dice to player {shown}, but the seed draws player {winner}"
                )


def _draw(seed: bytes, message: str) -> int:
    return int.from_bytes(hmac.digest(seed, message.encode(), "sha256")[:8], "big")

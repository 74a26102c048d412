"""A client for the Snakepit game server. The generated messages are in `snakepit.v1`."""

from snakepit._client import Client
from snakepit._dice import DiceError, DiceProof, verify_dice
from snakepit._errors import error_metadata, field_violations, reason

__all__ = [
    "Client",
    "DiceError",
    "DiceProof",
    "error_metadata",
    "field_violations",
    "reason",
    "verify_dice",
]

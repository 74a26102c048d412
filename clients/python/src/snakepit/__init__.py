"""A client for the Snakepit game server.

The generated messages are in `snakepit.v1`, and the client for asyncio is in `snakepit.aio`.
"""

from snakepit._client import Client
from snakepit._dice import DiceError, DiceProof, verify_dice
from snakepit._errors import error_metadata, field_violations, reason
from snakepit._gateway import Gateway, GatewayMethod
from snakepit._reaction import ReactionTimer

__all__ = [
    "Client",
    "DiceError",
    "DiceProof",
    "Gateway",
    "GatewayMethod",
    "ReactionTimer",
    "error_metadata",
    "field_violations",
    "reason",
    "verify_dice",
]

"""The client for asyncio. It keeps the blocking one's rules, and starts no thread for a watcher.

Errors, dice and reactions are handled by the same functions, in `snakepit`.
"""

from snakepit.aio._client import Client
from snakepit.aio._gateway import Gateway, GatewayMethod

__all__ = ["Client", "Gateway", "GatewayMethod"]

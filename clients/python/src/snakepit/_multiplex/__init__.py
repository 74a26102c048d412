"""A gateway's rules, for threads and asyncio. Nothing here waits, locks or touches the network.

A gateway's connection holds one `Session`. The connection opens the streams, gives the session each
message and timer tick, and then runs the callbacks from `take_callbacks`.
"""

from snakepit._multiplex.calls import Batch
from snakepit._multiplex.session import PATH, Session, unwrap
from snakepit._multiplex.watches import Watcher
from snakepit._multiplex.wire import checked_token, tokens_for

__all__ = ["PATH", "Batch", "Session", "Watcher", "checked_token", "tokens_for", "unwrap"]

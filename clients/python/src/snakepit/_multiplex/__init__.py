"""The rules of a gateway, for both clients. Nothing here waits, locks or touches the network.

A client holds one `Session`. It opens the streams, passes on messages and time, and then runs
what `take_woken` gives.
"""

from snakepit._multiplex.calls import Batch
from snakepit._multiplex.session import PATH, Session, unwrap
from snakepit._multiplex.watches import Watcher
from snakepit._multiplex.wire import relayed, tokens_for

__all__ = ["PATH", "Batch", "Session", "Watcher", "relayed", "tokens_for", "unwrap"]

package snakepit;

import io.grpc.Channel;

/** How a client's calls travel: each on its own, or together on a gateway's stream. */
interface Transport {
  /** A channel whose calls carry this token, and whose unary ones have a deadline and retries. */
  Channel channel(String token);

  /** Whether the transport gets heartbeats and times silences itself, so a watcher need not. */
  boolean timesSilence();

  boolean isClosed();

  /** Fails all that is under way. */
  void close();
}

package snakepit;

import io.grpc.Channel;

/** How a client's calls travel: each on its own, or together on a gateway's stream. */
interface Transport {
  /** A channel whose calls carry this token, and whose unary ones have a deadline and retries. */
  Channel channel(String token);

  /** Whether it has heartbeats of its own, so that a watcher needs none. */
  boolean findsSilence();

  boolean isClosed();

  /** Fails all that is under way. */
  void close();
}

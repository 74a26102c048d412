package snakepit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** The gRPC channel and the settings that a client shares with its views and gateways. */
final class Connection implements Transport {
  private static final long REDIAL_NANOS = MILLISECONDS.toNanos(20);

  final ManagedChannel grpc;
  final long timeoutNanos;
  final long silenceNanos;
  final Executor subscribers;

  /** The one thread that touches the state of watchers and gateways, so they need no locks. */
  final ScheduledExecutorService loop = Threads.newLoop();

  // Only the loop's thread touches these.
  private long redialedAt = System.nanoTime() - REDIAL_NANOS;
  private long replacedAt = System.nanoTime();

  Connection(ManagedChannel grpc, Duration timeout, Duration silence, Executor subscribers) {
    this.grpc = grpc;
    this.timeoutNanos = NANOSECONDS.convert(timeout);
    this.silenceNanos = NANOSECONDS.convert(silence);
    this.subscribers = subscribers;
  }

  @Override
  public Channel channel(String token) {
    return new SafeChannel(this, token);
  }

  @Override
  public boolean timesSilence() {
    return false;
  }

  @Override
  public boolean isClosed() {
    return grpc.isShutdown();
  }

  @Override
  public void close() {
    grpc.shutdownNow();
  }

  /** Gives a call the client's timeout, unless it or its context has a deadline. */
  CallOptions withDeadline(CallOptions options) {
    return options.getDeadline() == null && Context.current().getDeadline() == null
        ? options.withDeadlineAfter(timeoutNanos, NANOSECONDS)
        : options;
  }

  /** Runs the next attempt on the loop, after a pause in which the server is dialled again. */
  Future<?> retryAfter(long millis, Runnable attempt) {
    loop.execute(this::redial);
    return loop.schedule(attempt, millis, MILLISECONDS);
  }

  /**
   * By itself gRPC waits up to two minutes before it dials a restarted server again. Thousands of
   * watchers that ask at once share a dial.
   */
  private void redial() {
    long now = System.nanoTime();
    if (now - redialedAt >= REDIAL_NANOS) {
      redialedAt = now;
      grpc.resetConnectBackoff();
    }
  }

  /**
   * Sends new calls over a new socket, because the stream opened at {@code openedAt} is silent.
   * Calls on the old socket go on, and all the streams that die with it cause one replacement.
   */
  void replaceSocketOf(long openedAt) {
    if (openedAt - replacedAt > 0) {
      replacedAt = System.nanoTime();
      grpc.enterIdle();
    }
  }
}

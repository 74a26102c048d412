package snakepit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.Status;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/** Raises an alarm when one stream has been quiet for too long. Its state belongs to the loop. */
final class Silence {
  static final Status BREAK = Status.UNAVAILABLE.withDescription("the stream has gone silent");

  private final Connection connection;
  private final long limitNanos;
  private final BooleanSupplier isListening;
  private final Runnable alarm;
  private final long openedAt = System.nanoTime();
  private long heardAt = openedAt;
  private boolean hadHeaders;
  private boolean hadHeartbeat;
  private Future<?> timer;

  /** Quiet counts only while {@code isListening}. */
  Silence(Connection connection, long limitNanos, BooleanSupplier isListening, Runnable alarm) {
    this.connection = connection;
    this.limitNanos = limitNanos;
    this.isListening = isListening;
    this.alarm = alarm;
    checkIn(limitNanos);
  }

  void onHeaders() {
    hadHeaders = true;
  }

  void onHeartbeat() {
    hadHeartbeat = true;
  }

  /** Starts the count again. The timer stays as it is, so that a busy stream pays nothing. */
  void reset() {
    heardAt = System.nanoTime();
  }

  void stop() {
    timer.cancel(false);
  }

  private void checkIn(long nanos) {
    timer = connection.loop.schedule(this::check, nanos, NANOSECONDS);
  }

  private void check() {
    if (!isListening.getAsBoolean()) {
      reset();
    }
    long left = limitNanos - (System.nanoTime() - heardAt);
    if (left > 0) {
      checkIn(left);
      return;
    }
    // Otherwise it may be a quiet game, on a server that is too old to send heartbeats.
    if (hadHeartbeat || !hadHeaders) {
      connection.replaceSocketOf(openedAt);
    }
    alarm.run();
  }
}

package snakepit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.Status;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/**
 * Raises an alarm when one stream has been quiet for too long. Only {@link Connection#loop} touches
 * its state.
 */
final class SilenceTimer {
  static final Status BREAK = Status.UNAVAILABLE.withDescription("the stream has gone silent");

  private final Connection connection;
  private final long limitNanos;
  private final BooleanSupplier isListening;
  private final Runnable alarm;
  private final long openedAt = System.nanoTime();
  private long heardAt = openedAt;
  private Future<?> timer;

  /**
   * The time counts only while {@code isListening}, since a stream that nobody reads is quiet too.
   */
  SilenceTimer(
      Connection connection, long limitNanos, BooleanSupplier isListening, Runnable alarm) {
    this.connection = connection;
    this.limitNanos = limitNanos;
    this.isListening = isListening;
    this.alarm = alarm;
    scheduleCheck(limitNanos);
  }

  /**
   * Starts the time again. The scheduled check is left alone, so a busy stream schedules nothing.
   */
  void reset() {
    heardAt = System.nanoTime();
  }

  void stop() {
    timer.cancel(false);
  }

  private void scheduleCheck(long nanos) {
    timer = connection.loop.schedule(this::check, nanos, NANOSECONDS);
  }

  private void check() {
    if (!isListening.getAsBoolean()) {
      reset();
    }
    long left = limitNanos - (System.nanoTime() - heardAt);
    if (left > 0) {
      scheduleCheck(left);
      return;
    }
    connection.replaceSocketOf(openedAt);
    alarm.run();
  }
}

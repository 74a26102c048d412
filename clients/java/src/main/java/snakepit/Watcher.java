package snakepit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import snakepit.v1.ErrorReason;

/** Reads a server's stream to its clean end, and opens it again after each break. */
final class Watcher<U, T> implements Spliterator<T> {
  private final ManagedChannel connection;
  private final Supplier<Iterator<U>> open;
  private final Function<U, T> accept;
  private final Context.CancellableContext context = Context.current().withCancellation();
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Retry retry = new Retry();
  private Iterator<U> updates;

  private Watcher(ManagedChannel connection, Supplier<Iterator<U>> open, Function<U, T> accept) {
    this.connection = connection;
    this.open = open;
    this.accept = accept;
  }

  /** {@code accept} sees each update once, and gives what to hand on, or null to skip it. */
  static <U, T> Stream<T> stream(
      ManagedChannel connection, Supplier<Iterator<U>> open, Function<U, T> accept) {
    var watcher = new Watcher<>(connection, open, accept);
    return StreamSupport.stream(watcher, false).onClose(watcher::close);
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    // The action runs outside next(), so that its own failed calls are not taken for a break.
    T item = next();
    if (item != null) {
      action.accept(item);
    }
    return item != null;
  }

  private T next() {
    while (closed.getCount() > 0) {
      try {
        if (updates == null) {
          context.run(() -> updates = open.get());
        }
        if (!updates.hasNext()) {
          close();
          break;
        }
        retry.reset();
        T item = accept.apply(updates.next());
        if (item != null) {
          return item;
        }
      } catch (StatusRuntimeException failure) {
        updates = null;
        pauseOrThrow(failure);
      }
    }
    return null;
  }

  private void pauseOrThrow(StatusRuntimeException failure) {
    boolean isTransient =
        Retry.isBroken(failure) || Errors.reason(failure) == ErrorReason.ERROR_REASON_LIMIT_REACHED;
    if (!isTransient || context.isCancelled() || connection.isShutdown()) {
      if (closed.getCount() == 0) {
        return;
      }
      throw failure;
    }
    connection.resetConnectBackoff();
    try {
      closed.await(retry.nextPauseMillis(), MILLISECONDS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw Status.CANCELLED
          .withDescription("Thread interrupted")
          .withCause(interrupted)
          .asRuntimeException();
    }
  }

  private void close() {
    closed.countDown();
    context.cancel(null);
  }

  /** Never splits: that would hold events back until a batch was full. */
  @Override
  public Spliterator<T> trySplit() {
    return null;
  }

  @Override
  public long estimateSize() {
    return Long.MAX_VALUE;
  }

  @Override
  public int characteristics() {
    return ORDERED | NONNULL;
  }
}

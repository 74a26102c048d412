package snakepit;

import io.grpc.Status;
import java.util.Optional;
import java.util.Spliterator;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A subscriber that a thread reads as a {@link Stream}. */
final class BlockingReader<T> implements Flow.Subscriber<T>, Spliterator<T> {
  private static final int READ_AHEAD = 16;

  private final Flow.Publisher<T> publisher;
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  // An empty element marks the end.
  private final BlockingQueue<Optional<T>> items = new LinkedBlockingQueue<>();
  private volatile Throwable failure;
  private volatile boolean isClosed;

  private BlockingReader(Flow.Publisher<T> publisher) {
    this.publisher = publisher;
  }

  /** The publisher must call {@code onSubscribe} before its {@code subscribe} returns. */
  static <T> Stream<T> stream(Flow.Publisher<T> publisher) {
    var reader = new BlockingReader<>(publisher);
    return StreamSupport.stream(reader, false).onClose(reader::close);
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription.complete(given);
    given.request(READ_AHEAD);
  }

  @Override
  public void onNext(T item) {
    items.add(Optional.of(item));
  }

  @Override
  public void onError(Throwable cause) {
    failure = cause;
    onComplete();
  }

  @Override
  public void onComplete() {
    items.add(Optional.empty());
  }

  @Override
  public boolean tryAdvance(Consumer<? super T> action) {
    if (!isClosed && !subscription.isDone()) {
      publisher.subscribe(this);
    }
    Optional<T> item = isClosed ? Optional.empty() : take();
    if (isClosed) {
      return false;
    }
    if (item.isPresent()) {
      subscription.join().request(1);
      action.accept(item.get());
      return true;
    }
    // Every later read finds the same end.
    items.add(item);
    if (failure != null) {
      throw failure instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(failure);
    }
    return false;
  }

  private Optional<T> take() {
    try {
      return items.take();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      var cancelled = Status.CANCELLED.withDescription("Thread interrupted").withCause(interrupted);
      subscription.join().cancel();
      onError(cancelled.asRuntimeException());
      throw cancelled.asRuntimeException();
    }
  }

  private void close() {
    isClosed = true;
    subscription.thenAccept(Flow.Subscription::cancel);
    onComplete();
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

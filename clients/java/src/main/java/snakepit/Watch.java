package snakepit;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A game or the feed, to follow without blocking a thread. Nothing is opened until it has a
 * subscriber, and each subscriber gets a watcher of its own, from the same starting point.
 *
 * <p>A watcher fails within the client's timeout if the server cannot be reached, and from then on
 * waits out any outage. It reads only a little ahead of what its subscriber has requested and
 * handled, so a slow one loses nothing and delays no other stream. An exception from {@code onNext}
 * ends the watcher, and goes to {@code onError}.
 */
public final class Watch<T> implements Flow.Publisher<T> {
  private final Watcher.Subject<?, ?, T> subject;

  Watch(Watcher.Subject<?, ?, T> subject) {
    this.subject = subject;
  }

  @Override
  public void subscribe(Flow.Subscriber<? super T> subscriber) {
    Objects.requireNonNull(subscriber, "subscriber");
    new Watcher<>(subject, subscriber, subject.connection().subscribers).start();
  }

  /**
   * Calls {@code action} with each item in turn, and returns at once. The future ends as the
   * watcher does. Cancel or complete it to stop watching.
   */
  public CompletableFuture<Void> forEach(Consumer<? super T> action) {
    Objects.requireNonNull(action, "action");
    var end = new CompletableFuture<Void>();
    subscribe(
        new Flow.Subscriber<T>() {
          @Override
          public void onSubscribe(Flow.Subscription subscription) {
            end.whenComplete((nothing, failure) -> subscription.cancel());
            subscription.request(Long.MAX_VALUE);
          }

          @Override
          public void onNext(T item) {
            action.accept(item);
          }

          @Override
          public void onError(Throwable failure) {
            end.completeExceptionally(failure);
          }

          @Override
          public void onComplete() {
            end.complete(null);
          }
        });
    return end;
  }

  /** The same items, for a thread to read. The watcher opens at the first read. */
  Stream<T> stream() {
    return BlockingReader.stream(reader -> new Watcher<>(subject, reader, Runnable::run).start());
  }
}

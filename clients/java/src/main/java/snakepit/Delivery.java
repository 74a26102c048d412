package snakepit;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.RejectedExecutionException;

/**
 * Hands a watcher's items to its subscriber: as many as were requested, one at a time, and on the
 * subscriber's executor. Only {@link Connection#loop} touches its state.
 */
final class Delivery<T> implements Flow.Subscription {
  /** Where the items come from. It is called on {@link Connection#loop}. */
  interface Source {
    /** The subscriber has taken this many items. */
    void onConsumed(int count);

    void stop();
  }

  /** How far a watcher reads ahead. Past that, flow control holds the server back. */
  private static final int CAPACITY = 32;

  private final Executor loop;
  private final Source source;
  private final Flow.Subscriber<? super T> subscriber;
  private final Executor executor;
  private final Queue<T> items = new ArrayDeque<>();

  private long demand;
  private int handedOver;
  private boolean hasEnded;
  private Throwable failure;
  // Until onSubscribe has returned, the subscriber must get nothing else.
  private boolean isBusy = true;
  private volatile boolean isCancelled;

  Delivery(Executor loop, Source source, Flow.Subscriber<? super T> subscriber, Executor executor) {
    this.loop = loop;
    this.source = source;
    this.subscriber = subscriber;
    this.executor = executor;
  }

  void subscribe() {
    subscriber.onSubscribe(this);
    loop.execute(this::onIdle);
  }

  int room() {
    return CAPACITY - items.size() - handedOver;
  }

  boolean hasEnded() {
    return hasEnded;
  }

  void add(T item) {
    items.add(item);
    drain();
  }

  /** Ends the subscription after the queued items, with {@code failure} or, if null, cleanly. */
  void end(Throwable failure) {
    if (!hasEnded) {
      hasEnded = true;
      this.failure = failure;
      source.stop();
      drain();
    }
  }

  @Override
  public void request(long count) {
    loop.execute(
        () -> {
          if (count > 0) {
            demand += Math.min(count, Long.MAX_VALUE - demand);
            drain();
          } else {
            abort(new IllegalArgumentException("a request must be positive, not " + count));
          }
        });
  }

  @Override
  public void cancel() {
    isCancelled = true;
    loop.execute(() -> abort(null));
  }

  private void abort(Throwable cause) {
    items.clear();
    failure = cause;
    end(cause);
    drain();
  }

  private void onIdle() {
    int taken = handedOver;
    handedOver = 0;
    isBusy = false;
    if (taken > 0) {
      source.onConsumed(taken);
    }
    drain();
  }

  private void drain() {
    if (isBusy || isCancelled) {
      return;
    }
    if (demand > 0 && !items.isEmpty()) {
      var batch = new ArrayList<T>();
      for (; demand > 0 && !items.isEmpty(); demand--) {
        batch.add(items.remove());
      }
      handedOver = batch.size();
      signal(() -> deliver(batch));
    } else if (hasEnded && items.isEmpty()) {
      Throwable cause = failure;
      signal(cause == null ? subscriber::onComplete : () -> subscriber.onError(cause));
    }
  }

  private void signal(Runnable signal) {
    isBusy = true;
    try {
      executor.execute(signal);
    } catch (RejectedExecutionException refusal) {
      cancel();
      subscriber.onError(refusal);
    }
  }

  private void deliver(List<T> batch) {
    try {
      for (T item : batch) {
        if (!isCancelled) {
          subscriber.onNext(item);
        }
      }
    } catch (Throwable thrown) {
      cancel();
      subscriber.onError(thrown);
    }
    loop.execute(this::onIdle);
  }
}

package snakepit;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import snakepit.v1.GameEvent;

/** A subscriber that keeps the sequences that it gets, and leaves requesting to the test. */
final class Recorder implements Flow.Subscriber<GameEvent> {
  final BlockingQueue<Integer> sequences = new LinkedBlockingQueue<>();
  final CompletableFuture<Void> end = new CompletableFuture<>();
  Flow.Subscription subscription;

  Recorder(Watch<GameEvent> watch) {
    watch.subscribe(this);
  }

  /** Requests this many events, and waits for them. */
  List<Integer> take(int count) throws InterruptedException {
    subscription.request(count);
    var taken = new ArrayList<Integer>();
    while (taken.size() < count) {
      taken.add(sequences.take());
    }
    return taken;
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription = given;
  }

  @Override
  public void onNext(GameEvent event) {
    sequences.add(event.getSequence());
  }

  @Override
  public void onError(Throwable failure) {
    end.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    end.complete(null);
  }
}

package snakepit;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.Context;
import io.grpc.Status;
import io.grpc.Status.Code;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import snakepit.v1.EndSnakeGameRequest;
import snakepit.v1.ErrorReason;
import snakepit.v1.FeedChange;
import snakepit.v1.SnakeEnd;
import snakepit.v1.WatchFeedRequest;
import snakepit.v1.WatchGameRequest;
import snakepit.v1.WatchGameResponse;
import snakepit.v1.WatchSnakeGameResponse;

/** Watchers that block no thread, each on a stream of its own and on a gateway. */
final class FollowTest extends ServerFixture {
  private static SnakepitClient way(SnakepitClient client, boolean gateway) {
    return gateway ? client.gateway() : client;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSubscriberGetsWhatItRequestsAndNoMoreAcrossACrash(boolean gateway) throws Exception {
    String gameId = gameWithEvents(client, 100);
    var recorder = new Recorder(way(client, gateway).follow(gameId, 0));
    var seen = recorder.take(3);
    server.kill();
    server.start();
    cancel(client, gameId);
    assertEquals(List.of(), List.copyOf(recorder.sequences));
    seen.addAll(recorder.take(97));
    assertFalse(recorder.end.isDone());
    seen.addAll(recorder.take(1));
    recorder.end.get();
    assertEquals(upTo(101), seen);
  }

  @Test
  void aSubscriberThatRequestsNothingStopsTheReadingAndIsNoSilence() throws Exception {
    String gameId = gameWithEvents(client, 100);
    var tap = new Tap();
    try (var tapped = tap.on(server.url).silenceTimeout(Duration.ofSeconds(1)).build()) {
      soloGame(tapped, "");
      new Recorder(tapped.follow(gameId, 0));
      tap.await(WatchGameResponse.class, 32);
      // A quiet game's watcher is the clock: it reopens once for each silence.
      var quiet = tapped.follow(gameId, 100).forEach(event -> {});
      while (tap.all(WatchGameRequest.class).filter(r -> r.getAfterSequence() == 100).count() < 3) {
        Thread.sleep(5);
      }
      assertFalse(quiet.isDone());
      assertEquals(32, tap.all(WatchGameResponse.class).filter(r -> r.hasEvent()).count());
      assertEquals(
          1, tap.all(WatchGameRequest.class).filter(r -> r.getAfterSequence() < 100).count());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manyWatchersShareAFewThreadsAndAllResume(boolean gateway) throws Exception {
    String gameId = gameWithEvents(client, 2);
    var watch = way(client, gateway).follow(gameId, 0);
    var used = ConcurrentHashMap.<Thread>newKeySet();
    var histories = new ArrayList<CompletableFuture<List<Integer>>>();
    for (int i = 0; i < 500; i++) {
      var seen = new ArrayList<Integer>();
      var end =
          watch.forEach(
              event -> {
                used.add(Thread.currentThread());
                seen.add(event.getSequence());
              });
      histories.add(end.thenApply(nothing -> seen));
    }
    roll(client, gameId, 4);
    server.kill();
    server.start();
    roll(client, gameId, 3);
    cancel(client, gameId);
    for (var history : histories) {
      assertEquals(upTo(10), history.get());
    }
    assertTrue(used.size() <= 16, used::toString);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSocketThatHasGoneDeadIsReplaced(boolean gateway) throws Exception {
    String gameId = gameWithEvents(client, 1);
    try (var relay = new Relay(server);
        var far =
            SnakepitClient.builder(relay.url)
                .silenceTimeout(Duration.ofMillis(500))
                .channelOptions(channel -> channel.keepAliveTime(1, HOURS))
                .build()) {
      var recorder = new Recorder(way(far, gateway).follow(gameId, 0));
      assertEquals(List.of(1), recorder.take(1));
      relay.strand();
      cancel(client, gameId);
      assertEquals(List.of(2), recorder.take(1));
      recorder.end.get();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cancellingAWatcherGivesItsPlaceToTheNext(boolean gateway, @TempDir Path folder)
      throws Exception {
    // A gateway's own stream takes a place too.
    try (var small = new Server(folder, "--max-streams=" + (gateway ? 2 : 1));
        var near = connect(small.url, Server.PATIENCE)) {
      var watch = way(near, gateway).follow(gameWithEvents(near, 1), 0);
      var opened = new CompletableFuture<Integer>();
      var first = watch.forEach(event -> opened.complete(event.getSequence()));
      opened.get();
      var second = new Recorder(watch);
      first.cancel(false);
      assertEquals(List.of(1), second.take(1));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWatcherEndsWithTheCauseOfItsFailure(boolean gateway) throws Exception {
    var way = way(client, gateway);
    var missing = way.follow("none", 0).forEach(event -> {});
    fails(Code.NOT_FOUND, ErrorReason.ERROR_REASON_GAME_NOT_FOUND, missing);

    String gameId = gameWithEvents(client, 1);
    var own =
        way.follow(gameId, 0)
            .forEach(
                event -> {
                  throw Status.UNAVAILABLE.asRuntimeException();
                });
    fails(Code.UNAVAILABLE, NO_REASON, own);

    var context = Context.current().withCancellation();
    var scoped = new Recorder(context.call(() -> way.follow(gameId, 0)));
    scoped.take(1);
    context.cancel(null);
    fails(Code.CANCELLED, NO_REASON, scoped.end);

    var open = new Recorder(way.follow(gameId, 0));
    open.take(1);
    way.close();
    fails(Code.UNAVAILABLE, NO_REASON, open.end);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aServerThatIsDownAtTheStartFailsAWatcher(boolean gateway) {
    soloGame(client, ""); // Loads gRPC's classes, which could take up all of a short timeout.
    server.kill();
    try (var hasty = connect(server.url, Duration.ofSeconds(1))) {
      fails(Code.UNAVAILABLE, NO_REASON, way(hasty, gateway).follow("any", 0).forEach(e -> {}));
    }
  }

  @Test
  void aBadRequestOrARefusingExecutorGoesToTheSubscriber() {
    String gameId = gameWithEvents(client, 1);
    var greedy = new Recorder(client.follow(gameId, 0));
    greedy.subscription.request(0);
    assertInstanceOf(IllegalArgumentException.class, causeOf(greedy.end));

    threads.shutdown();
    try (var own = SnakepitClient.builder(server.url).subscriberExecutor(threads).build()) {
      var end = own.follow(gameId, 0).forEach(event -> {});
      assertInstanceOf(RejectedExecutionException.class, causeOf(end));
    }
  }

  private static Throwable causeOf(CompletableFuture<Void> end) {
    return assertThrows(ExecutionException.class, end::get).getCause();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void snakeAndTheFeedResumeAfterACrash(boolean gateway) throws Exception {
    var way = way(client, gateway);
    String gameId = manualSnake(client);
    var updates = new LinkedBlockingQueue<WatchSnakeGameResponse>();
    var changes = new LinkedBlockingQueue<FeedChange>();
    var snake = way.followSnake(gameId).forEach(updates::add);
    way.followFeed(WatchFeedRequest.getDefaultInstance())
        .forEach(
            response -> {
              if (response.hasEntry()) {
                changes.add(response.getEntry().getChange());
              }
            });
    assertTrue(updates.take().hasSnapshot());
    assertEquals(FeedChange.FEED_CHANGE_CREATED, changes.take());
    server.kill();
    server.start();
    assertTrue(updates.take().hasSnapshot());
    client.arcade().endSnakeGame(EndSnakeGameRequest.newBuilder().setGameId(gameId).build());
    assertEquals(SnakeEnd.SNAKE_END_GAVE_UP, updates.take().getSnapshot().getEnd());
    snake.get();
    assertEquals(FeedChange.FEED_CHANGE_STARTED, changes.take());
    assertEquals(FeedChange.FEED_CHANGE_ENDED, changes.take());
  }
}

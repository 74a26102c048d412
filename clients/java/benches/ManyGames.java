import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import snakepit.Dice;
import snakepit.SnakepitClient;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.GameEvent;
import snakepit.v1.Move;
import snakepit.v1.RollDiceAndMoveRequest;
import snakepit.v1.TurnOrder;

/**
 * Follows many games at once on $SNAKEPIT_SERVER, and plays them to their ends. It fails unless
 * each watcher saw exactly the moves that were answered, with proven dice, on under 50 threads.
 *
 * <p>Arguments: the number of games, and "streams" or "gateway".
 */
final class ManyGames {
  private static final int MAX_THREADS = 50;
  private static final int GAMES_ROLLING_AT_ONCE = 500;
  private static final int PATIENCE_MINUTES = 5;

  /** What one game's watcher saw, and what its player was told. */
  private record Game(String id, List<GameEvent> seen, List<Move> answered) {}

  public static void main(String[] args) throws Exception {
    if (args.length != 2 || !args[0].matches("[1-9]\\d*") || !args[1].matches("streams|gateway")) {
      throw new IllegalArgumentException("give a number of games, and streams or gateway");
    }
    var address = System.getenv().getOrDefault("SNAKEPIT_SERVER", "http://127.0.0.1:50051");
    var key = System.getenv().getOrDefault("SNAKEPIT_API_KEY", "");
    try (var plain = SnakepitClient.builder(address).token(key).build();
        var gateway = plain.gateway()) {
      var games = create(plain, Integer.parseInt(args[0]));
      run(games, args[1].equals("gateway") ? gateway : plain, gateway);
    }
  }

  private static List<Game> create(SnakepitClient client, int count) {
    var games = new ArrayList<Game>();
    var request = CreateGameRequest.newBuilder().setCellCount(30).addPlayerIds(1);
    request.getRulesBuilder().setTurnOrder(TurnOrder.TURN_ORDER_ROTATION);
    for (int i = 0; i < count; i++) {
      String id = client.games().createGame(request.setSeed("game " + i).build()).getGameId();
      games.add(new Game(id, new ArrayList<>(), new ArrayList<>()));
    }
    return games;
  }

  private static void run(List<Game> games, SnakepitClient watching, SnakepitClient playing)
      throws Exception {
    long heapBefore = liveHeap();
    long start = System.nanoTime();
    var opened = new CountDownLatch(games.size());
    var ends = new ArrayList<CompletableFuture<Void>>();
    for (Game game : games) {
      Consumer<GameEvent> record =
          event -> {
            game.seen().add(event);
            if (event.hasCreated()) {
              opened.countDown();
            }
          };
      ends.add(watching.follow(game.id(), 0).forEach(record));
    }
    require(opened.await(PATIENCE_MINUTES, TimeUnit.MINUTES), "some watchers never opened");
    double opening = secondsSince(start);
    long heap = liveHeap() - heapBefore;

    start = System.nanoTime();
    var rolling = new Semaphore(GAMES_ROLLING_AT_ONCE);
    for (Game game : games) {
      rolling.acquire();
      var played = new CompletableFuture<Void>();
      play(playing, game, played);
      ends.add(played.whenComplete((nothing, failure) -> rolling.release()));
    }
    CompletableFuture.allOf(ends.toArray(CompletableFuture[]::new))
        .get(PATIENCE_MINUTES, TimeUnit.MINUTES);
    double seconds = secondsSince(start);

    long events = 0;
    for (Game game : games) {
      var moves = game.seen().stream().filter(GameEvent::hasMoved).map(GameEvent::getMoved);
      require(moves.toList().equals(game.answered()), "the moves differ in game " + game.id());
      Dice.verify(game.seen());
      events += game.seen().size();
    }
    int threads = ManagementFactory.getThreadMXBean().getPeakThreadCount();
    System.out.printf(
        "%d watchers opened in %.1f s, with %d MB of heap%n", games.size(), opening, heap >> 20);
    System.out.printf(
        "%d events checked, played in %.1f s, on %d threads at most%n", events, seconds, threads);
    printProcess();
    require(threads < MAX_THREADS, "too many threads");
  }

  /** Linux's own count, which takes in the JVM's compiler and collector, and its peak memory. */
  private static void printProcess() throws IOException {
    var status = Path.of("/proc/self/status");
    if (Files.exists(status)) {
      Files.readAllLines(status).stream()
          .filter(line -> line.matches("(Threads|VmHWM):.*"))
          .forEach(System.out::println);
    }
  }

  private static void play(SnakepitClient client, Game game, CompletableFuture<Void> played) {
    var roll = RollDiceAndMoveRequest.newBuilder().setGameId(game.id()).setPlayerId(1).build();
    then(
        client.gamesAsync().rollDiceAndMove(roll),
        played,
        rolled -> {
          game.answered().add(rolled.getMove());
          if (rolled.getSuccess() && !rolled.hasOutcome()) {
            play(client, game, played);
          } else {
            played.complete(null);
          }
        });
  }

  private static <T> void then(
      ListenableFuture<T> answer, CompletableFuture<Void> failed, Consumer<T> next) {
    var callback =
        new FutureCallback<T>() {
          @Override
          public void onSuccess(T result) {
            next.accept(result);
          }

          @Override
          public void onFailure(Throwable failure) {
            failed.completeExceptionally(failure);
          }
        };
    Futures.addCallback(answer, callback, Runnable::run);
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}

package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import snakepit.v1.CancelGameRequest;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.CreateSnakeGameRequest;
import snakepit.v1.ErrorReason;
import snakepit.v1.RollDiceAndMoveRequest;
import snakepit.v1.Rules;
import snakepit.v1.SnakeSettings;
import snakepit.v1.StartSnakeGameRequest;
import snakepit.v1.TurnOrder;

/** A fresh server for each test, a client of it, and the games and checks that tests share. */
abstract class ServerFixture {
  static final ErrorReason NO_REASON = ErrorReason.ERROR_REASON_UNSPECIFIED;

  final ExecutorService threads = Executors.newCachedThreadPool();
  Server server;
  SnakepitClient client;

  @BeforeEach
  void serve(@TempDir Path folder) throws IOException {
    server = new Server(folder);
    client = connect(server.url, Server.PATIENCE);
  }

  @AfterEach
  void stop() {
    client.close();
    threads.shutdownNow();
    server.close();
  }

  static SnakepitClient connect(String url, Duration timeout) {
    return SnakepitClient.builder(url).timeout(timeout).build();
  }

  /** The roll of a new game whose one player always has the dice, so that a repeat would show. */
  static RollDiceAndMoveRequest soloGame(SnakepitClient client, String seed) {
    var rules = Rules.newBuilder().setTurnOrder(TurnOrder.TURN_ORDER_ROTATION);
    var create = CreateGameRequest.newBuilder().addPlayerIds(1).setRules(rules).setSeed(seed);
    String gameId = client.games().createGame(create.build()).getGameId();
    return RollDiceAndMoveRequest.newBuilder().setGameId(gameId).setPlayerId(1).build();
  }

  /** A game that has this many events, and goes on. */
  static String gameWithEvents(SnakepitClient client, int events) {
    var rules = Rules.newBuilder().setTurnOrder(TurnOrder.TURN_ORDER_ROTATION);
    var create = CreateGameRequest.newBuilder().addPlayerIds(1).setRules(rules).setCellCount(10);
    IntStream.rangeClosed(1, 6).forEach(closed -> create.putCellCapacities(closed, 0));
    String gameId = client.games().createGame(create.build()).getGameId();
    roll(client, gameId, events - 1);
    return gameId;
  }

  static void roll(SnakepitClient client, String gameId, int times) {
    var roll = RollDiceAndMoveRequest.newBuilder().setGameId(gameId).setPlayerId(1).build();
    for (int i = 0; i < times; i++) {
      assertTrue(client.games().rollDiceAndMove(roll).getSuccess());
    }
  }

  static void cancel(SnakepitClient client, String gameId) {
    client.games().cancelGame(CancelGameRequest.newBuilder().setGameId(gameId).build());
  }

  static List<Integer> upTo(int last) {
    return IntStream.rangeClosed(1, last).boxed().toList();
  }

  /** The failure of a future, as its blocking call would have thrown it. */
  static StatusRuntimeException fails(Status.Code code, ErrorReason reason, Future<?> answer) {
    Throwable cause = assertThrows(ExecutionException.class, answer::get).getCause();
    return fails(
        code,
        reason,
        () -> {
          throw cause;
        });
  }

  static String manualSnake(SnakepitClient client) {
    var settings = SnakeSettings.newBuilder().setManualClock(true);
    var create = CreateSnakeGameRequest.newBuilder().setSettings(settings).setSeed("test");
    String gameId = client.arcade().createSnakeGame(create.build()).getGameId();
    client.arcade().startSnakeGame(StartSnakeGameRequest.newBuilder().setGameId(gameId).build());
    return gameId;
  }

  static StatusRuntimeException fails(Status.Code code, ErrorReason reason, Executable call) {
    var failure = assertThrows(StatusRuntimeException.class, call);
    assertEquals(code, failure.getStatus().getCode(), failure::toString);
    assertEquals(reason, Errors.reason(failure));
    return failure;
  }
}

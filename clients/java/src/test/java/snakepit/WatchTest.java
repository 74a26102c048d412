package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import snakepit.v1.CancelGameRequest;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.EndSnakeGameRequest;
import snakepit.v1.ErrorReason;
import snakepit.v1.GameEvent;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.Move;
import snakepit.v1.Refusal;
import snakepit.v1.RollDiceAndMoveRequest;
import snakepit.v1.SetCellCapacityRequest;
import snakepit.v1.SnakeEnd;
import snakepit.v1.SnakeStatus;
import snakepit.v1.TickSnakeGameRequest;

/** Watchers, across restarts of the server. */
final class WatchTest extends ServerFixture {
  // No piece passes six closed cells, so the game is still on when the server stops.
  private static final Map<Integer, Integer> WALL =
      Map.of(50, 0, 51, 0, 52, 0, 53, 0, 54, 0, 55, 0);

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRestartMidGameLosesAndRepeatsNothing(boolean crash) throws Exception {
    var create = CreateGameRequest.newBuilder().setBoardSize(10).addAllPlayerIds(List.of(1, 2));
    String gameId =
        client
            .games()
            .createGame(create.putAllCellCapacities(WALL).setSeed("a").build())
            .getGameId();
    var first = threads.submit(() -> race(gameId, 1));
    var second = threads.submit(() -> race(gameId, 2));

    var history = new ArrayList<GameEvent>();
    try (var events = client.watch(gameId, 0)) {
      for (GameEvent event : (Iterable<GameEvent>) events::iterator) {
        history.add(event);
        assertEquals(history.size(), event.getSequence());
        if (event.getSequence() == 20) {
          restartAndOpenWall(gameId, crash);
        }
      }
    }

    var answered = first.get();
    answered.putAll(second.get());
    var seen =
        history.stream()
            .filter(GameEvent::hasMoved)
            .collect(Collectors.toMap(GameEvent::getSequence, GameEvent::getMoved));
    assertEquals(answered, seen);
    assertEquals(seen.size(), Dice.verify(history).rolls());
  }

  private void restartAndOpenWall(String gameId, boolean crash) throws IOException {
    if (crash) {
      server.kill();
    } else {
      server.terminate();
    }
    server.start();
    for (int cell : WALL.keySet()) {
      client
          .games()
          .setCellCapacity(
              SetCellCapacityRequest.newBuilder().setGameId(gameId).setCell(cell).build());
    }
  }

  /** Plays to the end, and returns each answered move by its sequence. */
  private Map<Integer, Move> race(String gameId, int id) {
    var answered = new HashMap<Integer, Move>();
    var hold = HoldDiceRequest.newBuilder().setGameId(gameId).setPlayerId(id).build();
    var roll = RollDiceAndMoveRequest.newBuilder().setGameId(gameId).setPlayerId(id).build();
    while (true) {
      var held = client.games().holdDice(hold);
      if (held.getSuccess()) {
        var rolled = client.games().rollDiceAndMove(roll);
        answered.put(rolled.getSequence(), rolled.getMove());
      } else if (held.getRefusal() == Refusal.REFUSAL_GAME_ENDED) {
        return answered;
      }
    }
  }

  @Test
  void aWatcherStartsAfterTheGivenSequence() {
    var roll = soloGame(client, "");
    String gameId = roll.getGameId();
    client.games().rollDiceAndMove(roll);
    client.games().cancelGame(CancelGameRequest.newBuilder().setGameId(gameId).build());
    assertEquals(List.of(2, 3), client.watch(gameId, 1).map(GameEvent::getSequence).toList());
    assertEquals(List.of(), client.watch(gameId, 3).toList());
    fails(
        Code.OUT_OF_RANGE,
        ErrorReason.ERROR_REASON_SEQUENCE_AHEAD,
        client.watch(gameId, 4)::toList);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closingTheStreamFreesItsReader(boolean inAnOutage) throws Exception {
    var events = client.watch(soloGame(client, "").getGameId(), 0);
    var reader = readOnAfterTheFirst(events);
    if (inAnOutage) {
      server.kill();
    }
    events.close();
    assertFalse(reader.get());
  }

  @Test
  void closingTheClientFailsAWatcher() {
    var reader = readOnAfterTheFirst(client.watch(soloGame(client, "").getGameId(), 0));
    client.close();
    assertInstanceOf(
        StatusRuntimeException.class,
        assertThrows(ExecutionException.class, reader::get).getCause());
  }

  private Future<Boolean> readOnAfterTheFirst(Stream<GameEvent> events) {
    var iterator = events.iterator();
    iterator.next();
    return threads.submit(iterator::hasNext);
  }

  @Test
  void aFailureInTheReadersOwnCodeIsNotTakenForABreak() {
    try (var events = client.watch(soloGame(client, "").getGameId(), 0)) {
      Consumer<GameEvent> reader =
          event -> {
            throw Status.UNAVAILABLE.asRuntimeException();
          };
      fails(Code.UNAVAILABLE, NO_REASON, () -> events.forEach(reader));
    }
  }

  @Test
  void aWatcherWaitsForAStreamUntilAnotherIsClosed(@TempDir Path folder) throws Exception {
    try (var small = new Server(folder, "--max-streams=1");
        var near = connect(small.url, Server.PATIENCE)) {
      String gameId = soloGame(near, "").getGameId();
      var first = near.watch(gameId, 0);
      first.iterator().next();
      var second = threads.submit(() -> near.watch(gameId, 0).iterator().next());
      assertThrows(TimeoutException.class, () -> second.get(300, TimeUnit.MILLISECONDS));
      first.close();
      assertEquals(1, second.get().getSequence());
    }
  }

  @Test
  void aSnakeWatcherResumesWithAFreshSnapshot() throws IOException {
    String gameId = manualSnake(client);
    try (var stream = client.watchSnake(gameId)) {
      var updates = stream.iterator();
      assertEquals(SnakeStatus.SNAKE_STATUS_RUNNING, updates.next().getSnapshot().getStatus());
      client.arcade().tickSnakeGame(TickSnakeGameRequest.newBuilder().setGameId(gameId).build());
      assertEquals(1, updates.next().getStep().getTick());

      server.kill();
      server.start();
      assertEquals(1, updates.next().getSnapshot().getTick());
      client.arcade().endSnakeGame(EndSnakeGameRequest.newBuilder().setGameId(gameId).build());
      assertEquals(SnakeEnd.SNAKE_END_GAVE_UP, updates.next().getSnapshot().getEnd());
      assertFalse(updates.hasNext());
    }
  }
}

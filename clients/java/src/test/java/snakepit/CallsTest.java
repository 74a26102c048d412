package snakepit;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.Status.Code;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.EndSnakeGameRequest;
import snakepit.v1.ErrorReason;
import snakepit.v1.GameServiceGrpc;
import snakepit.v1.GatewayServiceGrpc;
import snakepit.v1.GetGameRequest;
import snakepit.v1.GetSnakeGameRequest;
import snakepit.v1.PauseSnakeGameRequest;
import snakepit.v1.SnakeEnd;
import snakepit.v1.SnakeStatus;
import snakepit.v1.StartSnakeGameRequest;

/** Deadlines, request ids, retries and errors. */
final class CallsTest extends ServerFixture {
  @Test
  void theContractMakesEveryUnaryCallRepeatable() {
    assertEquals(List.of(), Contract.unaryMethods().filter(m -> !Retry.isRepeatable(m)).toList());
    assertFalse(Retry.isRepeatable(GatewayServiceGrpc.getMultiplexMethod()));
  }

  @Test
  void aRollWhoseAnswerIsLostIsAnsweredAndRolledOnce() throws Exception {
    try (var relay = new Relay(server);
        var far = connect(relay.url, Server.PATIENCE)) {
      var roll = soloGame(far, "");
      var get = GetGameRequest.newBuilder().setGameId(roll.getGameId()).build();
      var answer =
          loseAnswer(
              relay,
              () -> far.games().rollDiceAndMove(roll),
              () -> client.games().getGame(get).getGame().getRolls() > 0);
      assertTrue(answer.getSuccess());
      assertEquals(2, answer.getSequence());
      assertEquals(1, client.games().getGame(get).getGame().getRolls());
    }
  }

  @Test
  void endingSnakeIsRepeatedWhenItsAnswerIsLost() throws Exception {
    try (var relay = new Relay(server);
        var far = connect(relay.url, Server.PATIENCE)) {
      var end = EndSnakeGameRequest.newBuilder().setGameId(manualSnake(far)).build();
      var get = GetSnakeGameRequest.newBuilder().setGameId(end.getGameId()).build();
      var answer =
          loseAnswer(
              relay,
              () -> far.arcade().endSnakeGame(end),
              () -> client.arcade().getSnakeGame(get).getGame().getEndValue() != 0);
      assertEquals(SnakeEnd.SNAKE_END_GAVE_UP, answer.getGame().getEnd());
    }
  }

  @Test
  void aPauseWhoseAnswerIsLostUndoesNoLaterStart() throws Exception {
    try (var relay = new Relay(server);
        var far = connect(relay.url, Server.PATIENCE)) {
      var pause = PauseSnakeGameRequest.newBuilder().setGameId(manualSnake(far)).build();
      var get = GetSnakeGameRequest.newBuilder().setGameId(pause.getGameId()).build();
      var start = StartSnakeGameRequest.newBuilder().setGameId(pause.getGameId()).build();
      BooleanSupplier resumed =
          () ->
              client.arcade().getSnakeGame(get).getGame().getStatus()
                      == SnakeStatus.SNAKE_STATUS_PAUSED
                  && client.arcade().startSnakeGame(start).hasGame();
      var answer = loseAnswer(relay, () -> far.arcade().pauseSnakeGame(pause), resumed);
      assertEquals(SnakeStatus.SNAKE_STATUS_RUNNING, answer.getGame().getStatus());
    }
  }

  private <T> T loseAnswer(Relay relay, Callable<T> call, BooleanSupplier tookEffect)
      throws Exception {
    relay.mute = true;
    var answer = threads.submit(call);
    while (!tookEffect.getAsBoolean()) {
      Thread.sleep(10);
    }
    relay.cut();
    return answer.get();
  }

  @Test
  void oneMessageSentTwiceIsTwoCallsUnlessItHasItsOwnId() {
    var roll = soloGame(client, "");
    var own = roll.toBuilder().setRequestId("mine").build();
    var sequences =
        Stream.of(roll, roll, own, own)
            .map(each -> client.games().rollDiceAndMove(each).getSequence());
    assertEquals(List.of(2, 3, 4, 4), sequences.toList());
  }

  @Test
  void aFutureStubOnTheSameChannelIsRetriedToo() throws Exception {
    var roll = soloGame(client, "");
    server.kill();
    var answer = GameServiceGrpc.newFutureStub(client.games().getChannel()).rollDiceAndMove(roll);
    server.start();
    assertTrue(answer.get().getSuccess());
  }

  @Test
  void theDefaultTimeoutOutlastsAFailover() throws Exception {
    int outage = 11; // A cluster may take 10 seconds to move a game.
    try (var plain = SnakepitClient.builder(server.url).build()) {
      var roll = soloGame(plain, "");
      server.kill();
      var answer = threads.submit(() -> plain.games().rollDiceAndMove(roll));
      assertThrows(TimeoutException.class, () -> answer.get(outage, SECONDS));
      server.start();
      assertEquals(2, answer.get().getSequence());
    }
  }

  @Test
  void anInterruptEndsACallThatIsBeingRetried() {
    server.kill();
    Thread.currentThread().interrupt();
    fails(Code.CANCELLED, NO_REASON, () -> soloGame(client, ""));
    assertTrue(Thread.interrupted());
  }

  @Test
  void anErrorGivesItsReasonAndFields() {
    var bad =
        CreateGameRequest.newBuilder().setBoardSize(5).putSnakes(3, 9).addPlayerIds(1).build();
    var failure =
        fails(
            Code.INVALID_ARGUMENT,
            ErrorReason.ERROR_REASON_INVALID_FIELD,
            () -> client.games().createGame(bad));
    assertEquals(
        List.of("snakes"),
        Errors.fieldViolations(failure).stream().map(fault -> fault.getField()).toList());
    var raw = GameServiceGrpc.newBlockingStub(client.channel());
    fails(
        Code.NOT_FOUND,
        ErrorReason.ERROR_REASON_GAME_NOT_FOUND,
        () -> raw.getGame(GetGameRequest.newBuilder().setGameId("none").build()));
  }

  @Test
  void aServerThatIsDownIsUnavailableToCallsAndNewWatchers() {
    soloGame(client, ""); // Loads gRPC's classes, which could take up all of a short timeout.
    server.kill();
    try (var hasty = connect(server.url, Duration.ofSeconds(2))) {
      fails(Code.UNAVAILABLE, NO_REASON, () -> soloGame(hasty, ""));
      fails(Code.UNAVAILABLE, NO_REASON, () -> hasty.watch("any", 0).findFirst());
    }
  }

  @Test
  void aSilentServerMeetsTheDefaultDeadline() throws IOException {
    try (var relay = new Relay(server);
        var far = connect(relay.url, Duration.ofMillis(200))) {
      relay.mute = true;
      fails(Code.DEADLINE_EXCEEDED, NO_REASON, () -> soloGame(far, ""));
    }
  }

  @Test
  void aMalformedAddressIsRefused() {
    for (var url :
        List.of(
            "",
            "127.0.0.1:1",
            "ftp://127.0.0.1",
            "http://",
            "http://a:b@127.0.0.1",
            "http://[::1]/x")) {
      var refusal =
          assertThrows(IllegalArgumentException.class, SnakepitClient.builder(url)::build);
      assertTrue(refusal.getMessage().contains("http://HOST:PORT"), url);
    }
  }
}

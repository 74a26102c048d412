package snakepit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import snakepit.v1.BuzzerJudge;
import snakepit.v1.Call;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.CreateSnakeGameRequest;
import snakepit.v1.Direction;
import snakepit.v1.EndSnakeGameRequest;
import snakepit.v1.ErrorReason;
import snakepit.v1.GameEvent;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.HoldDiceResponse;
import snakepit.v1.ListSnakeGamesRequest;
import snakepit.v1.MultiplexRequest;
import snakepit.v1.RollDiceAndMoveRequest;
import snakepit.v1.RollDiceAndMoveResponse;
import snakepit.v1.StartSnakeGameRequest;
import snakepit.v1.SteerSnakeRequest;
import snakepit.v1.TickSnakeGameRequest;
import snakepit.v1.WatchFeedRequest;

/** Calls and watches on one Multiplex stream to the real server. */
final class GatewayTest extends ServerFixture {
  private final Tap tap = new Tap();
  private SnakepitClient tapped;
  private SnakepitClient gateway;

  @BeforeEach
  void open() {
    tapped = tap.on(server.url).build();
    gateway = tapped.gateway();
  }

  @AfterEach
  void close() {
    tapped.close();
  }

  private Stream<Call> sentCalls() {
    return tap.all(MultiplexRequest.class).flatMap(batch -> batch.getCallsList().stream());
  }

  private static RollDiceAndMoveRequest rollOf(String gameId) {
    return RollDiceAndMoveRequest.newBuilder().setGameId(gameId).setPlayerId(1).build();
  }

  private static HoldDiceRequest press(String gameId, int player) {
    return HoldDiceRequest.newBuilder().setGameId(gameId).setPlayerId(player).build();
  }

  @Test
  void callsTakeEffectOnceAndInOrderAcrossCrashes() throws Exception {
    int rolls = 40;
    var games = Stream.generate(() -> gameWithEvents(client, 1)).limit(20).toList();
    var watchers = games.stream().map(id -> gateway.watch(id, 0)).toList();
    var histories = watchers.stream().map(events -> threads.submit(events::toList)).toList();
    var answers = new ArrayList<Future<RollDiceAndMoveResponse>>();
    for (int i = 0; i < rolls * games.size(); i++) {
      answers.add(gateway.gamesAsync().rollDiceAndMove(rollOf(games.get(i % games.size()))));
      if (i % 300 == 299) {
        answers.get(i - 200).get();
        server.kill();
        server.start();
      }
    }
    for (int i = 0; i < answers.size(); i++) {
      assertEquals(2 + i / games.size(), answers.get(i).get().getSequence());
    }
    games.forEach(id -> cancel(gateway, id));
    for (int i = 0; i < answers.size(); i++) {
      List<GameEvent> history = histories.get(i % games.size()).get();
      assertEquals(rolls + 2, history.size());
      assertEquals(answers.get(i).get().getMove(), history.get(1 + i / games.size()).getMoved());
    }
    assertEquals(0, tap.all(RollDiceAndMoveRequest.class).count());
  }

  @Test
  void aCreationWhoseAnswerIsLostMakesOneGame() throws Exception {
    var create = CreateSnakeGameRequest.newBuilder().setStart(true);
    create.getSettingsBuilder().setManualClock(true);
    try (var relay = new Relay(server);
        var far = connect(relay.url, Server.PATIENCE);
        var feed = client.watchFeed(WatchFeedRequest.getDefaultInstance())) {
      var shared = far.gateway();
      String ladders = gameWithEvents(shared, 1);
      relay.mute = true;
      var created = shared.arcadeAsync().createSnakeGame(create.build());
      var entries = feed.filter(it -> it.hasEntry() && !it.getEntry().getGameId().equals(ladders));
      String gameId = entries.findFirst().orElseThrow().getEntry().getGameId();
      relay.cut();
      assertEquals(gameId, created.get().getGameId());
      var all = ListSnakeGamesRequest.getDefaultInstance();
      assertEquals(1, client.arcade().listSnakeGames(all).getGamesCount());

      var tick = TickSnakeGameRequest.newBuilder().setGameId(gameId).build();
      shared.arcadeAsync().tickSnakeGame(tick);
      var end = EndSnakeGameRequest.newBuilder().setGameId(gameId).build();
      assertEquals(1, shared.arcade().endSnakeGame(end).getGame().getTick());
    }
  }

  @Test
  void aCallWhoseAnswerIsLostIsSentAgainUnderItsId() throws Exception {
    String gameId = gameWithEvents(client, 1);
    try (var relay = new Relay(server);
        var far = connect(relay.url, Server.PATIENCE);
        var events = client.watch(gameId, 2)) {
      var games = far.gateway().gamesAsync();
      games.holdDice(press(gameId, 1)).get();
      roll(client, gameId, 1);
      relay.mute = true;
      var answer = games.rollDiceAndMove(rollOf(gameId));
      events.iterator().next();
      relay.cut();
      assertEquals(3, answer.get().getSequence());
    }
  }

  @Test
  void fortyPressesWhoseAnswersAreLostCountOnce() throws Exception {
    var create = CreateGameRequest.newBuilder().addPlayerIds(1).setCellCount(10_000);
    String gameId = client.games().createGame(create.setSeed("test").build()).getGameId();
    try (var relay = new Relay(server);
        var far = connect(relay.url, Server.PATIENCE);
        var watcher = client.watch(gameId, 1)) {
      var games = far.gateway().gamesAsync();
      var events = watcher.iterator();
      var presses = new ArrayList<Future<HoldDiceResponse>>();
      games.holdDice(press("none", 1)).get();
      relay.mute = true;
      for (int i = 0; i < 40; i++) {
        presses.add(games.holdDice(press(gameId, 1)));
        assertTrue(events.next().hasDiceHeld());
        roll(client, gameId, 1);
        assertTrue(events.next().hasMoved());
      }
      assertTrue(presses.stream().noneMatch(Future::isDone));
      relay.cut();
      for (int i = 0; i < 40; i++) {
        assertEquals(2 + 2 * i, presses.get(i).get().getSequence());
      }
      cancel(client, gameId);
      assertTrue(events.next().hasCancelled());
    }
  }

  @Test
  void aTickThatIsSentAgainAfterFortyOthersCountsOnce() throws Exception {
    var create = CreateSnakeGameRequest.newBuilder().setSeed("test");
    create.getSettingsBuilder().setManualClock(true).setWrap(true);
    String gameId = client.arcade().createSnakeGame(create.build()).getGameId();
    client.arcade().startSnakeGame(StartSnakeGameRequest.newBuilder().setGameId(gameId).build());
    var tick = TickSnakeGameRequest.newBuilder().setGameId(gameId).build();
    try (var relay = new Relay(server);
        var far = connect(relay.url, Server.PATIENCE);
        var watcher = client.watchSnake(gameId)) {
      var arcade = far.gateway().arcadeAsync();
      var updates = watcher.iterator();
      updates.next();
      arcade.tickSnakeGame(tick).get();
      updates.next();
      relay.mute = true;
      var late = arcade.tickSnakeGame(tick);
      assertEquals(2, updates.next().getStep().getTick());
      for (int i = 0; i < 40; i++) {
        client.arcade().tickSnakeGame(tick);
      }
      relay.cut();
      assertEquals(42, late.get().getGame().getTick());
    }
  }

  @Test
  void whatWaitsIsSentInFullBatches() throws Exception {
    server.kill();
    var answers = new ArrayList<Future<HoldDiceResponse>>();
    for (int i = 0; i < 2500; i++) {
      answers.add(gateway.gamesAsync().holdDice(press("game " + i, 1)));
    }
    server.start();
    for (var answer : answers) {
      assertFalse(answer.get().getSuccess());
    }
    var sizes = tap.all(MultiplexRequest.class).map(MultiplexRequest::getCallsCount).toList();
    assertEquals(1000, sizes.stream().mapToInt(size -> size).max().orElseThrow());
  }

  @Test
  void resultsAndErrorsAreThoseOfPlainCalls() {
    String snake = manualSnake(client);
    var steer = SteerSnakeRequest.newBuilder().setGameId(snake);
    var tick = TickSnakeGameRequest.newBuilder().setGameId(snake).setRequestId("once").build();
    assertEquals(gateway.arcade().tickSnakeGame(tick), client.arcade().tickSnakeGame(tick));
    var up = steer.clone().setDirection(Direction.DIRECTION_UP).setRequestId("up").build();
    assertEquals(gateway.arcade().steerSnake(up), client.arcade().steerSnake(up));

    List<Consumer<SnakepitClient>> mistakes =
        List.of(
            way -> way.arcade().steerSnake(steer.build()),
            way -> way.arcade().steerSnake(up.toBuilder().setGameId("none").build()),
            way -> way.arcade().steerSnake(up.toBuilder().setRequestId("once").build()),
            way -> way.watch(gameWithEvents(client, 1), 9).toList());
    for (var mistake : mistakes) {
      var plain = assertThrows(StatusRuntimeException.class, () -> mistake.accept(client));
      var carried =
          fails(plain.getStatus().getCode(), Errors.reason(plain), () -> mistake.accept(gateway));
      assertEquals(plain.getMessage(), carried.getMessage());
    }
  }

  @Test
  void aRequestThatIsTooLargeFailsAlone() throws Exception {
    String gameId = gameWithEvents(client, 1);
    var large = gateway.gamesAsync().holdDice(press("x".repeat(4 << 20), 1));
    var small = gateway.gamesAsync().rollDiceAndMove(rollOf(gameId));
    fails(Code.OUT_OF_RANGE, NO_REASON, large);
    assertTrue(small.get().getSuccess());
  }

  @Test
  void aViewSendsItsOwnTokenAndNeverLendsTheKey(@TempDir Path folder) throws Exception {
    String key = "a-key-for-the-java-tests";
    try (var locked = new Server(folder, "--api-key=" + key);
        var trusted = SnakepitClient.builder(locked.url).token(key).build()) {
      var create = CreateGameRequest.newBuilder().addAllPlayerIds(List.of(1, 2));
      var created = trusted.games().createGame(create.setRequireTokens(true).build());
      var shared = trusted.gateway();
      var press = press(created.getGameId(), 1);
      var nobody = shared.withToken("").gamesAsync().holdDice(press);
      fails(Code.UNAUTHENTICATED, ErrorReason.ERROR_REASON_CREDENTIALS_NEEDED, nobody);
      var rival = shared.withToken(created.getPlayerTokensOrThrow(2)).gamesAsync().holdDice(press);
      fails(Code.PERMISSION_DENIED, ErrorReason.ERROR_REASON_NOT_ALLOWED, rival);
      var player = shared.withToken(created.getPlayerTokensOrThrow(1));
      assertTrue(player.games().holdDice(press).getSuccess());
      assertTrue(shared.games().rollDiceAndMove(rollOf(created.getGameId())).getSuccess());
    }
  }

  @Test
  void aPlayerWhoNeverStopsCallingShutsNobodyOutOfAWindow() throws Exception {
    var create = CreateGameRequest.newBuilder().addAllPlayerIds(List.of(1, 2));
    var buzzer = create.getRulesBuilder().getBuzzerBuilder();
    buzzer.setJudge(BuzzerJudge.BUZZER_JUDGE_LOTTERY).getWindowBuilder().setSeconds(2);
    String gameId = client.games().createGame(create.build()).getGameId();
    var games = gateway.gamesAsync();
    games.holdDice(press(gameId, 1));
    games.rollDiceAndMove(rollOf(gameId));
    for (int i = 0; i < 20; i++) {
      games.holdDice(press(gameId, 1));
    }
    games.holdDice(press(gameId, 2)).get();
    try (var events = client.watch(gameId, 1)) {
      assertEquals(2, events.iterator().next().getDiceHeld().getContendersCount());
    }
  }

  @Test
  void aCallThatIsCancelledOrLateWhileItWaitsIsNeverSent() throws Exception {
    String gameId = gameWithEvents(gateway, 1);
    server.kill();
    var games = gateway.gamesAsync();
    var cancelled = games.rollDiceAndMove(rollOf(gameId));
    var late = games.withDeadlineAfter(1000, MILLISECONDS).rollDiceAndMove(rollOf(gameId));
    var patient = games.rollDiceAndMove(rollOf(gameId));
    fails(Code.UNAVAILABLE, NO_REASON, late);
    cancelled.cancel(true);
    server.start();
    assertEquals(2, patient.get().getSequence());
  }

  @Test
  void aSilentServerMeetsTheDefaultDeadline() throws Exception {
    try (var relay = new Relay(server);
        var far = connect(relay.url, Duration.ofMillis(200))) {
      relay.mute = true;
      fails(Code.DEADLINE_EXCEEDED, NO_REASON, far.gateway().gamesAsync().holdDice(press("g", 1)));
    }
  }

  @Test
  void aWatcherThatNobodyReadsIsUnwatchedAndLosesNothing() throws Exception {
    String gameId = gameWithEvents(client, 1);
    var idle = new Recorder(gateway.follow(gameId, 0));
    int events = 1;
    for (; sentCalls().noneMatch(Call::hasUnwatch); events += 100) {
      assertTrue(events < 5000, "the watcher is still being fed");
      roll(gateway, gameId, 100);
    }
    assertEquals(1, sentCalls().filter(Call::hasWatchGame).count());
    cancel(client, gameId);
    assertEquals(upTo(events + 1), idle.take(events + 1));
    idle.end.get();
  }

  @Test
  void closingAGatewayFailsItsCallsAndLeavesTheClientOpen() throws Exception {
    String gameId = gameWithEvents(client, 1);
    server.kill();
    var first = gateway.gamesAsync().rollDiceAndMove(rollOf(gameId));
    var behind = gateway.gamesAsync().rollDiceAndMove(rollOf(gameId));
    gateway.close();
    var later = gateway.gamesAsync().rollDiceAndMove(rollOf(gameId));
    for (var answer : List.of(first, behind, later)) {
      assertTrue(fails(Code.UNAVAILABLE, NO_REASON, answer).getMessage().contains("closed"));
    }
    server.start();
    assertEquals(2, tapped.games().rollDiceAndMove(rollOf(gameId)).getSequence());
  }
}

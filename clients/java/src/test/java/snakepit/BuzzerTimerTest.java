package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import snakepit.v1.BuzzerJudge;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.SetCellCapacityRequest;

/** Reactions, timed from the real server's events on a clock that the test moves. */
final class BuzzerTimerTest extends ServerFixture {
  private final AtomicLong now = new AtomicLong();
  private final BuzzerTimer timer = new BuzzerTimer(now::get);

  private String game(int restSeconds) {
    var create = CreateGameRequest.newBuilder().addAllPlayerIds(List.of(1, 2));
    var buzzer = create.getRulesBuilder().getBuzzerBuilder();
    buzzer.setJudge(BuzzerJudge.BUZZER_JUDGE_FASTEST_REACTION).getWindowBuilder().setSeconds(2);
    buzzer.getRestBuilder().setSeconds(restSeconds);
    return client.games().createGame(create.build()).getGameId();
  }

  private void pass(long millis) {
    now.addAndGet(Duration.ofMillis(millis).toNanos());
  }

  @Test
  void aReactionCountsFromARestAfterTheRoundsFirstEvent() {
    String gameId = game(60);
    var press = HoldDiceRequest.getDefaultInstance();
    try (var stream = client.watch(gameId, 0)) {
      var events = stream.iterator();
      assertEquals(Optional.empty(), timer.untilOpen());
      assertTrue(timer.observe(events.next()));
      pass(59_000);
      var change = SetCellCapacityRequest.newBuilder().setGameId(gameId).setCell(2).setCapacity(5);
      client.games().setCellCapacity(change.build());
      assertFalse(timer.observe(events.next()));
      assertEquals(Optional.of(Duration.ofSeconds(1)), timer.untilOpen());
      assertFalse(timer.press(press).hasReaction());

      pass(2_250);
      assertEquals(Optional.of(Duration.ZERO), timer.untilOpen());
      assertEquals(1, timer.press(press).getReaction().getSeconds());
      assertEquals(250_000_000, timer.press(press).getReaction().getNanos());

      cancel(client, gameId);
      assertFalse(timer.observe(events.next()));
      assertFalse(timer.press(press).hasReaction());
    }
  }

  @Test
  void theQuickerReactionBeatsTheEarlierArrival() throws Exception {
    String gameId = game(0);
    var press = HoldDiceRequest.newBuilder().setGameId(gameId);
    try (var events = client.watch(gameId, 0)) {
      timer.observe(events.iterator().next());
    }
    var quick = timer.press(press.setPlayerId(2).build());
    pass(500);
    var games = client.gateway().gamesAsync();
    games.holdDice(timer.press(press.setPlayerId(1).build()));
    assertEquals(2, games.holdDice(quick).get().getHolderId());
  }
}

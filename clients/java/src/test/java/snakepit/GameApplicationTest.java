package snakepit;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import snakepit.v1.GetGameRequest;

/** The three-call interface. */
final class GameApplicationTest extends ServerFixture {
  private static final List<Integer> PLAYERS = List.of(7, 0);

  @Test
  void aGamePlaysToItsEndAndEveryRefusalIsFalse() {
    playThrough(new GrpcGameApplication(client));
  }

  @Test
  void aGuestPlaysWithTokensThatItNeverSees(@TempDir Path folder) throws IOException {
    try (var open = new Server(folder, "--guests");
        var guest = connect(open.url, Server.PATIENCE)) {
      var get = GetGameRequest.newBuilder().setGameId(playThrough(new GrpcGameApplication(guest)));
      assertTrue(guest.games().getGame(get.build()).getGame().getRequireTokens());
    }
  }

  private static String playThrough(GameApplication app) {
    String game = app.createGame(3, Map.of(8, 2), Map.of(3, 7), PLAYERS);
    assertFalse(app.holdDice("no such game", 7));
    assertFalse(app.holdDice(game, 99));
    assertFalse(app.rollDiceAndMove(game, 99));
    assertFalse(app.rollDiceAndMove(game, 7));
    assertTrue(app.holdDice(game, 0));
    assertFalse(app.holdDice(game, 7));
    assertFalse(app.rollDiceAndMove(game, 7));
    do {
      assertTrue(app.rollDiceAndMove(game, 0));
    } while (app.holdDice(game, 0));
    assertFalse(app.holdDice(game, 7));
    return game;
  }

  @Test
  void aBadBoardIsAnIllegalArgumentThatNamesTheCause() {
    Map<Integer, Integer> none = Map.of();
    refused("boardSize", 0, none, none, PLAYERS);
    refused("boardSize", -1, none, none, PLAYERS);
    refused("board_size", 101, none, none, PLAYERS);
    refused("snakes", 5, Map.of(3, 9), none, PLAYERS);
    refused("ladders", 5, none, Map.of(3, 26), PLAYERS);
    refused("last cell", 3, Map.of(2, 1, 3, 1, 4, 1, 5, 1, 6, 1, 7, 1), none, PLAYERS);
    refused("player", 5, none, none, List.of(1, 1));
    refused("null", 5, null, none, PLAYERS);
    refused("null", 5, none, none, Arrays.asList(1, null));
  }

  private void refused(
      String cause,
      int size,
      Map<Integer, Integer> snakes,
      Map<Integer, Integer> ladders,
      List<Integer> ids) {
    var app = new GrpcGameApplication(client);
    var refusal =
        assertThrows(
            IllegalArgumentException.class, () -> app.createGame(size, snakes, ladders, ids));
    assertTrue(refusal.getMessage().contains(cause), refusal::getMessage);
  }

  @Test
  void anUnreachableServerIsAnExceptionAndNeverFalse() {
    String game = soloGame(client, "").getGameId();
    server.kill();
    try (var hasty = connect(server.url, Duration.ofSeconds(1))) {
      var app = new GrpcGameApplication(hasty);
      assertThrows(StatusRuntimeException.class, () -> app.holdDice(game, 1));
      assertThrows(StatusRuntimeException.class, () -> app.rollDiceAndMove(game, 1));
      assertThrows(
          StatusRuntimeException.class, () -> app.createGame(3, Map.of(), Map.of(), PLAYERS));
    }
  }
}

package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.Status.Code;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import snakepit.v1.BanUserRequest;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.CreateSnakeGameRequest;
import snakepit.v1.CreateUserTokenRequest;
import snakepit.v1.ErrorReason;
import snakepit.v1.FeedChange;
import snakepit.v1.ForgetUserRequest;
import snakepit.v1.GetLeaderboardRequest;
import snakepit.v1.GetSeatRequest;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.LeaderboardKind;
import snakepit.v1.ListLeaderboardsRequest;
import snakepit.v1.NewPlayer;
import snakepit.v1.QuickMatchRequest;
import snakepit.v1.Refusal;
import snakepit.v1.UnbanUserRequest;
import snakepit.v1.WatchFeedRequest;

/** The services that span games, and the answers that a fair buzzer adds. */
final class ServicesTest extends ServerFixture {
  @Test
  void aUserIsSeatedOnceAndFindsTheSeatAgain() {
    var signIn = CreateUserTokenRequest.newBuilder().setUserId("ada").build();
    var ada = client.withToken(client.users().createUserToken(signIn).getUserToken());
    var weekly =
        GetLeaderboardRequest.newBuilder()
            .setKind(LeaderboardKind.LEADERBOARD_KIND_LADDERS_WINS)
            .setName("weekly");
    assertEquals(0, ada.leaderboards().getLeaderboard(weekly.build()).getEntriesCount());

    var match = QuickMatchRequest.newBuilder().addPlayers(NewPlayer.getDefaultInstance()).build();
    var found = ada.matches().quickMatch(match);
    var failure =
        fails(
            Code.ALREADY_EXISTS,
            ErrorReason.ERROR_REASON_ALREADY_SEATED,
            () -> ada.matches().quickMatch(match));
    var seat = GetSeatRequest.newBuilder().setGameId(Errors.metadata(failure).get("game_id"));
    assertEquals(
        found.getSeats(0).getPlayerToken(), ada.users().getSeat(seat.build()).getPlayerToken());
  }

  @Test
  void aUserIsBannedLetBackAndForgotten() {
    var signIn = CreateUserTokenRequest.newBuilder().setUserId("ada").setName("Ada").build();
    var ada = client.gateway().withToken(client.users().createUserToken(signIn).getUserToken());
    var create = CreateSnakeGameRequest.getDefaultInstance();

    client.users().banUser(BanUserRequest.newBuilder().setUserId("ada").build());
    var failure =
        fails(
            Code.PERMISSION_DENIED,
            ErrorReason.ERROR_REASON_USER_BANNED,
            () -> ada.arcade().createSnakeGame(create));
    assertEquals("ada", Errors.metadata(failure).get("user_id"));

    client.users().unbanUser(UnbanUserRequest.newBuilder().setUserId("ada").build());
    assertEquals("Ada", ada.arcade().createSnakeGame(create).getGame().getPlayerName());

    client.users().forgetUser(ForgetUserRequest.newBuilder().setUserId("ada").build());
    fails(
        Code.UNAUTHENTICATED,
        ErrorReason.ERROR_REASON_CREDENTIALS_NEEDED,
        () -> ada.leaderboards().listLeaderboards(ListLeaderboardsRequest.getDefaultInstance()));
  }

  @Test
  void theFeedResumesAfterACrashWithEachEntryOnce() throws Exception {
    soloGame(client, "");
    var request =
        WatchFeedRequest.newBuilder().setFromNow(true).addChanges(FeedChange.FEED_CHANGE_CREATED);
    try (var feed = client.watchFeed(request.build())) {
      var responses = feed.iterator();
      assertFalse(responses.next().hasEntry());
      for (int crash = 0; crash < 3; crash++) {
        server.kill();
        server.start();
        String gameId = soloGame(client, "").getGameId();
        var response = responses.next();
        while (!response.hasEntry()) {
          response = responses.next();
        }
        assertEquals(gameId, response.getEntry().getGameId());
      }
    }
  }

  @Test
  void aCursorThatARestoreHasUndoneEndsTheFeed(@TempDir Path backup) throws Exception {
    server.kill();
    Path copy = Files.createDirectory(backup.resolve("data"));
    try (var files = Files.list(server.data)) {
      for (Path file : files.toList()) {
        Files.copy(file, copy.resolve(file.getFileName()));
      }
    }
    server.start();
    soloGame(client, "");
    var request = WatchFeedRequest.newBuilder();
    try (var feed = client.watchFeed(WatchFeedRequest.newBuilder().setFromNow(true).build())) {
      request.setAfterCursor(feed.findFirst().orElseThrow().getCursor());
    }
    try (var restored = new Server(backup);
        var other = connect(restored.url, Server.PATIENCE);
        var feed = other.watchFeed(request.build())) {
      fails(Code.OUT_OF_RANGE, ErrorReason.ERROR_REASON_CURSOR_EXPIRED, feed::findFirst);
    }
  }

  @Test
  void aPressThatIsTooEarlyIsAnAnswerWithAWait() {
    var create = CreateGameRequest.newBuilder().addPlayerIds(1).addPlayerIds(2);
    create.getRulesBuilder().getBuzzerBuilder().getRestBuilder().setSeconds(60);
    String gameId = client.games().createGame(create.build()).getGameId();
    var held =
        client
            .games()
            .holdDice(HoldDiceRequest.newBuilder().setGameId(gameId).setPlayerId(1).build());
    assertEquals(Refusal.REFUSAL_TOO_EARLY, held.getRefusal());
    assertTrue(held.getWait().getSeconds() > 0);
    assertFalse(new GrpcGameApplication(client).holdDice(gameId, 1));
  }
}

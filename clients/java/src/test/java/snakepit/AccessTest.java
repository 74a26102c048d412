package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static snakepit.ServerFixture.NO_REASON;
import static snakepit.ServerFixture.connect;
import static snakepit.ServerFixture.fails;
import static snakepit.ServerFixture.soloGame;

import io.grpc.Status.Code;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import snakepit.v1.CancelGameRequest;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.ErrorReason;
import snakepit.v1.HoldDiceRequest;

/** Keys, tokens and TLS. */
final class AccessTest {
  private static final String KEY = "a-key-for-the-java-tests";

  @TempDir Path folder;

  @Test
  void aKeyAndTokensWorkOverTls() throws Exception {
    try (var server = Server.withTls(folder, KEY);
        var client =
            SnakepitClient.builder(server.url)
                .token(KEY)
                .timeout(Server.PATIENCE)
                .rootCertificates(folder.resolve("cert.pem"))
                .build()) {
      for (String wrong : List.of("", "wrong")) {
        fails(
            Code.UNAUTHENTICATED,
            ErrorReason.ERROR_REASON_CREDENTIALS_NEEDED,
            () -> soloGame(client.withToken(wrong), ""));
      }
      // Only the key may watch a game without tokens.
      try (var events = client.watch(soloGame(client, "").getGameId(), 0)) {
        assertEquals(1, events.findFirst().orElseThrow().getSequence());
      }

      var create = CreateGameRequest.newBuilder().addAllPlayerIds(List.of(1, 2));
      var created = client.games().createGame(create.setRequireTokens(true).build());
      var hold = HoldDiceRequest.newBuilder().setGameId(created.getGameId()).setPlayerId(1).build();
      var rival = client.withToken(created.getPlayerTokensOrThrow(2)).games();
      fails(
          Code.PERMISSION_DENIED, ErrorReason.ERROR_REASON_NOT_ALLOWED, () -> rival.holdDice(hold));
      assertTrue(
          client.withToken(created.getPlayerTokensOrThrow(1)).games().holdDice(hold).getSuccess());
      var cancel = CancelGameRequest.newBuilder().setGameId(created.getGameId()).build();
      assertTrue(
          client
              .withToken(created.getHostToken())
              .games()
              .cancelGame(cancel)
              .getEvent()
              .hasOutcome());
    }
  }

  @Test
  void anUntrustedCertificateIsRefused() throws Exception {
    try (var server = Server.withTls(folder, KEY);
        var client = connect(server.url, Duration.ofSeconds(10))) {
      var failure = fails(Code.UNAVAILABLE, NO_REASON, () -> soloGame(client, ""));
      assertInstanceOf(SSLHandshakeException.class, failure.getCause());
    }
  }

  @Test
  void certificatesAreNeverIgnoredForAPlainAddress() {
    var builder = SnakepitClient.builder("http://127.0.0.1:1").rootCertificates(folder);
    assertTrue(
        assertThrows(IllegalArgumentException.class, builder::build)
            .getMessage()
            .contains("https://"));
  }

  @Test
  void aTokenWithALineBreakIsRefusedAndNotShown() {
    var builder = SnakepitClient.builder("http://127.0.0.1:1");
    var refusal = assertThrows(IllegalArgumentException.class, () -> builder.token("secret\n"));
    assertFalse(refusal.getMessage().contains("secret"));
  }
}

package snakepit;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.CreateGameResponse;
import snakepit.v1.ErrorReason;
import snakepit.v1.GameServiceGrpc.GameServiceBlockingStub;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.RollDiceAndMoveRequest;

/**
 * {@link GameApplication} on a Snakepit server. Threads may share it.
 *
 * <p>A guest's games always require tokens, and the interface has no place for them. So this object
 * keeps the tokens of the games that it creates, for as long as it lives.
 */
public final class GrpcGameApplication implements GameApplication {
  private record Tokens(Map<Integer, String> players, String host) {}

  private final SnakepitClient client;
  private final Map<String, Tokens> tokensByGame = new ConcurrentHashMap<>();

  /** Plays through this client, which stays the caller's to close. */
  public GrpcGameApplication(SnakepitClient client) {
    this.client = Objects.requireNonNull(client, "client");
  }

  @Override
  public String createGame(
      int boardSize,
      Map<Integer, Integer> snakes,
      Map<Integer, Integer> ladders,
      List<Integer> playerIds) {
    // The server would read 0 as unset, and lay out the classic board.
    if (boardSize < 1) {
      throw new IllegalArgumentException("boardSize must be at least 1, not " + boardSize);
    }
    if (hasNull(snakes)
        || hasNull(ladders)
        || playerIds == null
        || playerIds.stream().anyMatch(Objects::isNull)) {
      throw new IllegalArgumentException("snakes, ladders and playerIds cannot be or hold null");
    }
    var request =
        CreateGameRequest.newBuilder()
            .setBoardSize(boardSize)
            .putAllSnakes(snakes)
            .putAllLadders(ladders)
            .addAllPlayerIds(playerIds);
    CreateGameResponse created;
    try {
      created = client.games().createGame(request.build());
    } catch (StatusRuntimeException failure) {
      Status status = failure.getStatus();
      // OUT_OF_RANGE is the answer to a request too large to read.
      throw switch (status.getCode()) {
        case INVALID_ARGUMENT, OUT_OF_RANGE ->
            new IllegalArgumentException(status.getDescription(), failure);
        default -> failure;
      };
    }
    if (created.getGame().getRequireTokens()) {
      var tokens = new Tokens(Map.copyOf(created.getPlayerTokensMap()), created.getHostToken());
      tokensByGame.put(created.getGameId(), tokens);
    }
    return created.getGameId();
  }

  @Override
  public Boolean holdDice(String gameId, int playerId) {
    var request = HoldDiceRequest.newBuilder().setGameId(gameId).setPlayerId(playerId).build();
    return act(gameId, playerId, games -> games.holdDice(request).getSuccess());
  }

  @Override
  public Boolean rollDiceAndMove(String gameId, int playerId) {
    var request =
        RollDiceAndMoveRequest.newBuilder().setGameId(gameId).setPlayerId(playerId).build();
    return act(gameId, playerId, games -> games.rollDiceAndMove(request).getSuccess());
  }

  private boolean act(String gameId, int playerId, Predicate<GameServiceBlockingStub> call) {
    Tokens tokens = tokensByGame.get(gameId);
    if (tokens == null) {
      return call.test(client.games());
    }
    String token = tokens.players().get(playerId);
    if (token != null) {
      return call.test(client.withToken(token).games());
    }
    // A player with no seat has no token. The server is still asked, with the host's token, so
    // that an outage throws and does not look like a refusal.
    try {
      return call.test(client.withToken(tokens.host()).games());
    } catch (StatusRuntimeException failure) {
      if (Errors.reason(failure) == ErrorReason.ERROR_REASON_NOT_ALLOWED) {
        return false;
      }
      throw failure;
    }
  }

  private static boolean hasNull(Map<Integer, Integer> jumps) {
    return jumps == null
        || Stream.concat(jumps.keySet().stream(), jumps.values().stream())
            .anyMatch(Objects::isNull);
  }
}

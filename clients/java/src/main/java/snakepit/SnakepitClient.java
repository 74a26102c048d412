package snakepit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import snakepit.v1.ArcadeServiceGrpc;
import snakepit.v1.FeedServiceGrpc;
import snakepit.v1.GameEvent;
import snakepit.v1.GameServiceGrpc;
import snakepit.v1.GameStatus;
import snakepit.v1.GetGameRequest;
import snakepit.v1.GetSnakeGameRequest;
import snakepit.v1.LeaderboardServiceGrpc;
import snakepit.v1.ListGamesRequest;
import snakepit.v1.MatchServiceGrpc;
import snakepit.v1.UserServiceGrpc;
import snakepit.v1.WatchFeedRequest;
import snakepit.v1.WatchFeedResponse;
import snakepit.v1.WatchGameRequest;
import snakepit.v1.WatchGameResponse;
import snakepit.v1.WatchSnakeGameRequest;
import snakepit.v1.WatchSnakeGameResponse;

/**
 * A connection to a Snakepit server. Threads may share it. A failed call throws {@link
 * io.grpc.StatusRuntimeException}, whose details {@link Errors} reads.
 */
public final class SnakepitClient implements AutoCloseable {
  private final ManagedChannel connection;
  private final Duration timeout;
  private final Channel safe;

  private SnakepitClient(ManagedChannel connection, Duration timeout, String token) {
    this.connection = connection;
    this.timeout = timeout;
    this.safe = new SafeChannel(connection, timeout, token);
  }

  /**
   * Starts on a client.
   *
   * @param address as the server prints it, such as {@code http://127.0.0.1:50051}; https means TLS
   */
  public static Builder builder(String address) {
    return new Builder(address);
  }

  /** A client that sends this key or token. It shares, and closes, the same connection. */
  public SnakepitClient withToken(String token) {
    return new SnakepitClient(connection, timeout, SafeChannel.checkToken(token));
  }

  /** The generated stub, with deadlines, request ids, retries and credentials added. */
  public GameServiceGrpc.GameServiceBlockingStub games() {
    return GameServiceGrpc.newBlockingStub(safe);
  }

  /** As {@link #games}, for Snake. */
  public ArcadeServiceGrpc.ArcadeServiceBlockingStub arcade() {
    return ArcadeServiceGrpc.newBlockingStub(safe);
  }

  /** As {@link #games}, for users and their seats. */
  public UserServiceGrpc.UserServiceBlockingStub users() {
    return UserServiceGrpc.newBlockingStub(safe);
  }

  /** As {@link #games}, for quick matches and rematches. */
  public MatchServiceGrpc.MatchServiceBlockingStub matches() {
    return MatchServiceGrpc.newBlockingStub(safe);
  }

  /** As {@link #games}, for leaderboards. */
  public LeaderboardServiceGrpc.LeaderboardServiceBlockingStub leaderboards() {
    return LeaderboardServiceGrpc.newBlockingStub(safe);
  }

  /** As {@link #games}, for the feed. {@link #watchFeed} also resumes. */
  public FeedServiceGrpc.FeedServiceBlockingStub feed() {
    return FeedServiceGrpc.newBlockingStub(safe);
  }

  /** The bare connection, for raw stubs: no deadline, request id, retry or token. */
  public Channel channel() {
    return connection;
  }

  /**
   * Each event after {@code afterSequence} once, in order, until the game is over. With 0 it starts
   * at the game's creation.
   *
   * <p>This throws if the server cannot be reached. From then on the stream waits out any outage.
   * Close it when done; any thread may, and its reader then finds it at an end.
   */
  public Stream<GameEvent> watch(String gameId, int afterSequence) {
    games().getGame(GetGameRequest.newBuilder().setGameId(gameId).build());
    var last = new AtomicInteger(afterSequence);
    var request = WatchGameRequest.newBuilder().setGameId(gameId);
    return Watcher.stream(
        connection,
        () -> games().watchGame(request.setAfterSequence(last.get()).build()),
        (WatchGameResponse update) -> {
          if (!update.hasEvent()) {
            return null;
          }
          last.set(update.getEvent().getSequence());
          return update.getEvent();
        });
  }

  /**
   * A game of Snake's snapshots and steps, until it is over. It waits out outages as {@link #watch}
   * does, and resumes with a fresh snapshot.
   */
  public Stream<WatchSnakeGameResponse> watchSnake(String gameId) {
    arcade().getSnakeGame(GetSnakeGameRequest.newBuilder().setGameId(gameId).build());
    var request = WatchSnakeGameRequest.newBuilder().setGameId(gameId).build();
    return Watcher.stream(
        connection,
        () -> arcade().watchSnakeGame(request),
        update ->
            update.getUpdateCase() == WatchSnakeGameResponse.UpdateCase.UPDATE_NOT_SET
                ? null
                : update);
  }

  /**
   * The feed's responses, each entry once and in order. A response with no entry only moves the
   * cursor. It waits out outages as {@link #watch} does, and resumes after the last response.
   * CURSOR_EXPIRED ends it, since entries may have been missed.
   */
  public Stream<WatchFeedResponse> watchFeed(WatchFeedRequest request) {
    games().listGames(ListGamesRequest.newBuilder().setPageSize(1).build());
    var next = request.toBuilder();
    return Watcher.stream(
        connection,
        () -> feed().watchFeed(next.build()),
        (WatchFeedResponse response) -> {
          next.setAfterCursor(response.getCursor()).setFromNow(false);
          return response;
        });
  }

  /** Fetches a finished game's history and checks it with {@link Dice#verify}. */
  public Dice.Proof verifyGame(String gameId) throws Dice.UnprovenException {
    var game = games().getGame(GetGameRequest.newBuilder().setGameId(gameId).build()).getGame();
    if (game.getStatus() != GameStatus.GAME_STATUS_OVER) {
      throw new Dice.UnprovenException("the game is not over, so its seed is still secret");
    }
    try (var events = watch(gameId, 0)) {
      return Dice.verify(events.toList());
    }
  }

  /** Closes the connection. Calls and watchers that are under way fail. */
  @Override
  public void close() {
    connection.shutdownNow();
  }

  /** A client's settings. Each is optional. */
  public static final class Builder {
    private static final String ADDRESS_FORM =
        "the server's address must be http://HOST:PORT or https://HOST:PORT";

    private final String address;
    private String token = "";
    private Duration timeout = Duration.ofSeconds(30);
    private Path certificates;

    private Builder(String address) {
      this.address = Objects.requireNonNull(address, "address");
    }

    /** An API key, or a user's, player's or host's token. */
    public Builder token(String token) {
      this.token = SafeChannel.checkToken(token);
      return this;
    }

    /** Bounds a call that has no deadline, retries included. Unset, 30 seconds. */
    public Builder timeout(Duration timeout) {
      if (NANOSECONDS.convert(timeout) <= 0) {
        throw new IllegalArgumentException("the timeout must be positive");
      }
      this.timeout = timeout;
      return this;
    }

    /** A PEM file of certificates to trust in place of the JVM's. */
    public Builder rootCertificates(Path certificates) {
      this.certificates = Objects.requireNonNull(certificates, "certificates");
      return this;
    }

    /** Makes the client, which connects on first use. */
    public SnakepitClient build() {
      URI uri = parseAddress();
      boolean tls = uri.getScheme().equalsIgnoreCase("https");
      int port = uri.getPort() >= 0 ? uri.getPort() : tls ? 443 : 80;
      String host = uri.getHost().replaceAll("[\\[\\]]", "");
      ManagedChannel connection =
          Grpc.newChannelBuilderForAddress(host, port, credentials(tls))
              // Pings tell a quiet game from a server that vanished.
              .keepAliveTime(20, SECONDS)
              .keepAliveTimeout(10, SECONDS)
              .build();
      return new SnakepitClient(connection, timeout, token);
    }

    private URI parseAddress() {
      URI uri;
      try {
        uri = new URI(address);
      } catch (URISyntaxException malformed) {
        // Its message quotes the address, which could hold a password.
        throw new IllegalArgumentException(ADDRESS_FORM);
      }
      if (uri.getHost() == null || !address.matches("(?i)https?://[^/@?#]+/*")) {
        throw new IllegalArgumentException(ADDRESS_FORM);
      }
      return uri;
    }

    private ChannelCredentials credentials(boolean tls) {
      if (certificates == null) {
        return tls ? TlsChannelCredentials.create() : InsecureChannelCredentials.create();
      }
      if (!tls) {
        throw new IllegalArgumentException("certificates need an https:// address");
      }
      try {
        return TlsChannelCredentials.newBuilder().trustManager(certificates.toFile()).build();
      } catch (IOException unreadable) {
        throw new UncheckedIOException(unreadable);
      }
    }
  }
}

package snakepit;

import io.grpc.StatusRuntimeException;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import snakepit.v1.ErrorReason;

/**
 * Decides which calls may be sent again and after which failures, and paces one call's attempts.
 */
final class Retry {
  /**
   * Calls with no request_id that are safe to repeat: they store nothing, or they ask for a state
   * that a second asking leaves as it is. Any other call without one is sent once.
   */
  static final Set<String> REPEATABLE =
      Set.of(
          "snakepit.v1.GameService/AnalyzeBoard",
          "snakepit.v1.GameService/DeleteGame",
          "snakepit.v1.GameService/GetGame",
          "snakepit.v1.GameService/ListGames",
          "snakepit.v1.ArcadeService/EndSnakeGame",
          "snakepit.v1.ArcadeService/GetSnakeGame",
          "snakepit.v1.ArcadeService/GetSnakeReplay",
          "snakepit.v1.ArcadeService/ListSnakeGames",
          "snakepit.v1.UserService/CreateUserToken",
          "snakepit.v1.UserService/GetSeat",
          "snakepit.v1.LeaderboardService/DeleteEntries",
          "snakepit.v1.LeaderboardService/GetLeaderboard");

  private static final long FIRST_MILLIS = 50;
  private static final long LONGEST_MILLIS = 1000;

  private long millis = FIRST_MILLIS;

  /** gRPC reports a connection that breaks mid-call as any of these, by when and how it broke. */
  static boolean isBroken(StatusRuntimeException failure) {
    return switch (failure.getStatus().getCode()) {
      case UNAVAILABLE, UNKNOWN, CANCELLED -> true;
      case INTERNAL -> Errors.reason(failure) != ErrorReason.ERROR_REASON_SERVER_FAULT;
      default -> false;
    };
  }

  /** The next of the growing, jittered pauses. */
  long nextPauseMillis() {
    long pause = ThreadLocalRandom.current().nextLong(millis / 2, millis);
    millis = Math.min(2 * millis, LONGEST_MILLIS);
    return pause;
  }

  void reset() {
    millis = FIRST_MILLIS;
  }
}

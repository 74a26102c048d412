package snakepit;

import java.util.List;
import java.util.Map;

/**
 * The buzzer game in three calls. {@link GrpcGameApplication} plays it on a server.
 *
 * <p>A refusal is {@code false}. A server that cannot be reached is an exception, never {@code
 * false}.
 */
public interface GameApplication {
  /**
   * Creates a game on a board of {@code boardSize} x {@code boardSize} cells, and returns its id.
   *
   * @throws IllegalArgumentException for a bad board or list of players, or a size under 1
   */
  String createGame(
      int boardSize,
      Map<Integer, Integer> snakes,
      Map<Integer, Integer> ladders,
      List<Integer> playerIds);

  /** Presses the buzzer. True if this player got the dice. */
  Boolean holdDice(String gameId, int playerId);

  /**
   * Rolls, moves and releases the dice. True if this player held them, even if the piece stayed.
   */
  Boolean rollDiceAndMove(String gameId, int playerId);
}

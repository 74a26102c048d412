package snakepit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import snakepit.v1.EndReason;
import snakepit.v1.GameEvent;
import snakepit.v1.Move;
import snakepit.v1.MoveResult;
import snakepit.v1.Outcome;
import snakepit.v1.Randomness;

/** Checks a finished game's dice against the commitment made at its creation. */
public final class Dice {
  private Dice() {}

  /**
   * What a history that passed has shown.
   *
   * @param rolls how many rolls were checked
   * @param commitment binds the server only if it is the one that you saw before the game ended
   * @param chosenByCreator the creator supplied the seed, and so could know every roll
   */
  public record Proof(int rolls, String commitment, boolean chosenByCreator) {}

  /** A history does not prove its dice: it is unfinished, incomplete or altered. */
  public static final class UnprovenException extends Exception {
    private static final long serialVersionUID = 1;

    UnprovenException(String message) {
      super(message);
    }
  }

  /**
   * Checks a game's events, from the first to the last: every die, and every draw for the dice or
   * the first turn.
   */
  public static Proof verify(List<GameEvent> history) throws UnprovenException {
    checkWhole(history);
    checkWin(history);
    Randomness randomness = history.get(0).getCreated().getRandomness();
    Outcome outcome = history.get(history.size() - 1).getOutcome();
    byte[] seed = outcome.getSeed().getBytes(UTF_8);
    try {
      String hash = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(seed));
      if (seed.length == 0 || !hash.equals(randomness.getCommitment())) {
        throw new UnprovenException("the seed does not match the commitment");
      }
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(seed, mac.getAlgorithm()));
      var replay = new DiceReplay(history.get(0).getCreated(), mac);
      for (GameEvent event : history) {
        replay.follow(event);
      }
      replay.checkPlaces(outcome);
      return new Proof(replay.rolls(), hash, randomness.getChosenByCreator());
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException("every JVM has SHA-256 and HmacSHA256", impossible);
    }
  }

  private static void checkWhole(List<GameEvent> history) throws UnprovenException {
    if (history.isEmpty() || !history.get(0).hasCreated()) {
      throw new UnprovenException("the history does not start with the game's creation");
    }
    int expected = 0;
    for (GameEvent event : history) {
      if (event.getSequence() != ++expected) {
        throw new UnprovenException(
            "event " + event.getSequence() + " stands where event " + expected + " belongs");
      }
      if (event.hasOutcome() && expected < history.size()) {
        throw new UnprovenException(
            "the history goes on after the game's end at event " + expected);
      }
    }
    GameEvent last = history.get(history.size() - 1);
    if (!last.hasOutcome()) {
      throw new UnprovenException("the history stops before the game's end");
    }
  }

  private static void checkWin(List<GameEvent> history) throws UnprovenException {
    GameEvent last = history.get(history.size() - 1);
    boolean isFinished = last.getOutcome().getReason() == EndReason.END_REASON_FINISHED;
    for (GameEvent event : isFinished ? history.subList(0, history.size() - 1) : history) {
      if (event.getMoved().getResult() == MoveResult.MOVE_RESULT_WON) {
        throw new UnprovenException(
            "event " + event.getSequence() + " is a winning roll that does not finish the game");
      }
    }
    if (!isFinished) {
      return;
    }
    Move roll = last.getMoved();
    if (roll.getResult() != MoveResult.MOVE_RESULT_WON) {
      throw new UnprovenException("the history lacks the winning roll");
    }
    if (!last.getOutcome().hasWinnerId() || last.getOutcome().getWinnerId() != roll.getPlayerId()) {
      throw new UnprovenException("the winner is not the player who made the winning roll");
    }
    if (roll.getToCell() != history.get(0).getCreated().getBoard().getCellCount()) {
      throw new UnprovenException("the winning roll does not end on the last cell");
    }
  }
}

package snakepit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import snakepit.v1.EndReason;
import snakepit.v1.GameEvent;
import snakepit.v1.MoveResult;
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

  /** Checks a game's events, from the first to the last. */
  public static Proof verify(List<GameEvent> history) throws UnprovenException {
    checkWhole(history);
    Randomness randomness = history.get(0).getCreated().getRandomness();
    byte[] seed = history.get(history.size() - 1).getOutcome().getSeed().getBytes(UTF_8);
    try {
      String hash = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(seed));
      if (seed.length == 0 || !hash.equals(randomness.getCommitment())) {
        throw new UnprovenException("the seed does not match the commitment");
      }
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(seed, mac.getAlgorithm()));
      return new Proof(checkRolls(history, mac), hash, randomness.getChosenByCreator());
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
    if (last.getOutcome().getReason() == EndReason.END_REASON_FINISHED
        && last.getMoved().getResult() != MoveResult.MOVE_RESULT_WON) {
      throw new UnprovenException("the history lacks the winning roll");
    }
  }

  private static int checkRolls(List<GameEvent> history, Mac mac) throws UnprovenException {
    int rolls = 0;
    for (GameEvent event : history) {
      if (event.hasMoved()) {
        long draw =
            ByteBuffer.wrap(mac.doFinal(Integer.toString(++rolls).getBytes(UTF_8))).getLong();
        long die = 1 + Long.remainderUnsigned(draw, 6);
        int shown = event.getMoved().getDie();
        if (shown != die) {
          throw new UnprovenException(
              "roll " + rolls + " shows " + shown + ", but the seed gives " + die);
        }
      }
    }
    return rolls;
  }
}

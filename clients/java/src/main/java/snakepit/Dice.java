package snakepit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import snakepit.v1.BuzzerJudge;
import snakepit.v1.Contender;
import snakepit.v1.EndReason;
import snakepit.v1.GameEvent;
import snakepit.v1.Move;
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

  /**
   * Checks a game's events, from the first to the last: every die, and under a lottery every draw
   * for the dice.
   */
  public static Proof verify(List<GameEvent> history) throws UnprovenException {
    checkWhole(history);
    checkWin(history);
    Randomness randomness = history.get(0).getCreated().getRandomness();
    byte[] seed = history.get(history.size() - 1).getOutcome().getSeed().getBytes(UTF_8);
    try {
      String hash = HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(seed));
      if (seed.length == 0 || !hash.equals(randomness.getCommitment())) {
        throw new UnprovenException("the seed does not match the commitment");
      }
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(seed, mac.getAlgorithm()));
      int rolls = checkRolls(history, mac);
      if (history.get(0).getCreated().getRules().getBuzzer().getJudge()
          == BuzzerJudge.BUZZER_JUDGE_LOTTERY) {
        checkLotteries(history, mac);
      }
      return new Proof(rolls, hash, randomness.getChosenByCreator());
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

  private static int checkRolls(List<GameEvent> history, Mac mac) throws UnprovenException {
    int rolls = 0;
    for (GameEvent event : history) {
      if (event.hasMoved()) {
        int die = 1 + draw(mac, Integer.toString(++rolls), 6);
        int shown = event.getMoved().getDie();
        if (shown != die) {
          throw new UnprovenException(
              "roll " + rolls + " shows " + shown + ", but the seed gives " + die);
        }
      }
    }
    return rolls;
  }

  /** Checks the contenders' order too, or any of them could be put in the winner's place. */
  private static void checkLotteries(List<GameEvent> history, Mac mac) throws UnprovenException {
    var seats = new ArrayList<Integer>();
    history.get(0).getCreated().getPlayersList().forEach(player -> seats.add(player.getPlayerId()));
    boolean sixRollsAgain = history.get(0).getCreated().getRules().getRollAgainOnSix();
    Integer winner = null;
    for (GameEvent event : history) {
      String where = "event " + event.getSequence();
      if (event.hasJoined()) {
        seats.add(event.getJoined().getPlayerId());
      } else if (event.hasLeft()) {
        seats.remove(Integer.valueOf(event.getLeft().getPlayerId()));
      } else if (event.getTimedOut().getForfeited()) {
        seats.remove(Integer.valueOf(event.getTimedOut().getPlayerId()));
      } else if (event.hasMoved()) {
        if (!Objects.equals(winner, event.getMoved().getPlayerId())) {
          throw new UnprovenException(where + " is a roll by a player who did not win the draw");
        }
        if (!sixRollsAgain || event.getMoved().getDie() != 6) {
          winner = null;
        }
      } else if (event.hasDiceHeld()) {
        var contenders =
            event.getDiceHeld().getContendersList().stream().map(Contender::getPlayerId).toList();
        if (contenders.isEmpty()
            || !contenders.equals(seats.stream().filter(contenders::contains).toList())) {
          throw new UnprovenException(where + " does not list its contenders in seat order");
        }
        winner = contenders.get(draw(mac, "buzz:" + event.getSequence(), contenders.size()));
        int shown = event.getDiceHeld().getPlayerId();
        if (shown != winner) {
          throw new UnprovenException(
              where
                  + " gives the dice to player "
                  + shown
                  + ", but the seed draws player "
                  + winner);
        }
      }
    }
  }

  /** The draw for this message, as one of {@code choices} counted from 0. */
  private static int draw(Mac mac, String message, int choices) {
    long draw = ByteBuffer.wrap(mac.doFinal(message.getBytes(UTF_8))).getLong();
    return Math.toIntExact(Long.remainderUnsigned(draw, choices));
  }
}

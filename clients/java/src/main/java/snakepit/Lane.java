package snakepit;

import java.util.LinkedHashMap;
import java.util.Map;
import snakepit.v1.Answer;

/**
 * Keeps one game's changes in order on a gateway. Only {@link Connection#loop} touches its state.
 *
 * <p>A call that fails with UNAVAILABLE is sent again, and would be overtaken by any that was sent
 * behind it. So nothing is sent behind a call until that is answered. Only a press holds nothing
 * back, because it may wait in a buzzer's window for the other players' presses.
 */
final class Lane {
  private enum State {
    WAITING,
    SENT,
    /** Sent behind a press that has since failed. */
    OUT_OF_TURN,
    PAUSING
  }

  private final Multiplexer multiplexer;
  private final Map<Exchange, State> changes = new LinkedHashMap<>();

  Lane(Multiplexer multiplexer) {
    this.multiplexer = multiplexer;
  }

  boolean isEmpty() {
    return changes.isEmpty();
  }

  void add(Exchange change) {
    changes.put(change, State.WAITING);
    release();
  }

  void remove(Exchange change) {
    changes.remove(change);
    release();
  }

  /** Holds back all that follows a change that has failed. */
  void pause(Exchange failed) {
    long tag = failed.call().getTag();
    changes.put(failed, State.PAUSING);
    changes.replaceAll(
        (change, state) ->
            state == State.SENT && change.call().getTag() > tag ? State.OUT_OF_TURN : state);
  }

  void resume(Exchange failed) {
    changes.replace(failed, State.WAITING);
    release();
  }

  /**
   * Queues a roll again if it was refused because it overtook a failed press, and says whether it
   * did. A refusal changes nothing, so this is safe.
   */
  boolean requeueIfOutOfTurn(Exchange change, Answer answer) {
    boolean isRefusedRoll =
        answer.hasRollDiceAndMove() && !answer.getRollDiceAndMove().getSuccess();
    if (isRefusedRoll && changes.replace(change, State.OUT_OF_TURN, State.WAITING)) {
      release();
      return true;
    }
    return false;
  }

  private void release() {
    for (var change : changes.entrySet()) {
      if (change.getValue() == State.WAITING) {
        change.setValue(State.SENT);
        multiplexer.send(change.getKey());
      }
      if (change.getValue() == State.PAUSING || !change.getKey().call().hasHoldDice()) {
        return;
      }
    }
  }
}

package snakepit;

import io.grpc.StatusRuntimeException;
import snakepit.v1.Answer;
import snakepit.v1.Call;

/** A call or a watch, as the Multiplex stream sees it. It is called on {@link Connection#loop}. */
interface Exchange {
  /** What to send, the same on every attempt. */
  Call call();

  /** It has been sent, on a stream that the server has accepted. */
  void onAccepted();

  void onAnswer(Answer answer);

  /**
   * The stream broke, and another will be opened. True if this should be sent again on the new one.
   */
  boolean onBreak(StatusRuntimeException streamBreak);

  /** The stream has ended for good. */
  void endWith(StatusRuntimeException failure);
}

package snakepit;

import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import snakepit.v1.Answer;

/** A unary call on a gateway. Its game's {@link Lane} says when it is sent. */
final class GatewayChange<Q, A> extends GatewayCall<Q, A> {
  private final Retry retry = new Retry();
  private Lane lane;
  private StatusRuntimeException lastUnavailable;

  GatewayChange(Gateway gateway, Route route, String token, CallOptions options) {
    super(gateway, route, token, options);
  }

  @Override
  public void request(int count) {
    // There is one answer, and the stubs ask for it at the start.
  }

  @Override
  void enqueue() {
    lane = gateway.lanes.computeIfAbsent(laneName(), id -> new Lane(gateway.multiplexer));
    lane.add(this);
  }

  @Override
  void dequeue() {
    gateway.multiplexer.forget(call().getTag());
    lane.remove(this);
    if (lane.isEmpty()) {
      gateway.lanes.remove(laneName());
    }
  }

  /** A game that has no id yet goes by its request id, so that no creation waits for another. */
  private String laneName() {
    return switch (call().getRequestCase()) {
      case HOLD_DICE -> call().getHoldDice().getGameId();
      case ROLL_DICE_AND_MOVE -> call().getRollDiceAndMove().getGameId();
      case STEER_SNAKE -> call().getSteerSnake().getGameId();
      case END_SNAKE_GAME -> call().getEndSnakeGame().getGameId();
      case CREATE_GAME -> "new " + call().getCreateGame().getRequestId();
      case CREATE_SNAKE_GAME -> "new " + call().getCreateSnakeGame().getRequestId();
      default -> call().getTickSnakeGame().getGameId();
    };
  }

  @Override
  public void onAccepted() {}

  @Override
  public void onAnswer(Answer answer) {
    gateway.multiplexer.forget(answer.getTag());
    Message response = route.unwrap(answer);
    if (answer.hasError()) {
      retryOrFail(Errors.of(answer.getError()));
    } else if (response == null) {
      fail(Status.INTERNAL.withDescription("the answer is of another kind").asRuntimeException());
    } else if (!lane.requeueIfOutOfTurn(this, answer)) {
      deliverHeaders();
      deliverResponse(response);
      close(Status.OK, new Metadata());
    }
  }

  private void retryOrFail(StatusRuntimeException failure) {
    if (!Retry.isBroken(failure)) {
      fail(failure);
      return;
    }
    noteFailure(failure);
    lane.pause(this);
    gateway.connection.retryAfter(retry.nextPauseMillis(), () -> lane.resume(this));
  }

  @Override
  public boolean onBreak(StatusRuntimeException streamBreak) {
    noteFailure(streamBreak);
    return true;
  }

  @Override
  public void endWith(StatusRuntimeException failure) {
    fail(failure);
  }

  private void noteFailure(StatusRuntimeException failure) {
    if (failure != null && failure.getStatus().getCode() == Status.Code.UNAVAILABLE) {
      lastUnavailable = failure;
    }
  }

  @Override
  StatusRuntimeException timedOut(Status deadlineExceeded) {
    // A change that still waits in its lane gets no onBreak, so it asks the multiplexer for the
    // cause.
    noteFailure(gateway.multiplexer.outage());
    return lastUnavailable == null ? super.timedOut(deadlineExceeded) : lastUnavailable;
  }
}

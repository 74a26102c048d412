package snakepit;

import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import java.util.Map;
import java.util.Optional;
import snakepit.v1.Answer;
import snakepit.v1.ArcadeServiceGrpc;
import snakepit.v1.Call;
import snakepit.v1.GameServiceGrpc;

/** Where a method's request goes in a Multiplex call, and its response in an answer. */
record Route(int callField, int answerField) {
  private static final Map<String, Route> BY_METHOD =
      Map.of(
          GameServiceGrpc.getHoldDiceMethod().getFullMethodName(),
          new Route(Call.HOLD_DICE_FIELD_NUMBER, Answer.HOLD_DICE_FIELD_NUMBER),
          GameServiceGrpc.getRollDiceAndMoveMethod().getFullMethodName(),
          new Route(Call.ROLL_DICE_AND_MOVE_FIELD_NUMBER, Answer.ROLL_DICE_AND_MOVE_FIELD_NUMBER),
          GameServiceGrpc.getWatchGameMethod().getFullMethodName(),
          new Route(Call.WATCH_GAME_FIELD_NUMBER, Answer.WATCH_GAME_FIELD_NUMBER),
          ArcadeServiceGrpc.getSteerSnakeMethod().getFullMethodName(),
          new Route(Call.STEER_SNAKE_FIELD_NUMBER, Answer.STEER_SNAKE_FIELD_NUMBER),
          ArcadeServiceGrpc.getTickSnakeGameMethod().getFullMethodName(),
          new Route(Call.TICK_SNAKE_GAME_FIELD_NUMBER, Answer.TICK_SNAKE_GAME_FIELD_NUMBER),
          GameServiceGrpc.getCreateGameMethod().getFullMethodName(),
          new Route(Call.CREATE_GAME_FIELD_NUMBER, Answer.CREATE_GAME_FIELD_NUMBER),
          ArcadeServiceGrpc.getCreateSnakeGameMethod().getFullMethodName(),
          new Route(Call.CREATE_SNAKE_GAME_FIELD_NUMBER, Answer.CREATE_SNAKE_GAME_FIELD_NUMBER),
          ArcadeServiceGrpc.getEndSnakeGameMethod().getFullMethodName(),
          new Route(Call.END_SNAKE_GAME_FIELD_NUMBER, Answer.END_SNAKE_GAME_FIELD_NUMBER),
          ArcadeServiceGrpc.getWatchSnakeGameMethod().getFullMethodName(),
          new Route(Call.WATCH_SNAKE_GAME_FIELD_NUMBER, Answer.WATCH_SNAKE_GAME_FIELD_NUMBER));

  /** Empty for a method that Multiplex does not carry. */
  static Optional<Route> of(MethodDescriptor<?, ?> method) {
    return Optional.ofNullable(BY_METHOD.get(method.getFullMethodName()));
  }

  Call.Builder wrap(Object request) {
    return Call.newBuilder().setField(Call.getDescriptor().findFieldByNumber(callField), request);
  }

  /** Null for an answer of another kind. */
  Message unwrap(Answer answer) {
    var field = Answer.getDescriptor().findFieldByNumber(answerField);
    return answer.hasField(field) ? (Message) answer.getField(field) : null;
  }
}

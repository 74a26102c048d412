package snakepit;

import io.grpc.MethodDescriptor;
import io.grpc.Status;
import snakepit.v1.ArcadeServiceGrpc;
import snakepit.v1.FeedServiceGrpc;
import snakepit.v1.GameEvent;
import snakepit.v1.GameServiceGrpc;
import snakepit.v1.WatchFeedRequest;
import snakepit.v1.WatchFeedResponse;
import snakepit.v1.WatchGameRequest;
import snakepit.v1.WatchGameResponse;
import snakepit.v1.WatchSnakeGameRequest;
import snakepit.v1.WatchSnakeGameResponse;
import snakepit.v1.WatchSnakeGameResponse.UpdateCase;

/** A place in a stream, and all else that differs between the kinds of watcher. */
interface Cursor<Q, A, T> {
  MethodDescriptor<Q, A> method();

  /** Opens the stream at this place. */
  Q request();

  /** What a response gives the caller, or null for nothing. It throws on a gap in the events. */
  T item(A response);

  Cursor<Q, A, T> after(T item);

  record Game(WatchGameRequest request)
      implements Cursor<WatchGameRequest, WatchGameResponse, GameEvent> {
    @Override
    public MethodDescriptor<WatchGameRequest, WatchGameResponse> method() {
      return GameServiceGrpc.getWatchGameMethod();
    }

    @Override
    public GameEvent item(WatchGameResponse response) {
      int last = request.getAfterSequence();
      int sequence = response.getEvent().getSequence();
      if (!response.hasEvent() || sequence <= last) {
        return null;
      }
      if (sequence != last + 1) {
        throw Status.DATA_LOSS
            .withDescription("the server sent event " + sequence + " after event " + last)
            .asRuntimeException();
      }
      return response.getEvent();
    }

    @Override
    public Game after(GameEvent event) {
      return new Game(request.toBuilder().setAfterSequence(event.getSequence()).build());
    }
  }

  record Snake(WatchSnakeGameRequest request)
      implements Cursor<WatchSnakeGameRequest, WatchSnakeGameResponse, WatchSnakeGameResponse> {
    @Override
    public MethodDescriptor<WatchSnakeGameRequest, WatchSnakeGameResponse> method() {
      return ArcadeServiceGrpc.getWatchSnakeGameMethod();
    }

    @Override
    public WatchSnakeGameResponse item(WatchSnakeGameResponse response) {
      return response.getUpdateCase() == UpdateCase.UPDATE_NOT_SET ? null : response;
    }

    @Override
    public Snake after(WatchSnakeGameResponse response) {
      return this;
    }
  }

  record Feed(WatchFeedRequest request)
      implements Cursor<WatchFeedRequest, WatchFeedResponse, WatchFeedResponse> {
    @Override
    public MethodDescriptor<WatchFeedRequest, WatchFeedResponse> method() {
      return FeedServiceGrpc.getWatchFeedMethod();
    }

    @Override
    public WatchFeedResponse item(WatchFeedResponse response) {
      return response;
    }

    @Override
    public Feed after(WatchFeedResponse response) {
      return new Feed(
          request.toBuilder().setAfterCursor(response.getCursor()).setFromNow(false).build());
    }

    @Override
    public boolean hasEnd() {
      return false;
    }
  }

  /** Whether OK means that there is no more. Otherwise it is a break. */
  default boolean hasEnd() {
    return true;
  }
}

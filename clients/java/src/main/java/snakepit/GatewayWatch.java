package snakepit;

import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayDeque;
import java.util.Queue;
import snakepit.v1.Answer;

/**
 * One stream of a watcher, on a gateway. Multiplex cannot slow a single watch down, so one that
 * falls behind is unwatched. When its reader has caught up it ends as a broken stream does, and the
 * {@link Watcher} resumes it.
 */
final class GatewayWatch<Q, A> extends GatewayCall<Q, A> {
  private static final int MAX_UNREAD_BYTES = 64 << 10;
  private static final int BYTES_OF_AN_EMPTY_UPDATE = 16;
  private static final Status BEHIND =
      Status.UNAVAILABLE.withDescription("the watch fell behind on the gateway's stream");

  private final Queue<Message> unread = new ArrayDeque<>();
  private int unreadBytes;
  private long demand;
  private Runnable end;

  GatewayWatch(Gateway gateway, Route route, String token, CallOptions options) {
    super(gateway, route, token, options);
  }

  @Override
  public void request(int count) {
    loop.execute(
        () -> {
          demand += count;
          drain();
        });
  }

  @Override
  void enqueue() {
    gateway.multiplexer.send(this);
  }

  @Override
  void dequeue() {
    gateway.multiplexer.unwatch(call().getTag());
    unread.clear();
  }

  @Override
  public void onAccepted() {
    deliverHeaders();
  }

  @Override
  public void onAnswer(Answer answer) {
    Message update = route.unwrap(answer);
    if (answer.hasError()) {
      gateway.multiplexer.forget(answer.getTag());
      end = () -> fail(Errors.of(answer.getError()));
    } else if (answer.hasDone()) {
      gateway.multiplexer.forget(answer.getTag());
      end = () -> close(Status.OK, new Metadata());
    } else if (update != null && unreadBytes >= MAX_UNREAD_BYTES) {
      gateway.multiplexer.unwatch(answer.getTag());
      end = () -> close(BEHIND, new Metadata());
    } else if (update != null) {
      unread.add(update);
      unreadBytes += size(update);
    }
    drain();
  }

  @Override
  public boolean onBreak(StatusRuntimeException streamBreak) {
    endWith(streamBreak);
    return false;
  }

  @Override
  public void endWith(StatusRuntimeException failure) {
    end = () -> fail(failure);
    drain();
  }

  private void drain() {
    for (; demand > 0 && !unread.isEmpty(); demand--) {
      Message update = unread.remove();
      unreadBytes -= size(update);
      deliverResponse(update);
    }
    if (end != null && unread.isEmpty()) {
      end.run();
    }
  }

  private static int size(Message update) {
    return BYTES_OF_AN_EMPTY_UPDATE + update.getSerializedSize();
  }
}

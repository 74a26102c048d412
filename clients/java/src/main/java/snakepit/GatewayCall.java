package snakepit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import snakepit.v1.Call;

/**
 * A stub's call on a gateway: its token, deadline and cancellation, and the way back to its
 * listener. From {@link #halfClose} onwards only {@link Connection#loop} touches its state.
 */
abstract class GatewayCall<Q, A> extends ClientCall<Q, A> implements Exchange {
  /** The server's limit, less a batch's own bytes. A larger call would end the whole stream. */
  private static final int MAX_BYTES = (4 << 20) - 16;

  final Gateway gateway;
  final Route route;
  final Executor loop;
  private final String token;
  private final CallOptions options;
  private final Executor executor;
  private final Context context = Context.current();
  private final Context.CancellationListener onCancelled =
      cancelled -> stop(Contexts.statusFromCancelled(cancelled));

  private Listener<A> listener;
  private Call.Builder request;
  private Call call;
  private Future<?> deadline;
  private boolean isOver;

  GatewayCall(Gateway gateway, Route route, String token, CallOptions options) {
    this.gateway = gateway;
    this.route = route;
    this.loop = gateway.connection.loop;
    this.token = token;
    this.options = options;
    Executor given = Objects.requireNonNullElse(options.getExecutor(), Threads.ANSWERS);
    this.executor = context.fixedContextExecutor(MoreExecutors.newSequentialExecutor(given));
  }

  /** Queues the call for sending, once it has passed its checks. */
  abstract void enqueue();

  /** Undoes {@link #enqueue}, when the call is over. */
  abstract void dequeue();

  /** What to report for a deadline that has passed. */
  StatusRuntimeException timedOut(Status deadlineExceeded) {
    return deadlineExceeded.asRuntimeException();
  }

  @Override
  public void start(Listener<A> listener, Metadata headers) {
    this.listener = listener;
  }

  @Override
  public void sendMessage(Q message) {
    request = route.wrap(Retry.withRequestId(message));
    if (!token.equals(gateway.streamToken)) {
      request.setToken(token);
    }
  }

  @Override
  public void halfClose() {
    loop.execute(this::begin);
  }

  @Override
  public void cancel(String message, Throwable cause) {
    var cancelled = Status.CANCELLED.withDescription(message).withCause(cause);
    if (listener != null) {
      loop.execute(() -> stop(cancelled));
    }
  }

  private void begin() {
    if (isOver) {
      return;
    }
    Call tagged = request.setTag(gateway.multiplexer.newTag()).build();
    var time = options.getDeadline();
    var late = Status.DEADLINE_EXCEEDED.withDescription("the server did not answer in time");
    if (gateway.isClosed()) {
      stop(Gateway.CLOSED);
    } else if (context.isCancelled()) {
      onCancelled.cancelled(context);
    } else if (time != null && time.isExpired()) {
      stop(late);
    } else if (tagged.getSerializedSize() > MAX_BYTES) {
      stop(Status.OUT_OF_RANGE.withDescription("the request is larger than 4 MiB"));
    } else {
      call = tagged;
      gateway.open.add(this);
      context.addListener(onCancelled, loop);
      if (time != null) {
        long left = time.timeRemaining(NANOSECONDS);
        deadline = gateway.connection.loop.schedule(() -> stop(late), left, NANOSECONDS);
      }
      enqueue();
    }
  }

  private void stop(Status status) {
    boolean isLate = status.getCode() == Status.Code.DEADLINE_EXCEEDED;
    fail(isLate ? timedOut(status) : status.asRuntimeException());
  }

  @Override
  public Call call() {
    return call;
  }

  void fail(StatusRuntimeException failure) {
    close(failure.getStatus(), Objects.requireNonNullElse(failure.getTrailers(), new Metadata()));
  }

  void deliverHeaders() {
    deliver(() -> listener.onHeaders(new Metadata()));
  }

  @SuppressWarnings("unchecked") // The route was chosen by the method that has this response.
  void deliverResponse(Message response) {
    deliver(() -> listener.onMessage((A) response));
  }

  void close(Status status, Metadata trailers) {
    if (isOver) {
      return;
    }
    isOver = true;
    if (gateway.open.remove(this)) {
      context.removeListener(onCancelled);
      if (deadline != null) {
        deadline.cancel(false);
      }
      dequeue();
    }
    deliver(() -> listener.onClose(status, trailers));
  }

  /** One caller's failing listener, or executor, must not break the stream that others share. */
  private void deliver(Runnable callback) {
    try {
      executor.execute(
          () -> {
            try {
              callback.run();
            } catch (RuntimeException thrown) {
              cancel("the listener failed", thrown);
            }
          });
    } catch (RuntimeException refusal) {
      cancel("the call's executor refused a task", refusal);
    }
  }
}

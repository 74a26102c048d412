package snakepit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A unary call that keeps its request, with a request_id, and sends it again after a break.
 *
 * <p>gRPC's own retries will not do: they stop once the response's headers have come, and report
 * DEADLINE_EXCEEDED in place of the cause.
 */
final class RetryingCall<Q, A> extends ClientCall<Q, A> {
  private final Connection connection;
  private final Channel channel;
  private final MethodDescriptor<Q, A> method;
  private final CallOptions options;
  private final Context context = Context.current();
  private final Retry retry = new Retry();

  private Listener<A> listener;
  private Metadata headers;
  private Q request;

  // Guarded by this. A call with no attempt under way is in a pause, or not yet sent.
  private ClientCall<Q, A> attempt;
  private Status unavailable;
  private Metadata unavailableTrailers;
  private Status cancellation;

  RetryingCall(
      Connection connection, Channel channel, MethodDescriptor<Q, A> method, CallOptions options) {
    this.connection = connection;
    this.channel = channel;
    this.method = method;
    this.options = options;
  }

  @Override
  public void start(Listener<A> listener, Metadata headers) {
    this.listener = listener;
    this.headers = headers;
  }

  @Override
  public void request(int count) {
    // Each attempt asks for the one answer itself.
  }

  @Override
  public void sendMessage(Q message) {
    request = Retry.withRequestId(message);
  }

  @Override
  public void halfClose() {
    send();
  }

  @Override
  public synchronized void cancel(String message, Throwable cause) {
    String why = Objects.requireNonNullElse(message, "cancelled by the caller");
    cancellation = Status.CANCELLED.withDescription(why).withCause(cause);
    if (attempt != null) {
      attempt.cancel(why, cause);
    } else if (listener != null) {
      send();
    }
  }

  /**
   * Even a cancelled call goes through gRPC, without its request, because a blocking stub wakes
   * only for a listener that is run on the call's executor.
   */
  private synchronized void send() {
    if (attempt != null) {
      return;
    }
    context.run(() -> attempt = channel.newCall(method, options));
    ClientCall<Q, A> call = attempt;
    var copy = new Metadata();
    copy.merge(headers);
    call.start(new AttemptListener(), copy);
    if (cancellation != null) {
      call.cancel(cancellation.getDescription(), cancellation.getCause());
      return;
    }
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
  }

  private synchronized boolean scheduleRetry(Status status, Metadata trailers) {
    long millisLeft = millisLeft();
    boolean stopped = cancelled() != null || connection.isClosed() || millisLeft < 0;
    if (!Retry.isRepeatable(method)
        || stopped
        || !Retry.isBroken(status.asRuntimeException(trailers))) {
      return false;
    }
    attempt = null;
    if (status.getCode() == Status.Code.UNAVAILABLE) {
      unavailable = status;
      unavailableTrailers = trailers;
    }
    long pause = Math.min(retry.nextPauseMillis() - 1, millisLeft) + 1;
    connection.retryAfter(pause, this::resend);
    return true;
  }

  /** Null unless the caller has cancelled the call or its context. */
  private synchronized Status cancelled() {
    return cancellation != null ? cancellation : Contexts.statusFromCancelled(context);
  }

  /** Negative once the caller's own deadline has passed. */
  private long millisLeft() {
    return Stream.of(options.getDeadline(), context.getDeadline())
        .filter(Objects::nonNull)
        .map(deadline -> deadline.isExpired() ? -1 : deadline.timeRemaining(MILLISECONDS))
        .reduce(Long.MAX_VALUE, Math::min);
  }

  /** No caller is on this thread to catch what an interceptor throws. */
  private void resend() {
    try {
      send();
    } catch (RuntimeException fromInterceptor) {
      Objects.requireNonNullElse(options.getExecutor(), Threads.ANSWERS)
          .execute(() -> listener.onClose(Status.fromThrowable(fromInterceptor), new Metadata()));
    }
  }

  /** Holds back what an attempt receives until it is known to be the last. */
  private final class AttemptListener extends Listener<A> {
    private Metadata answerHeaders;
    private A answer;

    @Override
    public void onHeaders(Metadata received) {
      answerHeaders = received;
    }

    @Override
    public void onMessage(A received) {
      answer = received;
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (!status.isOk() && scheduleRetry(status, trailers)) {
        return;
      }
      boolean isBroken = Retry.isBroken(status.asRuntimeException(trailers));
      if (isBroken && millisLeft() < 0) {
        timeOut(status, trailers);
        return;
      }
      // The attempt may have broken just before the cancellation reached it.
      Status cancelled = cancelled();
      if (isBroken && cancelled != null) {
        listener.onClose(cancelled, new Metadata());
        return;
      }
      if (answerHeaders != null) {
        listener.onHeaders(answerHeaders);
      }
      if (answer != null) {
        listener.onMessage(answer);
      }
      listener.onClose(status, trailers);
    }

    /** The last UNAVAILABLE says why the time ran out. */
    private void timeOut(Status status, Metadata trailers) {
      if (status.getCode() == Status.Code.UNAVAILABLE) {
        listener.onClose(status, trailers);
      } else if (unavailable != null) {
        listener.onClose(unavailable, unavailableTrailers);
      } else {
        listener.onClose(
            Status.DEADLINE_EXCEEDED.withDescription(status.getDescription()), trailers);
      }
    }
  }
}

package snakepit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * A unary call that keeps its request, with a request_id, and sends it again after a break.
 *
 * <p>gRPC's own retries will not do: they stop once the response's headers have come, and report
 * DEADLINE_EXCEEDED in place of the cause.
 */
final class RetryingCall<Q, A> extends ClientCall<Q, A> {
  private final ManagedChannel connection;
  private final Channel channel;
  private final MethodDescriptor<Q, A> method;
  private final CallOptions options;
  private final Context context = Context.current();
  private final Retry retry = new Retry();

  private Listener<A> listener;
  private Metadata headers;
  private Q request;
  private boolean repeatable;

  // Guarded by this. A call with no attempt under way is in a pause, or not yet sent.
  private ClientCall<Q, A> attempt;
  private Status earlier;
  private Metadata earlierTrailers;
  private Status cancellation;

  RetryingCall(
      ManagedChannel connection,
      Channel channel,
      MethodDescriptor<Q, A> method,
      CallOptions options) {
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
  @SuppressWarnings("unchecked") // A message's builder builds that message's own class.
  public void sendMessage(Q message) {
    request = message;
    repeatable = Retry.REPEATABLE.contains(method.getFullMethodName());
    if (message instanceof Message proto) {
      var id = proto.getDescriptorForType().findFieldByName("request_id");
      repeatable |= id != null;
      if (id != null && !proto.hasField(id)) {
        request = (Q) proto.toBuilder().setField(id, UUID.randomUUID().toString()).build();
      }
    }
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
    boolean stopped = cancellation != null || context.isCancelled() || connection.isShutdown();
    if (!repeatable || !Retry.isBroken(status.asRuntimeException(trailers)) || stopped) {
      return false;
    }
    attempt = null;
    earlier = status;
    earlierTrailers = trailers;
    long pause =
        Stream.of(options.getDeadline(), context.getDeadline())
            .filter(Objects::nonNull)
            .map(deadline -> deadline.timeRemaining(MILLISECONDS))
            .reduce(retry.nextPauseMillis(), Math::min);
    // By itself gRPC waits up to two minutes before it dials a restarted server again.
    connection.resetConnectBackoff();
    CompletableFuture.delayedExecutor(pause, MILLISECONDS, Runnable::run).execute(this::send);
    return true;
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
      if (scheduleRetry(status, trailers)) {
        return;
      }
      if (status.getCode() == Status.Code.DEADLINE_EXCEEDED && earlier != null) {
        // It says why the time ran out.
        listener.onClose(earlier, earlierTrailers);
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
  }
}

package snakepit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;

/**
 * Reads a server's stream to its clean end, and opens it again after each break. It holds no thread
 * while it waits, and only {@link Connection#loop} touches its state.
 */
final class Watcher<Q, A, T> implements Delivery.Source {
  /** What a watcher follows, over which transport, and how long its stream may be silent. */
  record Subject<Q, A, T>(
      Connection connection,
      Transport transport,
      Channel channel,
      Context context,
      long silenceNanos,
      Cursor<Q, A, T> cursor) {}

  private final Subject<Q, A, T> subject;
  private final Connection connection;
  private final Delivery<T> delivery;
  private final Retry retry = new Retry();

  private Cursor<Q, A, T> cursor;
  private Attempt attempt;
  private Future<?> pause;
  private Future<?> startTimeout;
  private StatusRuntimeException lastUnavailable;

  Watcher(Subject<Q, A, T> subject, Flow.Subscriber<? super T> subscriber, Executor executor) {
    this.subject = subject;
    this.connection = subject.connection();
    this.cursor = subject.cursor();
    this.delivery = new Delivery<>(connection.loop, this, subscriber, executor);
  }

  /** The client's timeout runs until the server accepts a stream, or says that it has no room. */
  void start() {
    delivery.subscribe();
    try {
      // Made on the caller's thread, where a tracing interceptor looks for the current span.
      var call = newCall();
      connection.loop.execute(() -> begin(call));
    } catch (RuntimeException fromInterceptor) {
      connection.loop.execute(() -> delivery.end(fromInterceptor));
    }
  }

  private void begin(ClientCall<Q, A> call) {
    if (delivery.hasEnded()) {
      return;
    }
    startTimeout = connection.loop.schedule(this::giveUp, connection.timeoutNanos, NANOSECONDS);
    open(call);
  }

  private ClientCall<Q, A> newCall() {
    Context outer = subject.context().attach();
    try {
      var options = CallOptions.DEFAULT.withExecutor(connection.loop);
      return subject.channel().newCall(subject.cursor().method(), options);
    } finally {
      subject.context().detach(outer);
    }
  }

  /** Starts an attempt on the call that was {@code made}, or on a new call if that is null. */
  private void open(ClientCall<Q, A> made) {
    try {
      var call = made == null ? newCall() : made;
      attempt = new Attempt(call);
      call.start(attempt, new Metadata());
      call.request(delivery.room());
      call.sendMessage(cursor.request());
      call.halfClose();
    } catch (RuntimeException fromInterceptor) {
      delivery.end(fromInterceptor);
    }
  }

  private void giveUp() {
    var late = Status.DEADLINE_EXCEEDED.withDescription("the server did not answer in time");
    delivery.end(lastUnavailable == null ? late.asRuntimeException() : lastUnavailable);
  }

  private void resumeOrEnd(StatusRuntimeException failure) {
    if (subject.context().isCancelled()
        || subject.transport().isClosed()
        || !Retry.isResumable(failure)) {
      delivery.end(failure);
      return;
    }
    if (failure.getStatus().getCode() == Status.Code.UNAVAILABLE) {
      lastUnavailable = failure;
    } else if (!Retry.isBroken(failure)) {
      // The server is there, and has no room yet.
      cancel(startTimeout);
    }
    pause = connection.retryAfter(retry.nextPauseMillis(), () -> open(null));
  }

  @Override
  public void onConsumed(int count) {
    if (attempt != null) {
      attempt.silence.reset();
      attempt.call.request(count);
    }
  }

  @Override
  public void stop() {
    cancel(pause);
    cancel(startTimeout);
    if (attempt != null) {
      attempt.abandon("the watcher was stopped");
    }
  }

  private static void cancel(Future<?> timer) {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  /** One stream. What it receives after the watcher has abandoned it is ignored. */
  private final class Attempt extends ClientCall.Listener<A> {
    private final ClientCall<Q, A> call;
    private final SilenceTimer silence =
        new SilenceTimer(
            connection, subject.silenceNanos(), () -> delivery.room() > 0, this::onSilence);

    Attempt(ClientCall<Q, A> call) {
      this.call = call;
    }

    @Override
    public void onHeaders(Metadata headers) {
      cancel(startTimeout);
    }

    @Override
    public void onMessage(A response) {
      if (attempt != this) {
        return;
      }
      retry.reset();
      silence.reset();
      T item;
      try {
        item = cursor.item(response);
      } catch (StatusRuntimeException gap) {
        delivery.end(gap);
        return;
      }
      if (item == null) {
        call.request(1);
      } else {
        cursor = cursor.after(item);
        delivery.add(item);
      }
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (attempt != this) {
        return;
      }
      attempt = null;
      silence.stop();
      if (status.isOk() && cursor.hasEnd()) {
        delivery.end(null);
      } else {
        resumeOrEnd(Retry.asBreak(status, trailers));
      }
    }

    private void onSilence() {
      abandon(SilenceTimer.BREAK.getDescription());
      resumeOrEnd(SilenceTimer.BREAK.asRuntimeException());
    }

    private void abandon(String why) {
      attempt = null;
      silence.stop();
      call.cancel(why, null);
    }
  }
}

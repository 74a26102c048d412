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
 * while it waits, and its state belongs to the connection's loop.
 */
final class Watcher<Q, A, T> implements Delivery.Source {
  /** What a watcher follows, by which way, and how long its stream may be silent. */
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
  private Future<?> firstContact;
  private StatusRuntimeException lastUnavailable;

  Watcher(Subject<Q, A, T> subject, Flow.Subscriber<? super T> subscriber, Executor executor) {
    this.subject = subject;
    this.connection = subject.connection();
    this.cursor = subject.cursor();
    this.delivery = new Delivery<>(connection.loop, this, subscriber, executor);
  }

  /** Unless the server {@code wasReached}, it has the client's timeout to show that it is there. */
  void start(boolean wasReached) {
    delivery.subscribe();
    try {
      // Made on the caller's thread, where a tracing interceptor looks for the current span.
      var call = newCall();
      connection.loop.execute(() -> begin(call, wasReached));
    } catch (RuntimeException fromInterceptor) {
      connection.loop.execute(() -> delivery.end(fromInterceptor));
    }
  }

  private void begin(ClientCall<Q, A> call, boolean wasReached) {
    if (delivery.hasEnded()) {
      return;
    }
    if (!wasReached) {
      firstContact = connection.loop.schedule(this::giveUp, connection.timeoutNanos, NANOSECONDS);
    }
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

  /** With null, it makes a new call. */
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
      cancel(firstContact);
    }
    pause = connection.retryAfter(retry.nextPauseMillis(), () -> open(null));
  }

  @Override
  public void makeRoom(int count) {
    if (attempt != null) {
      attempt.silence.reset();
      attempt.call.request(count);
    }
  }

  @Override
  public void stop() {
    cancel(pause);
    cancel(firstContact);
    if (attempt != null) {
      attempt.abandon("the watcher was stopped");
    }
  }

  private static void cancel(Future<?> timer) {
    if (timer != null) {
      timer.cancel(false);
    }
  }

  /** One stream. Once it is no longer the watcher's attempt, what it still hears is dropped. */
  private final class Attempt extends ClientCall.Listener<A> {
    private final ClientCall<Q, A> call;
    private final Silence silence =
        new Silence(connection, subject.silenceNanos(), () -> delivery.room() > 0, this::onSilence);

    Attempt(ClientCall<Q, A> call) {
      this.call = call;
    }

    @Override
    public void onHeaders(Metadata headers) {
      silence.onHeaders();
      cancel(firstContact);
    }

    @Override
    public void onMessage(A response) {
      if (attempt != this) {
        return;
      }
      retry.reset();
      silence.reset();
      if (cursor.isHeartbeat(response)) {
        silence.onHeartbeat();
      }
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
      abandon(Silence.BREAK.getDescription());
      resumeOrEnd(Silence.BREAK.asRuntimeException());
    }

    private void abandon(String why) {
      attempt = null;
      silence.stop();
      call.cancel(why, null);
    }
  }
}

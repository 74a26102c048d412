package snakepit;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import snakepit.v1.Answer;
import snakepit.v1.Call;
import snakepit.v1.GatewayServiceGrpc;
import snakepit.v1.MultiplexRequest;
import snakepit.v1.MultiplexResponse;

/**
 * Keeps a Multiplex stream open while there is something to carry, writes what waits in batches,
 * and hands each answer to the call that has its tag. Only {@link Connection#loop} touches its
 * state.
 */
final class Multiplexer {
  private static final int MAX_BATCH_CALLS = 1000;
  private static final int MAX_BATCH_BYTES = 256 << 10;

  private final Connection connection;
  private final Channel channel;
  private final Retry retry = new Retry();
  // Tags count up, so this is the order in which the calls were made.
  private final TreeMap<Long, Exchange> unsent = new TreeMap<>();
  private final Map<Long, Exchange> sent = new HashMap<>();
  private final List<Long> unwatches = new ArrayList<>();

  private long lastTag;
  private Stream stream;
  private boolean isPausing;
  private boolean isFlushDue;
  private StatusRuntimeException outage;

  Multiplexer(Connection connection, Channel channel) {
    this.connection = connection;
    this.channel = channel;
  }

  long newTag() {
    return ++lastTag;
  }

  /** What broke the last stream, while the next is still awaited. Otherwise null. */
  StatusRuntimeException outage() {
    return outage;
  }

  void send(Exchange exchange) {
    unsent.put(exchange.call().getTag(), exchange);
    flushSoon();
  }

  /** Ignores a tag's later answers. True if its call had been sent. */
  boolean forget(long tag) {
    unsent.remove(tag);
    return sent.remove(tag) != null;
  }

  void unwatch(long tag) {
    if (forget(tag)) {
      unwatches.add(tag);
      flushSoon();
    }
  }

  /** Ends the stream, and fails all that is on it or waits for it. */
  void fail(StatusRuntimeException failure) {
    dropStream().forEach(exchange -> exchange.endWith(failure));
    outage = null;
  }

  /** The flush runs after the tasks that the loop already has, so their calls share a batch. */
  private void flushSoon() {
    if (!isFlushDue) {
      isFlushDue = true;
      connection.loop.execute(this::flush);
    }
  }

  private void flush() {
    isFlushDue = false;
    try {
      if (stream == null && !isPausing && !unsent.isEmpty()) {
        stream = new Stream();
        stream.open();
      }
      while (stream != null && stream.call.isReady() && unsent.size() + unwatches.size() > 0) {
        stream.write(nextBatch());
      }
    } catch (RuntimeException fromInterceptor) {
      fail(Status.fromThrowable(fromInterceptor).asRuntimeException());
    }
  }

  private MultiplexRequest.Builder nextBatch() {
    var batch = MultiplexRequest.newBuilder();
    while (batch.getCallsCount() < MAX_BATCH_CALLS && !unwatches.isEmpty()) {
      long watch = unwatches.remove(unwatches.size() - 1);
      batch.addCalls(Call.newBuilder().setTag(newTag()).setUnwatch(watch));
    }
    for (int bytes = 0; batch.getCallsCount() < MAX_BATCH_CALLS && !unsent.isEmpty(); ) {
      Exchange next = unsent.firstEntry().getValue();
      bytes += next.call().getSerializedSize();
      if (bytes > MAX_BATCH_BYTES && batch.getCallsCount() > 0) {
        break;
      }
      batch.addCalls(next.call());
      sent.put(unsent.pollFirstEntry().getKey(), next);
      if (stream.isAccepted) {
        next.onAccepted();
      }
    }
    return batch;
  }

  private List<Exchange> dropStream() {
    if (stream != null) {
      stream.silence.stop();
      stream.call.cancel("the gateway has left this stream", null);
      stream = null;
    }
    unsent.putAll(sent);
    var carried = List.copyOf(unsent.values());
    unsent.clear();
    sent.clear();
    unwatches.clear();
    return carried;
  }

  private void reopenOrFail(StatusRuntimeException failure) {
    if (connection.isClosed() || !Retry.isResumable(failure)) {
      fail(failure);
      return;
    }
    outage = failure;
    for (Exchange exchange : dropStream()) {
      if (exchange.onBreak(failure)) {
        unsent.put(exchange.call().getTag(), exchange);
      }
    }
    isPausing = true;
    connection.retryAfter(
        retry.nextPauseMillis(),
        () -> {
          isPausing = false;
          if (unsent.isEmpty()) {
            outage = null;
          }
          flush();
        });
  }

  /** One stream. What it receives after {@link #dropStream} is ignored. */
  private final class Stream extends ClientCall.Listener<MultiplexResponse> {
    private final ClientCall<MultiplexRequest, MultiplexResponse> call =
        channel.newCall(
            GatewayServiceGrpc.getMultiplexMethod(),
            CallOptions.DEFAULT.withExecutor(connection.loop));
    private final SilenceTimer silence =
        new SilenceTimer(
            connection,
            connection.silenceNanos,
            () -> true,
            () -> reopenOrFail(SilenceTimer.BREAK.asRuntimeException()));
    private boolean isFirst = true;
    private boolean isAccepted;

    void open() {
      call.start(this, new Metadata());
      // The stream is always read, since a watch that falls behind is ended instead.
      call.request(2);
    }

    void write(MultiplexRequest.Builder batch) {
      call.sendMessage(batch.setHeartbeats(isFirst).build());
      isFirst = false;
    }

    @Override
    public void onReady() {
      flushSoon();
    }

    @Override
    public void onHeaders(Metadata headers) {
      if (stream == this) {
        isAccepted = true;
        sent.values().forEach(Exchange::onAccepted);
      }
    }

    @Override
    public void onMessage(MultiplexResponse response) {
      if (stream != this) {
        return;
      }
      outage = null;
      retry.reset();
      silence.reset();
      for (Answer answer : response.getAnswersList()) {
        Exchange exchange = sent.get(answer.getTag());
        if (exchange != null) {
          exchange.onAnswer(answer);
        }
      }
      call.request(1);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (stream == this) {
        reopenOrFail(Retry.asBreak(status, trailers));
      }
    }
  }
}

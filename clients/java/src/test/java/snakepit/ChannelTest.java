package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ManagedChannelBuilder;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.Status.Code;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import snakepit.v1.CreateGameRequest;
import snakepit.v1.HoldDiceRequest;

/** The caller's own channel, options and interceptors. */
final class ChannelTest extends ServerFixture {
  private SnakepitClient beforeEachAttempt(Runnable action) {
    var interceptor =
        new ClientInterceptor() {
          @Override
          public <Q, A> ClientCall<Q, A> interceptCall(
              MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
            action.run();
            return next.newCall(method, options);
          }
        };
    return SnakepitClient.builder(server.url).interceptors(interceptor).build();
  }

  @Test
  void anInterceptorSeesEachAttemptWithTheSameRequestId() throws Exception {
    var tap = new Tap();
    server.kill();
    try (var tapped = tap.on(server.url).build()) {
      var created = threads.submit(() -> soloGame(tapped, ""));
      tap.await(CreateGameRequest.class, 2);
      server.start();
      created.get();
      var ids = tap.all(CreateGameRequest.class).map(CreateGameRequest::getRequestId);
      assertEquals(1, ids.filter(id -> !id.isEmpty()).distinct().count());
    }
  }

  @Test
  void anInterceptorMeetsANewWatcherOnTheCallersThread() throws Exception {
    var thread = new AtomicReference<Thread>();
    try (var traced = beforeEachAttempt(() -> thread.set(Thread.currentThread()))) {
      new Recorder(traced.follow(gameWithEvents(client, 1), 0)).take(1);
      assertSame(Thread.currentThread(), thread.get());
    }
  }

  @Test
  void anInterceptorThatThrowsOnALaterAttemptFailsTheCall() {
    server.kill();
    var attempts = new AtomicInteger();
    Runnable everySecond =
        () -> {
          if (attempts.incrementAndGet() % 2 == 0) {
            throw Status.ABORTED.asRuntimeException();
          }
        };
    try (var faulty = beforeEachAttempt(everySecond)) {
      fails(Code.ABORTED, NO_REASON, () -> soloGame(faulty, ""));
      fails(Code.ABORTED, NO_REASON, faulty.follow("any", 0).forEach(event -> {}));
      var press = HoldDiceRequest.getDefaultInstance();
      fails(Code.ABORTED, NO_REASON, faulty.gateway().gamesAsync().holdDice(press));
    }
  }

  @Test
  void aCancellationThatCrossesABreakStillEndsTheCallAsCancelled() {
    server.kill();
    var tooLate =
        new ClientInterceptor() {
          @Override
          public <Q, A> ClientCall<Q, A> interceptCall(
              MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
            return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
              @Override
              public void cancel(String message, Throwable cause) {}
            };
          }
        };
    try (var racing = SnakepitClient.builder(server.url).interceptors(tooLate).build()) {
      Thread.currentThread().interrupt();
      fails(Code.CANCELLED, NO_REASON, () -> soloGame(racing, ""));
      assertTrue(Thread.interrupted());
    }
  }

  @Test
  void channelOptionsTakeEffect() {
    var builder = SnakepitClient.builder(server.url);
    try (var tiny = builder.channelOptions(channel -> channel.maxInboundMessageSize(8)).build()) {
      fails(Code.RESOURCE_EXHAUSTED, NO_REASON, () -> soloGame(tiny, ""));
    }
  }

  @Test
  void aBalancedChannelOfTheCallersOwnOutlivesACrash() throws Exception {
    var channel = ManagedChannelBuilder.forTarget("dns:///127.0.0.1:" + server.port).usePlaintext();
    var builder = SnakepitClient.builder(channel.defaultLoadBalancingPolicy("round_robin"));
    try (var balanced = builder.build()) {
      var roll = soloGame(balanced, "");
      server.kill();
      var answer = balanced.gamesAsync().rollDiceAndMove(roll);
      server.start();
      assertEquals(2, answer.get().getSequence());
    }
    assertThrows(IllegalArgumentException.class, builder.rootCertificates(Path.of("a"))::build);
    assertThrows(IllegalArgumentException.class, () -> builder.silenceTimeout(Duration.ZERO));
  }
}

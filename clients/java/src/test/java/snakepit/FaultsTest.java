package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static snakepit.ServerFixture.fails;

import com.google.protobuf.Any;
import com.google.rpc.ErrorInfo;
import com.google.rpc.Status;
import io.grpc.Status.Code;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.StatusProto;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import snakepit.v1.ErrorReason;
import snakepit.v1.GameServiceGrpc;
import snakepit.v1.GetGameRequest;
import snakepit.v1.GetGameResponse;
import snakepit.v1.ListGamesRequest;
import snakepit.v1.ListGamesResponse;
import snakepit.v1.WatchGameRequest;
import snakepit.v1.WatchGameResponse;

/** Failures that the real server cannot be made to give, against a stand-in. */
final class FaultsTest {
  private final AtomicReference<Status> nextFailure = new AtomicReference<>();
  private io.grpc.Server server;
  private SnakepitClient client;

  /** It finds any game, and gives the next failure to a list or a watch. */
  private final class StandIn extends GameServiceGrpc.GameServiceImplBase {
    @Override
    public void getGame(GetGameRequest request, StreamObserver<GetGameResponse> caller) {
      caller.onNext(GetGameResponse.getDefaultInstance());
      caller.onCompleted();
    }

    @Override
    public void listGames(ListGamesRequest request, StreamObserver<ListGamesResponse> caller) {
      answer(caller, ListGamesResponse.getDefaultInstance());
    }

    @Override
    public void watchGame(WatchGameRequest request, StreamObserver<WatchGameResponse> caller) {
      answer(caller, WatchGameResponse.getDefaultInstance());
    }

    private <T> void answer(StreamObserver<T> caller, T answer) {
      var failure = nextFailure.getAndSet(null);
      if (failure != null) {
        caller.onError(StatusProto.toStatusRuntimeException(failure));
        return;
      }
      caller.onNext(answer);
      caller.onCompleted();
    }
  }

  @BeforeEach
  void serve() throws IOException {
    var address = new InetSocketAddress("127.0.0.1", 0);
    server = NettyServerBuilder.forAddress(address).addService(new StandIn()).build().start();
    client = ServerFixture.connect("http://127.0.0.1:" + server.getPort(), Server.PATIENCE);
  }

  @AfterEach
  void stop() {
    client.close();
    server.shutdownNow();
  }

  private void failOnce(Code code, String reason) {
    var info = ErrorInfo.newBuilder().setDomain("snakepit").setReason(reason).build();
    nextFailure.set(Status.newBuilder().setCode(code.value()).addDetails(Any.pack(info)).build());
  }

  private int list() {
    return client.games().listGames(ListGamesRequest.getDefaultInstance()).getGamesCount();
  }

  private int watch() {
    try (var events = client.watch("any", 0)) {
      return events.toList().size();
    }
  }

  @Test
  void aFaultInTheServerEndsACallAndAWatcher() {
    failOnce(Code.INTERNAL, "SERVER_FAULT");
    fails(Code.INTERNAL, ErrorReason.ERROR_REASON_SERVER_FAULT, this::list);
    failOnce(Code.INTERNAL, "SERVER_FAULT");
    fails(Code.INTERNAL, ErrorReason.ERROR_REASON_SERVER_FAULT, this::watch);
    failOnce(Code.INTERNAL, "");
    assertEquals(0, list());
  }

  @Test
  void aLimitEndsACallAndNotAWatcher() {
    failOnce(Code.RESOURCE_EXHAUSTED, "LIMIT_REACHED");
    fails(Code.RESOURCE_EXHAUSTED, ErrorReason.ERROR_REASON_LIMIT_REACHED, this::list);
    failOnce(Code.RESOURCE_EXHAUSTED, "LIMIT_REACHED");
    assertEquals(0, watch());
  }
}

package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.Status.Code;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import snakepit.v1.Answer;
import snakepit.v1.Call;
import snakepit.v1.CallError;
import snakepit.v1.GatewayServiceGrpc;
import snakepit.v1.HoldDiceRequest;
import snakepit.v1.HoldDiceResponse;
import snakepit.v1.MultiplexRequest;
import snakepit.v1.MultiplexResponse;
import snakepit.v1.RollDiceAndMoveRequest;
import snakepit.v1.RollDiceAndMoveResponse;
import snakepit.v1.SteerSnakeRequest;
import snakepit.v1.SteerSnakeResponse;

/**
 * The order of a game's calls when one of them fails, which the real server cannot be made to do.
 */
final class GatewayOrderTest {
  private final BlockingQueue<Call> calls = new LinkedBlockingQueue<>();
  private volatile StreamObserver<MultiplexResponse> answers;
  private io.grpc.Server server;
  private SnakepitClient client;

  private final class StandIn extends GatewayServiceGrpc.GatewayServiceImplBase
      implements StreamObserver<MultiplexRequest> {
    @Override
    public StreamObserver<MultiplexRequest> multiplex(StreamObserver<MultiplexResponse> caller) {
      answers = caller;
      return this;
    }

    @Override
    public void onNext(MultiplexRequest batch) {
      calls.addAll(batch.getCallsList());
    }

    @Override
    public void onError(Throwable failure) {}

    @Override
    public void onCompleted() {}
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

  private void answer(Call call, Answer.Builder answer) {
    answers.onNext(MultiplexResponse.newBuilder().addAnswers(answer.setTag(call.getTag())).build());
  }

  private void failOnce(Call call) {
    answer(
        call,
        Answer.newBuilder().setError(CallError.newBuilder().setCode(Code.UNAVAILABLE.value())));
  }

  @Test
  void aSteerThatIsSentAgainIsNotOvertaken() throws Exception {
    var arcade = client.gateway().arcadeAsync();
    arcade.steerSnake(SteerSnakeRequest.newBuilder().setRequestId("first").build());
    arcade.steerSnake(SteerSnakeRequest.newBuilder().setRequestId("second").build());
    Call first = calls.take();
    failOnce(first);
    assertEquals(first, calls.take());
    answer(first, Answer.newBuilder().setSteerSnake(SteerSnakeResponse.getDefaultInstance()));
    assertEquals("second", calls.take().getSteerSnake().getRequestId());
  }

  @Test
  void aRollThatIsRefusedBehindAFailedPressFollowsItAgain() throws Exception {
    var games = client.gateway().gamesAsync();
    var held = games.holdDice(HoldDiceRequest.getDefaultInstance());
    var rolled = games.rollDiceAndMove(RollDiceAndMoveRequest.getDefaultInstance());
    Call press = calls.take();
    Call roll = calls.take();
    var result = RollDiceAndMoveResponse.newBuilder();
    failOnce(press);
    answer(roll, Answer.newBuilder().setRollDiceAndMove(result.setSuccess(false)));

    assertEquals(press, calls.take());
    assertEquals(roll, calls.take());
    answer(press, Answer.newBuilder().setHoldDice(HoldDiceResponse.newBuilder().setSuccess(true)));
    answer(roll, Answer.newBuilder().setRollDiceAndMove(result.setSuccess(true)));
    assertTrue(held.get().getSuccess());
    assertTrue(rolled.get().getSuccess());
  }
}

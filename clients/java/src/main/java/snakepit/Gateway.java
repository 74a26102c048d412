package snakepit;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes a Multiplex stream look like a channel, so that the usual stubs and watchers run on it. */
final class Gateway implements Transport {
  static final Status CLOSED = Status.UNAVAILABLE.withDescription("the gateway is closed");

  final Connection connection;
  final String streamToken;

  // Only connection.loop touches these.
  final Multiplexer multiplexer;
  final Map<String, Lane> lanes = new HashMap<>();
  final Set<GatewayCall<?, ?>> open = new HashSet<>();

  private volatile boolean isClosed;

  Gateway(Connection connection, String streamToken) {
    this.connection = connection;
    this.streamToken = streamToken;
    this.multiplexer = new Multiplexer(connection, connection.channel(streamToken));
  }

  @Override
  public Channel channel(String token) {
    Channel plain = connection.channel(token);
    return new Channel() {
      @Override
      public <Q, A> ClientCall<Q, A> newCall(MethodDescriptor<Q, A> method, CallOptions options) {
        Route route = Route.of(method).orElse(null);
        if (route == null) {
          return plain.newCall(method, options);
        }
        return method.getType() == MethodDescriptor.MethodType.UNARY
            ? new GatewayChange<>(Gateway.this, route, token, connection.withDeadline(options))
            : new GatewayWatch<>(Gateway.this, route, token, options);
      }

      @Override
      public String authority() {
        return plain.authority();
      }
    };
  }

  @Override
  public boolean timesSilence() {
    return true;
  }

  @Override
  public boolean isClosed() {
    return isClosed || connection.isClosed();
  }

  @Override
  public void close() {
    isClosed = true;
    connection.loop.execute(
        () -> {
          var closed = CLOSED.asRuntimeException();
          List.copyOf(open).forEach(call -> call.fail(closed));
          multiplexer.fail(closed);
        });
  }
}

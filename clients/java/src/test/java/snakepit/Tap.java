package snakepit;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** An interceptor that keeps every message that is sent or received. */
final class Tap implements ClientInterceptor {
  private final Queue<Object> messages = new ConcurrentLinkedQueue<>();

  SnakepitClient.Builder on(String url) {
    return SnakepitClient.builder(url).timeout(Server.PATIENCE).interceptors(this);
  }

  <T> Stream<T> all(Class<T> kind) {
    return messages.stream().filter(kind::isInstance).map(kind::cast);
  }

  void await(Class<?> kind, int count) throws InterruptedException {
    while (all(kind).count() < count) {
      Thread.sleep(5);
    }
  }

  @Override
  public <Q, A> ClientCall<Q, A> interceptCall(
      MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
    return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
      @Override
      public void sendMessage(Q request) {
        messages.add(request);
        super.sendMessage(request);
      }

      @Override
      public void start(Listener<A> listener, Metadata headers) {
        super.start(
            new SimpleForwardingClientCallListener<>(listener) {
              @Override
              public void onMessage(A response) {
                messages.add(response);
                super.onMessage(response);
              }
            },
            headers);
      }
    };
  }
}

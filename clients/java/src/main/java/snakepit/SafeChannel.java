package snakepit;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.stub.MetadataUtils;
import java.time.Duration;

/** Gives every call of a generated stub its credentials, and a unary one a deadline and retries. */
final class SafeChannel extends Channel {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final ManagedChannel connection;
  private final Channel authorized;
  private final Duration timeout;

  SafeChannel(ManagedChannel connection, Duration timeout, String token) {
    this.connection = connection;
    this.timeout = timeout;
    var headers = new Metadata();
    if (!token.isEmpty()) {
      headers.put(AUTHORIZATION, "Bearer " + token);
    }
    authorized =
        ClientInterceptors.intercept(
            connection, MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  /** gRPC would drop such a header, and log the secret. */
  static String checkToken(String token) {
    if (token.chars().anyMatch(c -> c < ' ' || c > '~')) {
      throw new IllegalArgumentException(
          "the key or token has a line break or is not printable ASCII");
    }
    return token;
  }

  @Override
  public <Q, A> ClientCall<Q, A> newCall(MethodDescriptor<Q, A> method, CallOptions options) {
    if (method.getType() != MethodDescriptor.MethodType.UNARY) {
      return authorized.newCall(method, options);
    }
    if (options.getDeadline() == null && Context.current().getDeadline() == null) {
      options = options.withDeadlineAfter(NANOSECONDS.convert(timeout), NANOSECONDS);
    }
    return new RetryingCall<>(connection, authorized, method, options);
  }

  @Override
  public String authority() {
    return connection.authority();
  }
}

package snakepit;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptors;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.stub.MetadataUtils;

/** Gives every call of a generated stub its credentials, and a unary one a deadline and retries. */
final class SafeChannel extends Channel {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final Connection connection;
  private final Channel authorized;

  SafeChannel(Connection connection, String token) {
    this.connection = connection;
    var headers = new Metadata();
    if (!token.isEmpty()) {
      headers.put(AUTHORIZATION, "Bearer " + token);
    }
    authorized =
        ClientInterceptors.intercept(
            connection.grpc, MetadataUtils.newAttachHeadersInterceptor(headers));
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
    return new RetryingCall<>(connection, authorized, method, connection.withDeadline(options));
  }

  @Override
  public String authority() {
    return connection.grpc.authority();
  }
}

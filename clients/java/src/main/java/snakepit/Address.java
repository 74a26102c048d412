package snakepit;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannelBuilder;
import io.grpc.TlsChannelCredentials;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;

/** Turns the address that a server prints into the settings of a gRPC channel. */
final class Address {
  private static final String FORM =
      "the server's address must be http://HOST:PORT or https://HOST:PORT";

  private Address() {}

  /** With null for {@code certificates}, TLS trusts those of the JVM. */
  static ManagedChannelBuilder<?> dial(String address, Path certificates) {
    URI uri = parse(address);
    boolean tls = uri.getScheme().equalsIgnoreCase("https");
    int port = uri.getPort() >= 0 ? uri.getPort() : tls ? 443 : 80;
    String host = uri.getHost().replaceAll("[\\[\\]]", "");
    return Grpc.newChannelBuilderForAddress(host, port, credentials(tls, certificates))
        // Pings find a server that vanished, even while no watcher is open to notice a silence.
        .keepAliveTime(20, SECONDS)
        .keepAliveTimeout(10, SECONDS);
  }

  private static URI parse(String address) {
    URI uri;
    try {
      uri = new URI(address);
    } catch (URISyntaxException malformed) {
      // Its message quotes the address, which could hold a password.
      throw new IllegalArgumentException(FORM);
    }
    if (uri.getHost() == null || !address.matches("(?i)https?://[^/@?#]+/*")) {
      throw new IllegalArgumentException(FORM);
    }
    return uri;
  }

  private static ChannelCredentials credentials(boolean tls, Path certificates) {
    if (certificates == null) {
      return tls ? TlsChannelCredentials.create() : InsecureChannelCredentials.create();
    }
    if (!tls) {
      throw new IllegalArgumentException("certificates need an https:// address");
    }
    try {
      return TlsChannelCredentials.newBuilder().trustManager(certificates.toFile()).build();
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }
}

package snakepit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The real server, as a child process. */
final class Server implements AutoCloseable {
  /** Long enough for a restart on a loaded machine. */
  static final Duration PATIENCE = Duration.ofMinutes(1);

  private final List<String> flags;
  private Process process;
  final Path data;
  String url;
  int port;

  Server(Path folder, String... flags) throws IOException {
    this.flags = new ArrayList<>(List.of(flags));
    data = folder.resolve("data");
    this.flags.add("--data=" + data);
    start();
  }

  /** Serves TLS with a new certificate, which it leaves in cert.pem. */
  static Server withTls(Path folder, String key) throws Exception {
    var openssl = new ProcessBuilder("../testdata/make-certificate.sh", folder.toString()).start();
    assertEquals(0, openssl.waitFor());
    return new Server(
        folder,
        "--api-key=" + key,
        "--tls-cert=" + folder + "/cert.pem",
        "--tls-key=" + folder + "/key.pem");
  }

  /** Starts it on the port and the data that it had before, if any. */
  void start() throws IOException {
    String binary = System.getenv().getOrDefault("SNAKEPIT_BIN", "../../target/debug/snakepit");
    var builder = new ProcessBuilder(binary, "serve", "--listen=127.0.0.1:" + port);
    builder.command().addAll(flags);
    builder.environment().clear();
    builder.environment().put("SNAKEPIT_LOG_LEVEL", "warn");
    process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String ready = process.inputReader().readLine();
    assertNotNull(ready, "the server did not start");
    url = ready.replace("listening on ", "");
    port = Integer.parseInt(url.substring(url.lastIndexOf(':') + 1));
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  void terminate() {
    process.destroy();
    process.onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}

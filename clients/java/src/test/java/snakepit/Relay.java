package snakepit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Passes TCP through to a server. While {@code mute} is set, the server's bytes are dropped. */
final class Relay implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final List<Socket> stranded = new CopyOnWriteArrayList<>();
  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"));
  final String url = "http://127.0.0.1:" + listener.getLocalPort();
  volatile boolean mute;

  Relay(Server server) throws IOException {
    threads.submit(() -> accept(server.port));
  }

  /** Drops the server's bytes on the open connections for good. New ones work. */
  void strand() {
    stranded.addAll(sockets);
  }

  /** Breaks the open connections. New ones work. */
  void cut() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    mute = false;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
    threads.shutdown();
  }

  private Void accept(int port) throws IOException {
    while (true) {
      Socket near = listener.accept();
      Socket far = new Socket("127.0.0.1", port);
      sockets.addAll(List.of(far, near));
      threads.submit(() -> near.getInputStream().transferTo(far.getOutputStream()));
      threads.submit(() -> copyAnswers(far, near));
    }
  }

  private Void copyAnswers(Socket far, Socket near) throws IOException {
    var buffer = new byte[65536];
    for (int count; (count = far.getInputStream().read(buffer)) > 0; ) {
      if (!mute && !stranded.contains(far)) {
        near.getOutputStream().write(buffer, 0, count);
      }
    }
    return null;
  }
}

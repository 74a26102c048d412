package snakepit;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** The library's few threads. Each is a daemon and ends when idle, so none needs shutting down. */
final class Threads {
  private static final int POOL_SIZE = 8;

  /** Runs subscribers, unless the client was given an executor. */
  static final Executor SUBSCRIBERS = pool("snakepit-subscriber");

  /** Completes a gateway's futures. A pool of its own, so that a subscriber may wait for one. */
  static final Executor ANSWERS = pool("snakepit-answer");

  private Threads() {}

  /** One thread, which runs its tasks in order. */
  static ScheduledExecutorService newLoop() {
    var loop = new ScheduledThreadPoolExecutor(1);
    loop.setRemoveOnCancelPolicy(true);
    return configure(loop, "snakepit-loop");
  }

  private static Executor pool(String name) {
    return configure(
        new ThreadPoolExecutor(POOL_SIZE, POOL_SIZE, 0, SECONDS, new LinkedBlockingQueue<>()),
        name);
  }

  private static <P extends ThreadPoolExecutor> P configure(P pool, String name) {
    pool.setKeepAliveTime(10, SECONDS);
    pool.allowCoreThreadTimeOut(true);
    pool.setThreadFactory(
        task -> {
          var thread = new Thread(task, name);
          thread.setDaemon(true);
          return thread;
        });
    return pool;
  }
}

package snakepit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the README's programs as they are printed, on the test's own server. */
final class ReadmeTest extends ServerFixture {
  @Test
  void eachProgramRuns(@TempDir Path folder) throws Exception {
    var programs =
        Pattern.compile("(?s)```java\n(.*?)```")
            .matcher(Files.readString(Path.of("README.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    var outputs = List.of("won in \\d+ rolls\\s+", "(rolled [1-6]\\s+)+");
    assertEquals(outputs.size(), programs.size());
    for (int i = 0; i < programs.size(); i++) {
      assertTrue(programs.get(i).contains("http://127.0.0.1:50051"));
      String source = programs.get(i).replace("http://127.0.0.1:50051", server.url);
      String output = run(Files.writeString(folder.resolve("Main.java"), source));
      assertTrue(output.matches(outputs.get(i)), output);
    }
  }

  private static String run(Path source) throws Exception {
    String java = System.getProperty("java.home") + "/bin/java";
    String classpath = System.getProperty("java.class.path");
    Path output = source.resolveSibling("output");
    var process =
        new ProcessBuilder(java, "-XX:TieredStopAtLevel=1", "-cp", classpath, source.toString())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertTrue(process.waitFor(Server.PATIENCE.toSeconds(), TimeUnit.SECONDS));
      assertEquals(0, process.exitValue());
      return Files.readString(output, UTF_8);
    } finally {
      process.destroyForcibly();
    }
  }
}

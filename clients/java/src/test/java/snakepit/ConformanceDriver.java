package snakepit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import snakepit.v1.GameEvent;
import snakepit.v1.WatchFeedRequest;
import snakepit.v1.WatchGameRequest;
import snakepit.v1.WatchSnakeGameRequest;

/** Plays the cases of clients/conformance, whose README has the protocol. */
final class ConformanceDriver {
  public static void main(String[] args) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    var output = new PrintStream(System.out, true, UTF_8);
    var threads = Executors.newCachedThreadPool();
    try {
      for (String line; (line = input.readLine()) != null; ) {
        output.println(play(JsonParser.parseString(line).getAsJsonObject(), threads));
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static JsonObject play(JsonObject scenario, ExecutorService threads) throws Exception {
    var builder =
        SnakepitClient.builder(scenario.get("url").getAsString())
            .token(scenario.get("token").getAsString())
            .timeout(Duration.ofMillis(scenario.get("timeout_ms").getAsLong()))
            .silenceTimeout(Duration.ofMillis(scenario.get("silence_ms").getAsLong()));
    var results = new JsonArray();
    try (var plain = builder.build();
        var client = scenario.get("gateway").getAsBoolean() ? plain.gateway() : plain) {
      var tasks = new ArrayList<Callable<JsonObject>>();
      for (JsonElement task : scenario.getAsJsonArray("tasks")) {
        tasks.add(() -> run(client, task.getAsJsonObject()));
      }
      for (var result : threads.invokeAll(tasks)) {
        results.add(result.get());
      }
    }
    var report = new JsonObject();
    report.add("results", results);
    return report;
  }

  private static JsonObject run(SnakepitClient shared, JsonObject task) throws Exception {
    if (task.get("do").getAsString().equals("dice")) {
      return checkDice(task.getAsJsonArray("events"));
    }
    var client = task.has("token") ? shared.withToken(task.get("token").getAsString()) : shared;
    var result = new JsonObject();
    var messages = new JsonArray();
    result.add("messages", messages);
    try (var stream = messagesOf(client, task)) {
      var taken = task.has("take") ? stream.limit(task.get("take").getAsLong()) : stream;
      for (var each = taken.iterator(); each.hasNext(); ) {
        messages.add(JsonParser.parseString(JsonFormat.printer().print(each.next())));
      }
    } catch (StatusRuntimeException failure) {
      var error = new JsonObject();
      error.addProperty("code", failure.getStatus().getCode().value());
      error.addProperty("reason", Errors.reason(failure).name().replace("ERROR_REASON_", ""));
      error.add("metadata", new Gson().toJsonTree(Errors.metadata(failure)));
      result.add("error", error);
    }
    return result;
  }

  private static Stream<? extends Message> messagesOf(SnakepitClient client, JsonObject task)
      throws InvalidProtocolBufferException {
    JsonElement request = task.get("request");
    return switch (task.get("do").getAsString()) {
      case "call" -> Stream.of(call(client, task));
      case "watch" -> {
        var watch = parse(request, WatchGameRequest.newBuilder());
        yield watch.hasPlayerId()
            ? client.watchAs(watch.getPlayerId(), watch.getGameId(), watch.getAfterSequence())
            : client.watch(watch.getGameId(), watch.getAfterSequence());
      }
      case "watch_snake" ->
          client.watchSnake(parse(request, WatchSnakeGameRequest.newBuilder()).getGameId());
      case "watch_feed" -> client.watchFeed(parse(request, WatchFeedRequest.newBuilder()).build());
      default -> throw new IllegalArgumentException("an unknown task: " + task.get("do"));
    };
  }

  @SuppressWarnings("unchecked") // Every method of the contract takes and gives a message.
  private static Message call(SnakepitClient client, JsonObject task)
      throws InvalidProtocolBufferException {
    String name = task.get("method").getAsString();
    var method =
        (MethodDescriptor<Message, Message>)
            Contract.unaryMethods()
                .filter(each -> each.getFullMethodName().equals(name))
                .findFirst()
                .orElseThrow();
    var prototype = (MethodDescriptor.PrototypeMarshaller<Message>) method.getRequestMarshaller();
    var request = parse(task.get("request"), prototype.getMessagePrototype().newBuilderForType());
    var options = CallOptions.DEFAULT;
    if (task.has("deadline_ms")) {
      options = options.withDeadlineAfter(task.get("deadline_ms").getAsLong(), MILLISECONDS);
    }
    return ClientCalls.blockingUnaryCall(
        client.games().getChannel(), method, options, request.build());
  }

  private static JsonObject checkDice(JsonArray events) throws InvalidProtocolBufferException {
    var history = new ArrayList<GameEvent>();
    for (JsonElement event : events) {
      history.add(parse(event, GameEvent.newBuilder()).build());
    }
    var result = new JsonObject();
    try {
      Dice.Proof proof = Dice.verify(history);
      var shown = new JsonObject();
      shown.addProperty("rolls", proof.rolls());
      shown.addProperty("commitment", proof.commitment());
      shown.addProperty("chosen_by_creator", proof.chosenByCreator());
      result.add("proof", shown);
    } catch (Dice.UnprovenException unproven) {
      result.addProperty("unproven", unproven.getMessage());
    }
    return result;
  }

  private static <B extends Message.Builder> B parse(JsonElement json, B message)
      throws InvalidProtocolBufferException {
    JsonFormat.parser().merge(json.toString(), message);
    return message;
  }
}

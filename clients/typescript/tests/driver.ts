// The client as the shared cases drive it. clients/conformance/README.md gives the protocol.
import { createInterface } from "node:readline";
import {
  create,
  type DescMessage,
  type DescMethod,
  fromJson,
  type JsonValue,
  type MessageInitShape,
  toJson,
} from "@bufbuild/protobuf";
import * as pit from "snakepit";

interface Task {
  do: "call" | "watch" | "watch_snake" | "watch_feed" | "dice";
  method?: string;
  request: JsonValue;
  events: JsonValue[];
  token?: string;
  deadline_ms?: number;
  take?: number;
}

interface Case {
  url: string;
  token?: string;
  timeout_ms?: number;
  silence_ms?: number;
  gateway?: boolean;
  tasks: Task[];
}

type Unary = (request: unknown, options: pit.CallOptions) => Promise<MessageInitShape<DescMessage>>;

const SERVICES = {
  games: pit.GameService,
  arcade: pit.ArcadeService,
  users: pit.UserService,
  matches: pit.MatchService,
  leaderboards: pit.LeaderboardService,
};

function methodOf(name = ""): [keyof typeof SERVICES, DescMethod] {
  for (const [stub, { typeName, methods }] of Object.entries(SERVICES)) {
    const method = methods.find((method) => `${typeName}/${method.name}` === name);
    if (method) return [stub as keyof typeof SERVICES, method];
  }
  throw new Error(`there is no method ${name}`);
}

const json = <T extends DescMessage>(schema: T, message: MessageInitShape<T>): JsonValue =>
  toJson(schema, create(schema, message));

async function* messagesOf(
  task: Task,
  client: pit.Client,
  gateway?: pit.Gateway,
): AsyncGenerator<JsonValue> {
  const watcher = gateway ?? client;
  if (task.do === "call") {
    const [stub, { input, output, localName }] = methodOf(task.method);
    const owner = gateway ?? client[stub];
    const send: Unary = Reflect.get(owner, localName);
    const options = { timeoutMs: task.deadline_ms };
    yield json(output, await send.call(owner, fromJson(input, task.request), options));
  } else if (task.do === "watch") {
    const { gameId, afterSequence, playerId } = fromJson(pit.WatchGameRequestSchema, task.request);
    for await (const event of watcher.watch(gameId, { afterSequence, playerId }))
      yield json(pit.GameEventSchema, event);
  } else if (task.do === "watch_snake") {
    const { gameId } = fromJson(pit.WatchSnakeGameRequestSchema, task.request);
    for await (const update of watcher.watchSnake(gameId))
      yield json(pit.WatchSnakeGameResponseSchema, { update });
  } else {
    for await (const response of client.watchFeed(
      fromJson(pit.WatchFeedRequestSchema, task.request),
    ))
      yield json(pit.WatchFeedResponseSchema, response);
  }
}

async function checkDice({ events }: Task): Promise<object> {
  try {
    const history = events.map((event) => fromJson(pit.GameEventSchema, event));
    const { rolls, commitment, chosenByCreator } = await pit.verifyDice(history);
    return { proof: { rolls, commitment, chosen_by_creator: chosenByCreator } };
  } catch (thrown) {
    if (thrown instanceof pit.UnprovenError) return { unproven: thrown.message };
    throw thrown;
  }
}

async function perform(task: Task, client: pit.Client, gateway?: pit.Gateway): Promise<object> {
  if (task.do === "dice") return checkDice(task);
  const view = { token: task.token };
  const messages: JsonValue[] = [];
  try {
    for await (const message of messagesOf(
      task,
      client.withOptions(view),
      gateway?.withOptions(view),
    ))
      if (messages.push(message) === task.take) break;
    return { messages };
  } catch (thrown) {
    if (!(thrown instanceof pit.ConnectError)) throw thrown;
    const reason = pit.ErrorReason[pit.reasonOf(thrown)];
    return { messages, error: { code: thrown.code, reason, metadata: pit.errorMetadata(thrown) } };
  }
}

for await (const line of createInterface(process.stdin)) {
  const { url, token, timeout_ms, silence_ms, tasks, ...rest }: Case = JSON.parse(line);
  const client = pit.connect(url, { token, timeoutMs: timeout_ms, silenceMs: silence_ms });
  const gateway = rest.gateway ? client.gateway() : undefined;
  const results = await Promise.all(tasks.map((task) => perform(task, client, gateway)));
  client.close();
  console.log(JSON.stringify({ results }));
}

// The visitor's games of both kinds: those of this browser, and those of the user if there is one.
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Client,
  ErrorReason,
  type Game,
  GameStatus,
  type GameSummary,
  type SnakeGameSummary,
  SnakeStatus,
} from "snakepit";
import { withCredentials } from "../calls";
import { failureOf } from "../failure";
import { paths } from "../route";
import { browserSeats, memberToken, type Visited, visitedGames } from "../seats";
import { bestScore, isPiloted, noteScore } from "../snake/best";
import { count, isolated, listed, ordinal } from "../ui/text";
import { userId, userToken } from "../visitor";

/** How many of the browser's games that were last seen unfinished are asked after at one visit. */
const MOST_UNFINISHED = 40;
const MOST_RECENT = 6;
const NAMED_PLAYERS = 3;

export interface Entry {
  id: string;
  kind: Visited["kind"];
  path: string;
  title: string;
  state: string;
  over: boolean;
  createdMs: number;
  score?: number;
  /** Everybody left before it began. */
  empty?: boolean;
}

export interface MyGames {
  unfinished: Entry[];
  recent: Entry[];
  /** The path is unset if the game is gone. */
  best?: { score: number; path?: string };
}

const ms = (time: Timestamp | undefined): number => (time ? timestampMs(time) : 0);

/** Empty if the visitor has no place, several seats, or a win that the entry tells already. */
function myPlaceWords({ gameId, players, outcome }: Game | GameSummary): string {
  const seats = browserSeats(gameId).map(({ playerId }) => playerId);
  const [me, another] = players.filter(
    (it) => seats.includes(it.playerId) || (it.userId && it.userId === userId.value),
  );
  return me?.place && !another && me.playerId !== outcome?.winnerId
    ? `You came ${ordinal(me.place)} · `
    : "";
}

function laddersEntry(game: Game | GameSummary): Entry {
  const { gameId: id, status, players, outcome } = game;
  const names = players.map(({ name }) => isolated(name));
  const others = names.length - NAMED_PLAYERS;
  const winner = players.find(({ playerId }) => playerId === outcome?.winnerId);
  const ended = winner ? `${isolated(winner.name)} won` : "No winner";
  return {
    id,
    kind: "ladders",
    path: paths.game(id),
    title:
      listed(others > 1 ? [...names.slice(0, NAMED_PLAYERS), count(others, "other")] : names) ||
      "An empty lobby",
    state:
      myPlaceWords(game) +
      (outcome ? ended : status === GameStatus.WAITING ? "Waiting for players" : "In play"),
    over: status === GameStatus.OVER,
    empty: players.length === 0,
    createdMs: ms(game.createTime),
  };
}

const SNAKE_STATES: Partial<Record<SnakeStatus, string>> = {
  [SnakeStatus.READY]: "Ready",
  [SnakeStatus.RUNNING]: "In play",
  [SnakeStatus.PAUSED]: "Paused",
};

type Snake = Pick<SnakeGameSummary, "gameId" | "status" | "score" | "createTime">;

function snakeEntry({ gameId: id, status, score, createTime }: Snake, piloted = false): Entry {
  return {
    id,
    kind: "snake",
    path: paths.snake(id),
    title: piloted ? "Snake, by a bot" : "Snake",
    state: `${SNAKE_STATES[status] ?? "Over"}, score ${score}`,
    over: status === SnakeStatus.OVER,
    createdMs: ms(createTime),
    score: piloted ? undefined : score,
  };
}

async function fetchEntry(
  client: Client,
  { id: gameId, kind }: Visited,
  signal: AbortSignal,
): Promise<Entry | undefined> {
  if (kind === "snake") {
    const { game } = await client.arcade.getSnakeGame({ gameId }, { signal });
    if (game) noteScore(game);
    return game && snakeEntry(game, isPiloted(game.settings));
  }
  const { game } = await client.games.getGame({ gameId }, { signal });
  const seats = browserSeats(gameId);
  const isMine = seats.some(
    ({ playerId, hostToken }) =>
      hostToken ||
      game?.players.some((it) => it.playerId === playerId && (!it.left || game.outcome)),
  );
  return game && (isMine || game.outcome) ? laddersEntry(game) : undefined;
}

/** One that cannot be read just now is left out, and spoils no other. */
async function visitedEntry(visited: Visited, signal: AbortSignal): Promise<Entry | undefined> {
  try {
    const token = memberToken(visited.id);
    const entry = await withCredentials((client) => fetchEntry(client, visited, signal), { token });
    if (entry?.over) visited.fate.set("over");
    return entry;
  } catch (thrown) {
    const failure = failureOf(thrown);
    if (failure.unanswered) throw failure;
    if (failure.reason === ErrorReason.GAME_NOT_FOUND) visited.fate.set("gone");
    return undefined;
  }
}

async function browserEntries(signal: AbortSignal): Promise<Entry[]> {
  const visited = visitedGames();
  const whose = (fate: string): Visited[] => visited.filter((it) => it.fate.get() === fate);
  const asked = new Set([
    ...whose("").slice(0, MOST_UNFINISHED),
    ...whose("over").filter(({ id }, place) => place < MOST_RECENT || id === bestScore()?.gameId),
  ]);
  const entries = await Promise.all([...asked].map((game) => visitedEntry(game, signal)));
  return entries.filter((entry) => entry !== undefined);
}

async function userEntries({ games, arcade }: Client, signal: AbortSignal): Promise<Entry[]> {
  const statuses = [GameStatus.WAITING, GameStatus.RUNNING, GameStatus.OVER];
  const pages = statuses.map((status) =>
    games.listGames({ status, withPlayers: true }, { signal }),
  );
  const entries = (await Promise.all(pages)).flatMap((page) => page.games.map(laddersEntry));
  let pageToken = "";
  do {
    const page = await arcade.listSnakeGames({ pageSize: 1000, pageToken }, { signal });
    entries.push(...page.games.map((game) => snakeEntry(game)));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return entries;
}

export async function loadMyGames(signal: AbortSignal): Promise<MyGames> {
  const token = userToken.value;
  const lists = await Promise.all([
    token ? withCredentials((client) => userEntries(client, signal), { token }) : [],
    browserEntries(signal),
  ]);
  const byId = new Map(lists.flat().map((entry) => [entry.id, entry]));
  const entries = [...byId.values()].sort((a, b) => b.createdMs - a.createdMs);
  const over = entries.filter((entry) => entry.over && !entry.empty);
  const scores = over.flatMap(({ score, id }) =>
    score ? { score, path: paths.snakeReplay(id) } : [],
  );
  const [best] = [...scores, bestScore() ?? []].flat().sort((a, b) => b.score - a.score);
  return {
    unfinished: entries.filter((entry) => !entry.over),
    recent: over.slice(0, MOST_RECENT),
    best,
  };
}

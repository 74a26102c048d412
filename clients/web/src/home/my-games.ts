// The visitor's games of both kinds: those of this browser, and those of the user if there is one.
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Client,
  ErrorReason,
  type Game,
  GameStatus,
  type GameSummary,
  type Player,
  type SnakeGameSummary,
  SnakeStatus,
} from "snakepit";
import { call } from "../calls";
import { failureOf } from "../failure";
import { isPlaying, wasUnplayed } from "../ladders/model/state";
import { nameIn, turnWords } from "../ladders/model/words";
import { paths } from "../route";
import { browserSeats, memberToken, type Visited, visitedGames } from "../seats";
import { bestScore, isPiloted, noteScore } from "../snake/best";
import { count, listed, ordinal } from "../ui/text";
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
}

export interface MyGames {
  unfinished: Entry[];
  recent: Entry[];
  /** The path is unset if the game is gone. */
  best?: { score: number; path?: string };
}

const ms = (time: Timestamp | undefined): number => (time ? timestampMs(time) : 0);

function myPlayers({ gameId, players }: Game | GameSummary): Player[] {
  const seats = browserSeats(gameId).map(({ playerId }) => playerId);
  return players.filter(
    (it) => seats.includes(it.playerId) || (it.userId && it.userId === userId.value),
  );
}

/** One who has left an unfinished game has no more part in it. */
const playsIn = (game: Game | GameSummary): boolean =>
  myPlayers(game).some(({ left }) => !left || game.outcome);

function resultWords(game: Game | GameSummary): string {
  const [me, another] = myPlayers(game);
  const winnerId = game.outcome?.winnerId;
  const place =
    me?.place && !another && me.playerId !== winnerId ? `You came ${ordinal(me.place)} · ` : "";
  return place + (winnerId === undefined ? "No winner" : `${nameIn(game, winnerId)} won`);
}

function progressWords(game: Game): string {
  const mine = myPlayers(game).filter(({ left }) => !left);
  const me = mine.find(({ playerId }) => playerId === game.holderId) ?? mine[0];
  if (game.status === GameStatus.WAITING) return `Waiting for players${me ? "" : " · You host"}`;
  const turn = turnWords(
    game,
    me && isPlaying(me) && game.holderId !== undefined ? me.playerId : undefined,
  );
  if (!me) return `${turn} · You host`;
  const where = me.position > 0 ? `on ${me.position} of ${game.board?.cellCount}` : "at the start";
  return `${turn} · ${me.place ? `You came ${ordinal(me.place)}` : `You are ${where}`}`;
}

/** A summary has no positions until its game is over. */
function laddersEntry(game: Game | GameSummary): Entry {
  const { gameId: id, status, players } = game;
  const names = players.map(({ playerId }) => nameIn(game, playerId));
  const others = names.length - NAMED_PLAYERS;
  return {
    id,
    kind: "ladders",
    path: paths.game(id),
    title:
      ("rules" in game && game.rules?.quiz && `A quiz with ${count(names.length, "player")}`) ||
      listed(others > 1 ? [...names.slice(0, NAMED_PLAYERS), count(others, "other")] : names) ||
      "An empty lobby",
    state: game.outcome
      ? resultWords(game)
      : game.$typeName === "snakepit.v1.Game"
        ? progressWords(game)
        : "In play",
    over: status === GameStatus.OVER,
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
  { id: gameId, kind, fate }: Visited,
  signal: AbortSignal,
): Promise<Entry | undefined> {
  if (kind === "snake") {
    const { game } = await client.arcade.getSnakeGame({ gameId }, { signal });
    if (game) noteScore(game);
    return game && snakeEntry(game, isPiloted(game.settings));
  }
  const { game } = await client.games.getGame({ gameId }, { signal });
  if (!game) return undefined;
  const hosts = browserSeats(gameId).some(({ hostToken }) => hostToken);
  if ((hosts || playsIn(game)) && !wasUnplayed(game)) return laddersEntry(game);
  if (game.outcome) fate.set("gone");
  return undefined;
}

/** One that cannot be read just now is left out, and spoils no other. */
async function visitedEntry(visited: Visited, signal: AbortSignal): Promise<Entry | undefined> {
  try {
    const token = memberToken(visited.id);
    const entry = await call((client) => fetchEntry(client, visited, signal), { token });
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

/** The server lists every game in which the user ever had a seat. */
async function userEntry(
  { games, users }: Client,
  summary: GameSummary,
  signal: AbortSignal,
): Promise<Entry[]> {
  const { gameId, outcome } = summary;
  try {
    if (wasUnplayed(summary)) return [];
    if (!playsIn(summary) && !(await users.getSeat({ gameId }, { signal })).hostToken) return [];
    const { game = summary } = outcome ? {} : await games.getGame({ gameId }, { signal });
    return [laddersEntry(game)];
  } catch (thrown) {
    if (failureOf(thrown).unanswered) throw thrown;
    return [];
  }
}

async function userEntries(client: Client, signal: AbortSignal): Promise<Entry[]> {
  const { games, arcade } = client;
  const statuses = [GameStatus.WAITING, GameStatus.RUNNING, GameStatus.OVER];
  const pages = statuses.map((status) =>
    games.listGames({ status, withPlayers: true }, { signal }),
  );
  const summaries = (await Promise.all(pages)).flatMap((page) => page.games);
  const entries = (await Promise.all(summaries.map((it) => userEntry(client, it, signal)))).flat();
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
    token ? call((client) => userEntries(client, signal), { token }) : [],
    browserEntries(signal),
  ]);
  const byId = new Map(lists.flat().map((entry) => [entry.id, entry]));
  const entries = [...byId.values()].sort((a, b) => b.createdMs - a.createdMs);
  const over = entries.filter((entry) => entry.over);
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

// Creating a game and taking seats in it.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { ErrorReason, type Game, type RulesSchema } from "snakepit";
import { firstGlyph } from "../board/token";
import type { Jumps, Track } from "../board/track";
import { call } from "../calls";
import { failureOf } from "../failure";
import { currentGame, playerName, type Seat, saveSeat } from "../storage";

export const MAX_NAME = 64;
export const MAX_SEATS = 256;
export const DEFAULT_SEATS = 8;
export const DEFAULT_TIMEOUT_MS = 30_000;
/** Long enough to see a piece arrive and still beat a bot to the buzzer. */
export const DEFAULT_BOT_DELAY_MS = 1500;

const BOT_NAMES = ["Viper", "Mamba", "Cobra", "Python", "Krait", "Taipan", "Boa", "Adder"];

/** As last typed in this tab. Another tab may be somebody else. */
export const myName = signal(playerName.get());

export interface Plan {
  /** Unset, the name last typed. */
  name?: string;
  /** Unset, the classic board. */
  track?: Track;
  capacities?: Jumps;
  rules: MessageInitShape<typeof RulesSchema>;
  /** The creator's, the bots' and the open ones. */
  seats: number;
  bots: number;
}

interface Entrant {
  name: string;
  piece: string;
  bot: boolean;
}

type Seated = readonly { name: string; piece: string }[];

/** The piece is the name's initial if that is free. Left empty, the server picks one. */
function entrant(name: string, bot: boolean, others: Seated): Entrant {
  const initial = firstGlyph(name.toUpperCase());
  const free = initial.length <= 16 && !others.some(({ piece }) => piece === initial);
  return { name, bot, piece: free ? initial : "" };
}

export function newHuman(others: Seated, name = myName.value): Entrant {
  return entrant(name.replace(/\p{Cc}/gu, " ").trim(), false, others);
}

export function newBot(others: Seated): Entrant {
  const name = BOT_NAMES.find((name) => !others.some((other) => other.name === name));
  return entrant(name ?? `Bot ${others.length + 1}`, true, others);
}

/** Creates a game with this visitor as its host and first player, and returns its id. */
export async function createGame(plan: Plan, requestId: string): Promise<string> {
  const players = [newHuman([], plan.name)];
  for (let bot = 0; bot < plan.bots; bot++) players.push(newBot(players));
  const request = {
    cellCount: plan.track?.cellCount,
    snakes: plan.track?.snakes,
    ladders: plan.track?.ladders,
    cellCapacities: plan.capacities,
    rules: plan.rules,
    players,
    openSeats: plan.seats - players.length,
    requireTokens: true,
    requestId,
  };
  const { gameId, game, playerTokens, hostToken } = await call(({ games }) =>
    games.createGame(request),
  );
  const playerId = game?.players[0]?.playerId ?? 1;
  saveSeat(gameId, { playerId, token: playerTokens[playerId], hostToken });
  currentGame.set(gameId);
  return gameId;
}

/** Seats a person, or with the host's token a bot. */
export async function joinGame(
  game: Game,
  player: Entrant,
  requestId: string,
  token?: string,
): Promise<Seat> {
  const request = { gameId: game.gameId, player, requestId };
  try {
    const joined = await call(({ games }) => games.joinGame(request), { token });
    if (!player.bot) currentGame.set(game.gameId);
    return { playerId: joined.player?.playerId, token: joined.playerToken };
  } catch (thrown) {
    // Somebody with the same initial may have joined a moment earlier.
    if (failureOf(thrown).reason !== ErrorReason.INVALID_FIELD || !player.piece) throw thrown;
    return joinGame(game, { ...player, piece: "" }, requestId, token);
  }
}

// Creating a game and taking seats in it.
import { create } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { ErrorReason, newRequestId, type Options, RulesSchema } from "snakepit";
import { seatName } from "../../account/name";
import { analyse } from "../../board/analysis";
import { firstGlyph } from "../../board/token";
import { CLASSIC, type Jumps, type Track } from "../../board/track";
import { call } from "../../calls";
import { Failure, failureOf, UNWINNABLE } from "../../failure";
import { loadSeat, saveSeat } from "../../seats";
import { readObject } from "../../storage";
import { creatorToken, ownInTab, userToken } from "../../visitor";
import { IDLE_MS, type RulesInit, sharedPresence } from "./house";

export const DEFAULT_SEATS = 8;

const BOT_NAMES = ["Viper", "Mamba", "Cobra", "Python", "Krait", "Taipan", "Boa", "Adder"];

export interface Plan {
  /** Unset, the name last typed. */
  name?: string;
  /** Unset, the classic board. */
  track?: Track;
  capacities?: Jumps;
  rules: RulesInit;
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

export function newHuman(others: Seated, name?: string): Entrant {
  return entrant(seatName(name), false, others);
}

function newBot(others: Seated): Entrant {
  const name = BOT_NAMES.find((name) => !others.some((other) => other.name === name));
  return entrant(name ?? `Bot ${others.length + 1}`, true, others);
}

/** CreateGame takes a board that closed cells wall off, since its host may open them later. */
async function refuseIfWalledOff({ track = CLASSIC, capacities = {}, rules }: Plan): Promise<void> {
  if (!Object.values(capacities).includes(0)) return;
  const { minRolls } = await analyse({ track, capacities, rules: create(RulesSchema, rules) });
  if (minRolls === undefined) throw new Failure(UNWINNABLE, ErrorReason.BOARD_UNWINNABLE);
}

/** Creates a game with this visitor as its host and first player, and returns its id. */
export async function createGame(plan: Plan, requestId: string): Promise<string> {
  await refuseIfWalledOff(plan);
  const me = newHuman([], plan.name);
  const bots: Entrant[] = [];
  while (bots.length < plan.bots) bots.push(newBot([me, ...bots]));
  // Only a join takes its user from the token.
  const token = creatorToken();
  const players = token ? bots : [me, ...bots];
  const isShared = plan.seats > plan.bots + 1;
  const idleMs = isShared ? IDLE_MS.shared : IDLE_MS.alone;
  const request = {
    cellCount: plan.track?.cellCount,
    snakes: plan.track?.snakes,
    ladders: plan.track?.ladders,
    cellCapacities: plan.capacities,
    rules: {
      ...plan.rules,
      idleTimeout: plan.rules.idleTimeout ?? durationFromMs(idleMs),
      playersMayStart: true,
      presence: isShared ? sharedPresence(plan.rules.presence) : undefined,
    },
    players,
    openSeats: plan.seats - players.length,
    requireTokens: true,
    requestId,
  };
  const { gameId, game, playerTokens, hostToken } = await call(
    ({ games }) => games.createGame(request),
    { token },
  );
  const playerId = token ? undefined : (game?.players[0]?.playerId ?? 1);
  saveSeat(gameId, { playerId, token: playerTokens[playerId ?? 0], hostToken });
  if (token) await takeSeat(gameId, me);
  return gameId;
}

async function join(gameId: string, player: Entrant, requestId: string, options: Options) {
  const send = (piece: string) =>
    call(
      ({ games }) => games.joinGame({ gameId, player: { ...player, piece }, requestId }),
      options,
    );
  try {
    return await send(player.piece);
  } catch (thrown) {
    // Somebody with the same initial joined a moment earlier, now or at an earlier try.
    const reasons = [ErrorReason.INVALID_FIELD, ErrorReason.REQUEST_ID_REUSED];
    if (!reasons.includes(failureOf(thrown).reason) || !player.piece) throw thrown;
    return send("");
  }
}

export function seatBot(
  gameId: string,
  others: Seated,
  requestId: string,
  token?: string,
): Promise<unknown> {
  return join(gameId, newBot(others), requestId, { token });
}

/** A join that has had no answer yet. It outlives a reload, and is repeated in place of a new one. */
const joining = (gameId: string) => ownInTab(`join.${gameId}`);

export async function takeSeat(gameId: string, wanted: Entrant): Promise<void> {
  if (!joining(gameId).get())
    joining(gameId).set(JSON.stringify({ ...wanted, requestId: newRequestId() }));
  await finishJoining(gameId);
}

export async function finishJoining(gameId: string, patience: Options = {}): Promise<void> {
  const { name, piece, requestId } = readObject(joining(gameId));
  if (typeof requestId !== "string") return;
  try {
    const player = { name: String(name), piece: String(piece), bot: false };
    const joined = await join(gameId, player, requestId, { ...patience, token: userToken.value });
    const { hostToken } = loadSeat(gameId);
    saveSeat(gameId, { playerId: joined.player?.playerId, token: joined.playerToken, hostToken });
    joining(gameId).set("");
  } catch (thrown) {
    if (!failureOf(thrown).unanswered) joining(gameId).set("");
    throw thrown;
  }
}

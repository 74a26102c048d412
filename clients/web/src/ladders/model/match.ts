// "Play someone now": a seat beside a stranger, or beside a bot if none comes.
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { useLayoutEffect, useState } from "preact/hooks";
import {
  AfterLobbyTimeout,
  BuzzerJudge,
  type Client,
  ErrorReason,
  errorMetadata,
  newRequestId,
  type QuickMatchResponse,
  reasonOf,
} from "snakepit";
import { myName } from "../../account/name";
import { call } from "../../calls";
import { failureOf } from "../../failure";
import { go, paths } from "../../route";
import { saveSeat } from "../../seats";
import { readObject } from "../../storage";
import { ownInBrowser, userToken } from "../../visitor";
import { AMONG_FRIENDS, fairBuzzer } from "./house";
import { newHuman } from "./seating";

/** A stranger's word about a reaction cannot be taken, so lots are drawn. */
const RULES = {
  ...AMONG_FRIENDS,
  buzzer: fairBuzzer(BuzzerJudge.LOTTERY),
  // A bot that came after the window had closed would never be in a draw.
  botDelay: durationFromMs(600),
  lobbyTimeout: durationFromMs(15_000),
  afterLobbyTimeout: AfterLobbyTimeout.SEAT_BOTS,
  presence: { forfeitAfter: durationFromMs(120_000) },
};

/**
 * The request of the latest search, until its game is seen to start. Every tab
 * repeats it in place of a new one, so nobody is matched with themselves.
 */
const search = ownInBrowser("match");

export const isSearchingIn = (gameId: string): boolean => readObject(search).gameId === gameId;

export function forgetMatch(gameId: string): void {
  if (isSearchingIn(gameId)) search.set("");
}

/** The request is kept, since its seat may be there still. */
export function stopSearchingIn(gameId: string): void {
  if (isSearchingIn(gameId)) search.set(JSON.stringify({ ...readObject(search), gameId: "" }));
}

type Match = Pick<QuickMatchResponse, "gameId" | "seats">;

async function ask(
  { matches }: Client,
  { name, requestId }: Record<string, unknown>,
  signal: AbortSignal,
): Promise<Match> {
  const players = [newHuman([], String(name))];
  try {
    const request = { game: { rules: RULES }, players, requestId: String(requestId) };
    return await matches.quickMatch(request, { signal });
  } catch (thrown) {
    const reason = reasonOf(thrown);
    // The user waits there on another device, and the game's page will find that seat.
    if (reason === ErrorReason.ALREADY_SEATED)
      return { gameId: errorMetadata(thrown).game_id ?? "", seats: [] };
    if (!signal.aborted && !failureOf(thrown).unanswered) search.set("");
    throw thrown;
  }
}

async function isLost({ games }: Client, match: Match, signal: AbortSignal): Promise<boolean> {
  const playerId = match.seats[0]?.player?.playerId;
  if (playerId === undefined) return false;
  const { game } = await games.getGame({ gameId: match.gameId }, { signal });
  return (
    Boolean(game?.outcome) || !game?.players.some((it) => it.playerId === playerId && !it.left)
  );
}

/** Returns the game's id. */
async function findMatch(signal: AbortSignal): Promise<string> {
  const token = userToken.value;
  const kept = readObject(search);
  const asking = kept.requestId ? kept : { requestId: newRequestId(), name: myName.value };
  search.set(JSON.stringify(asking));
  const match = await call((client) => ask(client, asking, signal), { token });
  if (kept.requestId && (await call((client) => isLost(client, match, signal), { token }))) {
    // Another tab may have begun the next search already.
    if (readObject(search).requestId === kept.requestId) search.set("");
    return findMatch(signal);
  }
  const { gameId, seats } = match;
  const [seat] = seats;
  if (seat) saveSeat(gameId, { playerId: seat.player?.playerId, token: seat.playerToken });
  search.set(JSON.stringify({ ...asking, gameId }));
  return gameId;
}

/** Gives a task that finds a match and opens it, and that stops if the visitor goes elsewhere. */
export function useMatch(open: (path: string) => void = go): () => Promise<void> {
  const [mounted] = useState(() => new AbortController());
  useLayoutEffect(() => () => mounted.abort(), [mounted]);
  return async () => open(paths.game(await findMatch(mounted.signal)));
}

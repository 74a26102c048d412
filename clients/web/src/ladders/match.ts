// "Play someone now": a seat beside a stranger, or beside a bot if none comes.
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import {
  AfterLobbyTimeout,
  BuzzerJudge,
  type Client,
  ErrorReason,
  errorMetadata,
  type Game,
  newRequestId,
  type QuickMatchResponse,
  reasonOf,
} from "snakepit";
import { call } from "../calls";
import { saveSeat } from "../seats";
import { readObject } from "../storage";
import { ownInTab, userToken } from "../visitor";
import { AMONG_FRIENDS, fairBuzzer } from "./house";
import { myName, newHuman } from "./seating";

/** A stranger's word about a reaction cannot be taken, so lots are drawn. */
const RULES = {
  ...AMONG_FRIENDS,
  buzzer: fairBuzzer(BuzzerJudge.LOTTERY),
  // A bot that came after the window had closed would never be in a draw.
  botDelay: durationFromMs(600),
  lobbyTimeout: durationFromMs(15_000),
  afterLobbyTimeout: AfterLobbyTimeout.SEAT_BOTS,
};
const ASK_AGAIN_WITHIN_MS = 60_000;

/** Until its game is seen to start, asking again repeats this, so nobody is matched with themselves. */
const lastRequest = ownInTab("match");

function recentRequest(): Record<string, unknown> | undefined {
  const kept = readObject(lastRequest);
  return Date.now() - Number(kept.asked) < ASK_AGAIN_WITHIN_MS ? kept : undefined;
}

/** The page was left or reloaded before the answer came. */
export function isMatchUnanswered(): boolean {
  const request = recentRequest();
  return request !== undefined && !request.gameId;
}

export function forgetMatch(gameId: string): void {
  if (readObject(lastRequest).gameId === gameId) lastRequest.set("");
}

export function isMatch({ rules, previousGameId }: Game): boolean {
  const seatsBots = rules?.afterLobbyTimeout === AfterLobbyTimeout.SEAT_BOTS;
  return seatsBots && !rules.playersMayStart && !previousGameId;
}

/** Returns the game's id. */
export async function findMatch(): Promise<string> {
  const asking = recentRequest() ?? {
    requestId: newRequestId(),
    name: myName.value,
    asked: Date.now(),
  };
  lastRequest.set(JSON.stringify(asking));
  const request = {
    game: { rules: RULES },
    players: [newHuman([], String(asking.name))],
    requestId: String(asking.requestId),
  };
  const ask = async ({
    matches,
  }: Client): Promise<Pick<QuickMatchResponse, "gameId" | "seats">> => {
    try {
      return await matches.quickMatch(request);
    } catch (thrown) {
      const reason = reasonOf(thrown);
      if (reason !== ErrorReason.UNSPECIFIED) lastRequest.set("");
      // The user waits there on another device, and the game's page will find that seat.
      if (reason === ErrorReason.ALREADY_SEATED)
        return { gameId: errorMetadata(thrown).game_id ?? "", seats: [] };
      throw thrown;
    }
  };
  const { gameId, seats } = await call(ask, { token: userToken.value });
  const [seat] = seats;
  if (seat) saveSeat(gameId, { playerId: seat.player?.playerId, token: seat.playerToken });
  lastRequest.set(JSON.stringify({ ...asking, gameId }));
  return gameId;
}

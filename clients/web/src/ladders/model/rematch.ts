// "Play again": the server's rematch for a finished game's players, and a like game for the others.
import { useCallback, useEffect, useState } from "preact/hooks";
import { type Game, GameStatus, type Player } from "snakepit";
import { MAX_SEATS } from "../../board/design";
import { call, withCredentials } from "../../calls";
import { browserSeats, loadSeat, memberToken, saveSeat } from "../../seats";
import { useLoaded } from "../../ui/hooks";
import { createGame } from "./seating";
import { endedInLobby } from "./state";

/** A rematch waits 30 seconds for its players, and is mostly asked for soon after the end. */
const POLL = { soonMs: 1500, soonCount: 80, laterMs: 10_000 };

/** Nobody else is still in the game, or none of the other people who played in it. */
export function isDeserted(game: Game, me: Player): boolean {
  const others = game.players.filter(({ playerId }) => playerId !== me.playerId);
  const people = others.filter(({ bot }) => !bot);
  const company = people.length > 0 ? people : others;
  return company.length > 0 && company.every(({ left }) => left);
}

/**
 * The game whose rematch this player would ask for. There is none if they left, if the game never
 * started, or if a rematch would leave them without the company that this game had.
 */
export function rematchOf(
  game: Game,
  me: Player | undefined,
  hasStarted: boolean,
): string | undefined {
  if (!me || me.left) return undefined;
  // Whoever missed this rematch will ask the game before it again.
  if (!hasStarted) return game.previousGameId || undefined;
  return isDeserted(game, me) ? undefined : game.gameId;
}

const tokenIn = (gameId: string, playerId: number | undefined): string | undefined =>
  browserSeats(gameId).find((it) => it.playerId === playerId)?.token;

/**
 * Whether a rematch that this player created would keep the game's leaderboards, once that is known.
 * Only a trusted caller's does. With no user token, only a trusted caller may list them either.
 */
export function useKeepsBoards(
  { gameId, leaderboards }: Game,
  me: Player | undefined,
): boolean | undefined {
  const [playerId, hasBoards] = [me?.playerId, leaderboards.length > 0];
  const listing = useLoaded(
    useCallback(
      async (signal) =>
        hasBoards &&
        playerId !== undefined &&
        withCredentials(
          ({ leaderboards }) => leaderboards.listLeaderboards({ pageSize: 1 }, { signal }),
          { token: tokenIn(gameId, playerId) },
        ),
      [gameId, playerId, hasBoards],
    ),
  );
  return listing.fresh ? Boolean(listing.value) : undefined;
}

/** Takes the player's seat in the rematch of a game, and returns the rematch's id. */
export async function joinRematch(
  of: string,
  playerId: number,
  requestId: string,
): Promise<string> {
  const { gameId, seat } = await call(
    ({ matches }) => matches.rematch({ gameId: of, playerId, requestId }),
    { token: tokenIn(of, playerId) },
  );
  saveSeat(gameId, { playerId, token: seat?.playerToken, hostToken: loadSeat(of).hostToken });
  return gameId;
}

/** Whether the player had a seat in the rematch, and no longer has. */
export const hasLeft = ({ gameId, players }: Game, { playerId }: Player): boolean =>
  [loadSeat(gameId), ...browserSeats(gameId)].some((seat) => seat.playerId === playerId) &&
  !players.some((it) => it.playerId === playerId && !it.left);

/** Creates a game with the same board, rules and seats, and returns its id. */
export function hostLike(game: Game, me: Player | undefined, requestId: string): Promise<string> {
  const bots = Math.min(MAX_SEATS - 1, game.players.filter(({ bot }) => bot).length);
  const seats = Math.max(bots + 1, game.players.length + game.openSeats);
  // Its host decides how long to wait for friends.
  const { $typeName: _, ...same } = game.rules ?? {};
  const rules = { ...same, lobbyTimeout: undefined, afterLobbyTimeout: 0 };
  const board = { track: game.board, capacities: game.cellCapacities };
  return createGame({ ...board, name: me?.name, rules, seats, bots }, requestId);
}

async function fetchRematch(gameId: string, signal: AbortSignal): Promise<Game | undefined> {
  const get = (gameId: string) =>
    withCredentials(({ games }) => games.getGame({ gameId }, { signal, timeoutMs: POLL.laterMs }), {
      token: memberToken(gameId),
    });
  const { rematchGameId } = await get(gameId);
  const next = rematchGameId ? (await get(rematchGameId)).game : undefined;
  return next && !endedInLobby(next) ? next : undefined;
}

/** The rematch of a game, once there is one. A finished game takes no more events, so this asks. */
export function useRematch(gameId: string): Game | undefined {
  const [rematch, setRematch] = useState<Game>();
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const poll = async (): Promise<void> => {
      let known: Game | undefined;
      for (let count = 0; !signal.aborted; count++) {
        // After a failure, the next turn asks again.
        if (!document.hidden) known = await fetchRematch(gameId, signal).catch(() => known);
        setRematch(known);
        if (known && known.status !== GameStatus.WAITING) return;
        const ms = count < POLL.soonCount ? POLL.soonMs : POLL.laterMs;
        await new Promise((resolve) => setTimeout(resolve, ms));
      }
    };
    void poll();
    return () => controller.abort();
  }, [gameId]);
  return rematch;
}

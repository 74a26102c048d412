// "Play again", such that everybody who presses it lands in the same new game.
//
// A finished game takes no more events, so it cannot announce its successor. The players meet at
// a signpost instead: a one-seat game whose request id follows from the old game's, so that
// creating it gives each of them the same one. The first to arrive takes the seat, under the new
// game's id as a name. The new game has a secret request id, so its tokens stay its creator's.
import { ErrorReason } from "../gen/snakepit/v1/common_pb";
import { type Game, GameStatus, type Player } from "../gen/snakepit/v1/game_pb";
import { call, games } from "../net/client";
import { failureOf } from "../net/failure";
import { loadSeat, saveSeat } from "../storage";
import { createGame, joinGame, MAX_SEATS, newHuman, type Plan } from "./seating";

function planLike(game: Game): Plan {
  const bots = Math.min(MAX_SEATS - 1, game.players.filter(({ bot }) => bot).length);
  const seats = Math.max(bots + 1, game.players.length + game.openSeats);
  return {
    track: game.board,
    capacities: game.cellCapacities,
    rules: game.rules ?? {},
    seats,
    bots,
  };
}

async function fetchGame(gameId: string): Promise<Game | undefined> {
  try {
    return (await call((options) => games.getGame({ gameId }, options))).game;
  } catch (thrown) {
    if (failureOf(thrown).reason === ErrorReason.GAME_NOT_FOUND) return undefined;
    throw thrown;
  }
}

async function cancel(gameId: string, token: string | undefined): Promise<void> {
  // This only tidies up, so the rematch goes ahead whatever the answer.
  await call((options) => games.cancelGame({ gameId }, options), { token }).catch(() => {});
}

/** Takes a seat in the game that the signpost names, unless there is none or it has ended. */
async function followSignpost(
  signpostId: string,
  me: Player,
  requestId: string,
): Promise<string | undefined> {
  const nextId = (await fetchGame(signpostId))?.players[0]?.name;
  const next = nextId ? await fetchGame(nextId) : undefined;
  if (!next || next.status === GameStatus.OVER) return undefined;
  if (next.status === GameStatus.WAITING && loadSeat(next.gameId, "tab").playerId === undefined) {
    saveSeat(next.gameId, await joinGame(next, newHuman(next.players, me.name), requestId));
  }
  return next.gameId;
}

/** Returns the new game's id. One who only watched gets a game of their own on the same board. */
export async function playAgain(
  game: Game,
  me: Player | undefined,
  requestId: string,
): Promise<string> {
  const plan = { ...planLike(game), name: me?.name };
  if (!me || plan.seats - plan.bots < 2) return createGame(plan, requestId);

  const request = {
    cellCount: 1,
    openSeats: 1,
    requireTokens: true,
    requestId: `rematch of ${game.gameId}`,
  };
  const signpost = await call((options) => games.createGame(request, options));
  const found = await followSignpost(signpost.gameId, me, requestId);
  if (found) return found;

  const mine = await createGame(plan, requestId);
  try {
    await call((options) =>
      games.joinGame({ gameId: signpost.gameId, player: { name: mine }, requestId }, options),
    );
    await cancel(signpost.gameId, signpost.hostToken);
    return mine;
  } catch (thrown) {
    const { reason } = failureOf(thrown);
    if (reason !== ErrorReason.GAME_FULL && reason !== ErrorReason.WRONG_STATUS) throw thrown;
    const theirs = await followSignpost(signpost.gameId, me, requestId);
    if (theirs) await cancel(mine, loadSeat(mine).hostToken);
    return theirs ?? mine;
  }
}

// Seats that the browser holds under nobody's name. Anybody who has used the browser may have
// taken them, so none is played until the server has said whose it is.
import { type Client, ErrorReason } from "snakepit";
import { call } from "../calls";
import { BadCredentials, failureOf } from "../failure";
import { browserSeats, keepSeat, type Seat, seatIn } from "../seats";
import { inBrowser, inTab, namesFrom, readObject, type Slot } from "../storage";
import { ownInBrowser, ownInTab, userId } from "../visitor";

/** As in `seat.GAME`, `seat.GAME.PLAYER` and `fate.GAME`. */
const gameIn = (name: string): string => name.split(".")[1] ?? "";
const inBrowserFrom = (...starts: string[]): string[] =>
  starts.flatMap((start) => namesFrom("localStorage", start));
const inTabFrom = (...starts: string[]): string[] =>
  starts.flatMap((start) => namesFrom("sessionStorage", start));

const NOTES = ["fate.", "left.", "best", "name"];
const TAB_NOTES = ["seat.", "join.", "match", "key"];

export function hasUnsorted(): boolean {
  return inBrowserFrom("seat.", ...NOTES).length + inTabFrom(...TAB_NOTES).length > 0;
}

/** The user whom the game names for this seat. It is empty for a seat that has none. */
async function userOf(client: Client, gameId: string, { playerId }: Seat): Promise<string> {
  if (playerId === undefined)
    return (await client.arcade.getSnakeGame({ gameId })).game?.userId ?? "";
  const { game } = await client.games.getGame({ gameId });
  const seated = game?.players.find((player) => player.playerId === playerId);
  if (seated) return seated.userId;
  // Whoever left a lobby is named only in its history, and may still be the host.
  for await (const { kind, sequence } of client.watch(gameId)) {
    const came =
      kind.case === "created" ? kind.value.players : kind.case === "joined" ? [kind.value] : [];
    const leaver = came.find((player) => player.playerId === playerId);
    if (leaver) return leaver.userId;
    if (sequence >= (game?.sequence ?? 0)) break;
  }
  return "";
}

/** A user loses nothing when this says no, since GetSeat gives their seat again. */
async function isVisitors(gameId: string, seat: Seat): Promise<boolean> {
  const token = seat.token || seat.hostToken;
  // Only a user can be a host who never had a seat, and the game does not say which user.
  if (!token || (seat.playerId === undefined && seat.hostToken)) return false;
  try {
    const user = await call((client) => userOf(client, gameId, seat), { token });
    return user === "" || user === userId.value;
  } catch (thrown) {
    if (thrown instanceof BadCredentials) return false;
    if (failureOf(thrown).reason === ErrorReason.GAME_NOT_FOUND) return true;
    throw thrown;
  }
}

/** A game that cannot be read just now keeps its seats for the next visit, and spoils no other. */
async function sortGame(gameId: string): Promise<void> {
  try {
    for (const name of inBrowserFrom("seat.").filter((name) => gameIn(name) === gameId)) {
      const seat = seatIn(inBrowser(name));
      // Another tab may have sorted it meanwhile, and its user have signed out.
      if ((await isVisitors(gameId, seat)) && inBrowser(name).get()) keepSeat(gameId, seat);
      inBrowser(name).set("");
    }
  } catch (thrown) {
    if (failureOf(thrown).unanswered) throw thrown;
  }
}

function move(from: Slot, to: Slot, isVisitors: boolean): void {
  const value = from.get();
  from.set("");
  if (isVisitors && !to.get()) to.set(value);
}

/** Gives the visitor each seat that is theirs or no user's, with what goes with it. Erases the rest. */
export async function sortSeats(): Promise<void> {
  const games = new Set(inBrowserFrom("seat.").map(gameIn));
  await Promise.all([...games].map(sortGame));
  for (const name of inBrowserFrom(...NOTES)) {
    const from = inBrowser(name);
    const gameId = gameIn(name) || String(readObject(from).gameId);
    move(from, ownInBrowser(name), name === "name" || browserSeats(gameId).length > 0);
  }
  for (const name of inTabFrom(...TAB_NOTES)) {
    const { token, hostToken } = seatIn(inTab(name));
    const isKept = browserSeats(gameIn(name)).some((seat) => seat.token === token);
    move(inTab(name), ownInTab(name), isKept || !(token || hostToken));
  }
}

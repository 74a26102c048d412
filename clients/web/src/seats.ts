// The seats that the visitor has taken in this browser, with their tokens. Each has a slot of its
// own, so that no tab can write over another's.
import { readObject, type Slot } from "./storage";
import { ownInBrowser, ownInTab, ownNamesFrom } from "./visitor";

/** What a visitor may do in one game. A spectator's seat is empty, and Snake's has only a token. */
export interface Seat {
  playerId?: number;
  token?: string;
  hostToken?: string;
  /** When it was taken, by this browser's clock. */
  taken?: number;
}

export function seatIn(slot: Slot): Seat {
  const { playerId, token, hostToken, taken } = readObject(slot);
  return {
    playerId: typeof playerId === "number" ? playerId : undefined,
    token: typeof token === "string" ? token : undefined,
    hostToken: typeof hostToken === "string" ? hostToken : undefined,
    taken: typeof taken === "number" ? taken : undefined,
  };
}

/** The first that was taken comes first. */
export function browserSeats(gameId: string): Seat[] {
  const names = [`seat.${gameId}`, ...ownNamesFrom(`seat.${gameId}.`)];
  return names.map((name) => seatIn(ownInBrowser(name))).filter((it) => it.token || it.hostToken);
}

/** The seat that this very tab took or chose, so that two tabs can play each other. */
export function tabSeat(gameId: string): Seat | undefined {
  const slot = ownInTab(`seat.${gameId}`);
  return slot.get() ? seatIn(slot) : undefined;
}

/** A new tab borrows one of the browser's, if it can one that is still `inPlay`. */
export function loadSeat(gameId: string, inPlay: (seat: Seat) => boolean = () => true): Seat {
  const seats = browserSeats(gameId);
  const hostToken = seats.find((seat) => seat.hostToken)?.hostToken;
  return tabSeat(gameId) ?? { ...(seats.find(inPlay) ?? seats[0]), hostToken };
}

/** What lets a visitor see a game that is only for its members. */
export function memberToken(gameId: string): string | undefined {
  const [seat] = browserSeats(gameId);
  return seat?.token || seat?.hostToken;
}

export function saveSeat(gameId: string, seat: Seat): void {
  const dated = { taken: Date.now(), ...seat };
  ownInTab(`seat.${gameId}`).set(JSON.stringify(dated));
  if (seat.token || seat.hostToken) keepSeat(gameId, dated);
}

/** Saves a seat as the one that a new tab borrows. The browser's others are kept. */
export function preferSeat(gameId: string, seat: Seat): void {
  const others = browserSeats(gameId).filter(({ playerId }) => playerId !== seat.playerId);
  ownInBrowser(`seat.${gameId}`).set("");
  saveSeat(gameId, seat);
  for (const other of others) keepSeat(gameId, other);
}

/** Stores a seat for every tab, and makes it no tab's choice. */
export function keepSeat(gameId: string, seat: Seat): void {
  const first = ownInBrowser(`seat.${gameId}`);
  const isFirst = !first.get() || seatIn(first).playerId === seat.playerId;
  (isFirst ? first : ownInBrowser(`seat.${gameId}.${seat.playerId}`)).set(JSON.stringify(seat));
}

/** Forgets a host's token that the server has turned down. The visitor's seats stay. */
export function dropHostToken(gameId: string): void {
  const [own, kept] = [tabSeat(gameId), browserSeats(gameId)];
  for (const name of ownNamesFrom(`seat.${gameId}`)) ownInBrowser(name).set("");
  for (const seat of kept) if (seat.token) keepSeat(gameId, { ...seat, hostToken: undefined });
  if (own) saveSeat(gameId, { ...own, hostToken: undefined });
}

export interface Visited {
  id: string;
  kind: "ladders" | "snake";
  /** "over" once the game was found so, and "gone" if it is deleted or not worth listing. */
  fate: Slot;
}

export const fateOf = (gameId: string): Slot => ownInBrowser(`fate.${gameId}`);

/** Every game in which the visitor has a seat in this browser, newest first. */
export function visitedGames(): Visited[] {
  const ids = ownNamesFrom("seat.").map((name) => name.slice("seat.".length));
  const games = ids.filter((id) => !id.includes("."));
  return games
    .map((id) => ({ id, seat: seatIn(ownInBrowser(`seat.${id}`)) }))
    .sort((a, b) => (b.seat.taken ?? 0) - (a.seat.taken ?? 0))
    .map(({ id, seat }) => ({
      id,
      kind: seat.playerId === undefined && !seat.hostToken ? "snake" : "ladders",
      fate: fateOf(id),
    }));
}

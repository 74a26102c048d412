// What the browser remembers: seats with their tokens, the API key, and a few preferences.

export interface Slot {
  get(): string;
  /** The empty string clears the slot. */
  set(value: string): void;
}

/** Holds what a browser with its storage blocked or full would not take, until a reload. */
const unsaved = new Map<string, string>();

function slot(area: "localStorage" | "sessionStorage", name: string): Slot {
  const key = `snakepit.${name}`;
  return {
    get() {
      try {
        return unsaved.get(area + key) ?? window[area].getItem(key) ?? "";
      } catch {
        return "";
      }
    },
    set(value) {
      try {
        if (value) window[area].setItem(key, value);
        else window[area].removeItem(key);
        unsaved.delete(area + key);
      } catch {
        unsaved.set(area + key, value);
      }
    },
  };
}

/** The key opens the whole server, so it goes when the tab closes. */
export const apiKey = slot("sessionStorage", "key");
export const playerName = slot("localStorage", "name");
export const networkAddress = slot("localStorage", "address");
export const boardDraft = slot("localStorage", "draft");
export const snakeChoices = slot("localStorage", "snake");
/** The unfinished game of Snakes and Ladders in which this browser last had a seat. */
export const currentGame = slot("localStorage", "current");

/** What a visitor may do in one game. A spectator's seat is empty. */
export interface Seat {
  playerId?: number;
  token?: string;
  hostToken?: string;
}

/** The JSON object in a slot, or an empty one. */
export function readObject(from: Slot): Record<string, unknown> {
  try {
    return { ...JSON.parse(from.get()) };
  } catch {
    return {};
  }
}

/** A tab's own seat comes first, so two tabs can play each other. A new tab finds the browser's. */
export function loadSeat(gameId: string, within: "tab" | "browser" = "browser"): Seat {
  const tab = slot("sessionStorage", `seat.${gameId}`);
  const { playerId, token, hostToken } = readObject(
    tab.get() || within === "tab" ? tab : slot("localStorage", `seat.${gameId}`),
  );
  return {
    playerId: typeof playerId === "number" ? playerId : undefined,
    token: typeof token === "string" ? token : undefined,
    hostToken: typeof hostToken === "string" ? hostToken : undefined,
  };
}

export function saveSeat(gameId: string, seat: Seat): void {
  const text = JSON.stringify(seat);
  slot("sessionStorage", `seat.${gameId}`).set(text);
  const browser = slot("localStorage", `seat.${gameId}`);
  // A second tab's guest must not displace the host, whose token cannot be had again.
  if (seat.hostToken || (seat.token && !readObject(browser).hostToken)) browser.set(text);
}

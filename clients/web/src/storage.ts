// What the browser remembers, even where its storage is blocked or full.

export interface Slot {
  get(): string;
  /** The empty string clears the slot. */
  set(value: string): void;
}

const PREFIX = "snakepit.";
type Area = "localStorage" | "sessionStorage";

/** Holds what the browser would not take, until a reload. */
const unsaved = {
  localStorage: new Map<string, string>(),
  sessionStorage: new Map<string, string>(),
};

function slot(area: Area, name: string): Slot {
  const key = PREFIX + name;
  return {
    get() {
      try {
        return unsaved[area].get(key) ?? window[area].getItem(key) ?? "";
      } catch {
        return "";
      }
    },
    set(value) {
      try {
        if (value) window[area].setItem(key, value);
        else window[area].removeItem(key);
        unsaved[area].delete(key);
      } catch {
        unsaved[area].set(key, value);
      }
    },
  };
}

export const inBrowser = (name: string): Slot => slot("localStorage", name);
export const inTab = (name: string): Slot => slot("sessionStorage", name);

/** The names of the browser's slots that begin so, in order. */
export function namesFrom(start: string): string[] {
  const keys = new Set(unsaved.localStorage.keys());
  try {
    for (const key of Object.keys(localStorage)) keys.add(key);
  } catch {
    // Blocked, so all that there is has been kept in memory.
  }
  const found = [...keys].filter((key) => key.startsWith(PREFIX + start));
  return found.map((key) => key.slice(PREFIX.length)).sort();
}

/** The JSON object in a slot, or an empty one. */
export function readObject(from: Slot): Record<string, unknown> {
  try {
    return { ...JSON.parse(from.get()) };
  } catch {
    return {};
  }
}

/** The key opens the whole server, so it goes when the tab closes. */
export const apiKey = inTab("key");
export const playerName = inBrowser("name");
export const networkAddress = inBrowser("address");
export const boardDraft = inBrowser("draft");
export const snakeChoices = inBrowser("snake");

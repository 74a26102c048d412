// What the browser remembers, even where its storage is blocked or full.

export interface Slot {
  get(): string;
  /** The empty string clears the slot. */
  set(value: string): void;
}

const PREFIX = "snakepit.";
export const AREAS = ["localStorage", "sessionStorage"] as const;
export type Area = (typeof AREAS)[number];

/** Holds what the browser would not take, until a reload. */
const unsaved = {
  localStorage: new Map<string, string>(),
  sessionStorage: new Map<string, string>(),
};

export function slot(area: Area, name: string): Slot {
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

/** The names of the filled slots that begin so, in order. */
export function namesFrom(area: Area, start: string): string[] {
  const keys = new Set(unsaved[area].keys());
  try {
    for (const key of Object.keys(window[area])) keys.add(key);
  } catch {
    // Blocked, so all that there is has been kept in memory.
  }
  const found = [...keys].filter((key) => key.startsWith(PREFIX + start));
  const names = found.map((key) => key.slice(PREFIX.length));
  return names.filter((name) => slot(area, name).get()).sort();
}

/** The JSON object in a slot, or an empty one. */
export function readObject(from: Slot): Record<string, unknown> {
  try {
    return { ...JSON.parse(from.get()) };
  } catch {
    return {};
  }
}

// These open no game and name nobody, so all who use the browser share them.
export const networkAddress = inBrowser("address");
export const boardDraft = inBrowser("draft");
export const boardEdits = inBrowser("edits");
export const snakeChoices = inBrowser("snake");

// Names, numbers and spans of time as people write them.

/** Unicode's blocks for right-to-left scripts, and its right-to-left mark. */
const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Keeps a name from reordering the text around it. */
export function isolated(name: string): string {
  // These controls, and a paragraph's end, could close the isolate early.
  const plain = name.replace(/[\u202a-\u202e\u2066-\u2069]/g, "").replace(/[\u2028\u2029]/g, " ");
  return RIGHT_TO_LEFT.test(plain) ? `\u2068${plain}\u2069` : plain;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const SUFFIXES: Record<string, string> = { one: "st", two: "nd", few: "rd" };

export const ordinal = (place: number): string =>
  `${place}${SUFFIXES[ORDINALS.select(place)] ?? "th"}`;

export function listed(parts: readonly string[], joint = "and"): string {
  return parts.length > 1
    ? `${parts.slice(0, -1).join(", ")} ${joint} ${parts.at(-1)}`
    : parts.join("");
}

export const sentences = (...parts: (string | false | undefined)[]): string =>
  parts.filter(Boolean).join(" ");

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

export function ago(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= size) ?? [];
  return unit && size ? `${count(Math.floor(ms / size), unit)} ago` : "just now";
}

/** In the largest unit of which there are at least two, or exactly one. */
export function span(ms: number): string {
  const [unit, size] = UNITS.find(([, size]) => ms >= 2 * size || ms === size) ?? ["second", 1000];
  return count(Math.round((ms / size) * 10) / 10, unit);
}

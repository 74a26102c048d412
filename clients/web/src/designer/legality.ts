// What the server would refuse in a design, found while its text is still on the screen.
import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import { Bonus, type Rules, TurnOrder } from "snakepit";
import { capacityFault } from "../board/capacity";
import { type Design, jumpFault, MAX_SEATS } from "../board/design";
import { mixFault } from "../board/mix";
import { pairs, type Track } from "../board/track";

/** What is wrong with a text that should be a board. */
export class NotABoard extends Error {}

const MONTH_MS = 30 * 86_400_000;
type Bounds = readonly [leastMs: number, mostMs: number, words: string];
const DELAY: Bounds = [0, 60_000, "0 to 1 minute"];
const TIMEOUT: Bounds = [100, MONTH_MS, "100 ms to 30 days"];
const LONG_TIMEOUT: Bounds = [1000, MONTH_MS, "1 second to 30 days"];

function checkJumps(track: Track): void {
  for (const field of ["snakes", "ladders"] as const) {
    for (const [from, to] of pairs(track[field])) {
      const down = to < from;
      const backwards = down !== (field === "snakes");
      const fault =
        jumpFault(track.cellCount, from, to) ??
        (backwards ? `${from} leads ${down ? "down" : "up"} to ${to}` : undefined) ??
        (from in track.snakes && from in track.ladders ? `${from} starts a ladder too` : undefined);
      if (fault) throw new NotABoard(`${field}: ${fault}`);
    }
  }
}

function checkRules(rules: Rules): void {
  const { buzzer } = rules;
  if (rules.defaultCapacity < 0) throw new NotABoard("rules.default_capacity: use 1 or more");
  if (buzzer && rules.turnOrder === TurnOrder.ROTATION)
    throw new NotABoard("rules.buzzer: a game played in turns has no buzzer; leave it out");
  const counts: [string, number[], number][] = [
    ["dice", [rules.dice || 1], 4],
    ["enter_on", rules.enterOn, 6],
    ["places", [rules.places || 1], MAX_SEATS],
    ["round_limit", [rules.roundLimit || 1], 100_000],
  ];
  for (const [field, given, most] of counts) {
    if (given.some((it) => it < 1 || it > most))
      throw new NotABoard(`rules.${field}: out of range; use 1 to ${most.toLocaleString("en")}`);
  }
  if (rules.rollAgainOn.some((bonus) => !bonus || !Bonus[bonus]))
    throw new NotABoard("rules.roll_again_on: use DOUBLES, LADDER or BUMP");
  const fault = mixFault(rules);
  if (fault) throw new NotABoard(fault);
  const spans: [string, Duration | undefined, Bounds][] = [
    ["turn_timeout", rules.turnTimeout, TIMEOUT],
    ["lobby_timeout", rules.lobbyTimeout, TIMEOUT],
    ["idle_timeout", rules.idleTimeout, LONG_TIMEOUT],
    ["time_limit", rules.timeLimit, LONG_TIMEOUT],
    ["bot_delay", rules.botDelay, DELAY],
    ["buzzer.rest", buzzer?.rest, DELAY],
    ["buzzer.false_start_lockout", buzzer?.falseStartLockout, DELAY],
    ["buzzer.mover_wait", buzzer?.moverWait, DELAY],
    ["buzzer.window", buzzer?.window, [10, 2000, "10 ms to 2 s"]],
  ];
  for (const [field, given, [least, most, words]] of spans) {
    const ms = given ? durationMs(given) : least;
    if (ms < least || ms > most) throw new NotABoard(`rules.${field}: out of range; use ${words}`);
  }
}

/** Throws NotABoard, which names the field. Loops, and whether it can be won, show in the analysis. */
export function checkDesign({ track, rules, capacities }: Design): void {
  checkJumps(track);
  checkRules(rules);
  for (const [cell, capacity] of pairs(capacities)) {
    const fault = capacityFault(track.cellCount, cell, capacity);
    if (fault) throw new NotABoard(`cell_capacities: ${fault}`);
  }
}

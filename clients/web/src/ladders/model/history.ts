// The whole story of a finished game, for its replay and the check of its dice.
import { durationMs, timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Actor,
  type Game,
  type GameEvent,
  GameStatus,
  type Move,
  type Player,
} from "snakepit";
import { withCapacity } from "../../board/capacity";
import { call } from "../../calls";
import { memberToken } from "../../seats";
import { leaversIn } from "./state";

export interface History {
  events: GameEvent[];
  moves: Move[];
  /** Who made each of the moves. */
  actors: Actor[];
  /** By player, how many moves had been made when that player went out. */
  exits: Map<number, number>;
}

export function loadHistory(gameId: string, signal: AbortSignal): Promise<History> {
  return call(
    async (client) => {
      const history: History = { events: [], moves: [], actors: [], exits: new Map() };
      for await (const event of client.watch(gameId, { signal })) {
        history.events.push(event);
        if (event.kind.case === "moved") {
          history.moves.push(event.kind.value);
          history.actors.push(event.actor);
        }
        for (const leaver of leaversIn(event)) history.exits.set(leaver, history.moves.length);
      }
      return history;
    },
    { token: memberToken(gameId) },
  );
}

/** The players as they stood after the first `made` moves. */
export function playersAt(history: History, players: readonly Player[], made: number): Player[] {
  const positions = new Map<number, number>();
  for (const move of history.moves.slice(0, made)) {
    positions.set(move.playerId, move.toCell);
    for (const bumped of move.bumpedPlayerIds) positions.set(bumped, 0);
  }
  return players.map((player) => ({
    ...player,
    position: positions.get(player.playerId) ?? 0,
    left: (history.exits.get(player.playerId) ?? Number.POSITIVE_INFINITY) <= made,
  }));
}

/** The capacities under which the move after the first `made` was played. */
export function capacitiesAt({ events }: History, made: number): Record<number, number> {
  let [capacities, moves]: [Record<number, number>, number] = [{}, 0];
  for (const { kind } of events) {
    if (kind.case === "moved" && ++moves > made) break;
    if (kind.case === "created") capacities = kind.value.cellCapacities;
    if (kind.case === "capacityChanged")
      capacities = withCapacity(capacities, kind.value.cell, kind.value.capacity);
  }
  return capacities;
}

const NO_PROGRESS = [
  "diceHeld",
  "timedOut",
  "left",
  "capacityChanged",
  "presenceChanged",
  "cancelled",
];

/** The game's idle_timeout in milliseconds, if that is what ended it. */
export function idledOut({ events }: History, { rules }: Game): number | undefined {
  const end = events.at(-1);
  const start = events.findIndex(({ status }) => status === GameStatus.RUNNING);
  const since = events.findLast(
    ({ kind }, index) => index === start || !NO_PROGRESS.includes(kind.case ?? ""),
  )?.time;
  if (end?.kind.case !== "cancelled" || !end.time || !since || !rules?.idleTimeout || start < 0)
    return undefined;
  const limit = durationMs(rules.idleTimeout);
  return timestampMs(end.time) - timestampMs(since) >= limit ? limit : undefined;
}

// Whether closing a cell would keep a game's pieces from the finish.
import type { Game } from "snakepit";
import { analyse } from "../../board/analysis";
import { withCapacity } from "../../board/capacity";
import { designIn } from "../../board/design";
import { isPlaying } from "./state";
import { nameIn } from "./words";

/** Each takes an analysis. A wall that stops any piece nearly always stops one of the last. */
const MOST_CELLS_CHECKED = 8;

async function harmOfClosing(game: Game, cell: number): Promise<string | undefined> {
  const closed = { ...designIn(game), capacities: withCapacity(game.cellCapacities, cell, 0) };
  const lastFirst = game.players.filter(isPlaying).sort((a, b) => a.position - b.position);
  const standing = new Map(lastFirst.map(({ position, playerId }) => [position, playerId]));
  let trap: string | undefined;
  for (const [position, playerId] of [...standing].slice(0, MOST_CELLS_CHECKED)) {
    const { minRolls, expectedRolls } = await analyse(closed, position);
    const name = nameIn(game, playerId);
    if (minRolls === undefined)
      return `Closing ${cell} walls off the finish: no rolls would take ${name} there.`;
    if (expectedRolls === undefined)
      trap ??= `With ${cell} closed, ${name} could get stuck where no rolls lead to the finish.`;
  }
  return trap;
}

/** What the host should know before closing the cell, if anything. */
export function closingWarning(game: Game, cell: number): Promise<string | undefined> {
  return harmOfClosing(game, cell).catch(
    () => `The server did not say whether the finish can be reached with ${cell} closed.`,
  );
}

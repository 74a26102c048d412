// Whether closing a cell would keep a game's pieces from the finish.
import type { Game } from "snakepit";
import { analyse } from "../../board/analysis";
import { withCapacity } from "../../board/capacity";
import { type Design, designIn } from "../../board/design";
import { isPlaying } from "./state";
import { nameIn } from "./words";

/** Each takes an analysis. A wall that stops any piece nearly always stops one of the last. */
const MOST_CELLS_CHECKED = 8;

/** Whether a piece on the cell is sure to finish, may get stuck, or cannot finish. */
async function outlook(design: Design, cell: number): Promise<"sure" | "trap" | "wall"> {
  const { minRolls, expectedRolls } = await analyse(design, cell);
  return minRolls === undefined ? "wall" : expectedRolls === undefined ? "trap" : "sure";
}

async function harmOfClosing(game: Game, cell: number): Promise<string | undefined> {
  const open = designIn(game);
  const closed = { ...open, capacities: withCapacity(open.capacities, cell, 0) };
  const lastFirst = game.players.filter(isPlaying).sort((a, b) => a.position - b.position);
  const standing = new Map(lastFirst.map(({ position, playerId }) => [position, playerId]));
  let trap: string | undefined;
  for (const [position, playerId] of [...standing].slice(0, MOST_CELLS_CHECKED)) {
    const after = await outlook(closed, position);
    if (after === "sure" || after === (await outlook(open, position))) continue;
    const name = nameIn(game, playerId);
    if (after === "wall")
      return `Closing ${cell} walls off the finish: no rolls would take ${name} there.`;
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

// One game in play, as its players know it. A wrong or extra update throws.

/** @import { State } from "./rules.js" */
import assert from "node:assert/strict";
import { hold, NO_SEAT, roll, start } from "./rules.js";

/**
 * A connection to one seat. A call resolves when the server has acknowledged it.
 * @typedef {object} Player
 * @property {(move: "hold" | "roll") => Promise<unknown>} call
 * @property {() => Promise<unknown>} leave
 * @property {Updates} updates
 */

const FIELDS = /** @type {(keyof State)[]} */ (Object.keys(start()));

/** The states that a player was sent, in order, for one reader. */
export class Updates {
  /** @type {State[]} */
  unread = [];
  #wake = () => {};

  /** @param {State} state Copied, since a client may change it in place. */
  add({ first, second, holder, winner, die, turns }) {
    this.unread.push({ first, second, holder, winner, die, turns });
    this.#wake();
  }

  /** @returns {Promise<State>} */
  async next() {
    for (;;) {
      const state = this.unread.shift();
      if (state) return state;
      await new Promise((resolve) => {
        this.#wake = () => resolve(undefined);
      });
    }
  }
}

/** @type {(seen: State, expected: State) => void} */
const check = (seen, expected) => {
  // The full comparison is slow, so it only words the failure.
  if (FIELDS.some((field) => seen[field] !== expected[field])) assert.deepEqual(seen, expected);
};

/**
 * Plays a game to its end, and leaves it.
 * @param {[Player, Player]} players
 * @param {() => Promise<void>} awaitTurn Resolves when the next turn may begin.
 * @param {(began: number, answered: number) => void} note Called for each turn.
 */
export async function play(players, awaitTurn, note) {
  const state = start();
  for (const { updates } of players) check(await updates.next(), state);
  while (state.winner === NO_SEAT) {
    const seat = state.turns % 2 === 0 ? 0 : 1;
    await awaitTurn();
    const began = performance.now();
    await players[seat].call("hold");
    await players[seat].call("roll");
    const answered = performance.now();

    hold(state, seat);
    for (const { updates } of players) check(await updates.next(), state);
    const [one, other] = [await players[0].updates.next(), await players[1].updates.next()];
    assert(one.die >= 1 && one.die <= 6, "a die that cannot be");
    roll(state, seat, one.die);
    check(one, state);
    check(other, state);
    note(began, answered);
  }
  await Promise.all(players.map((player) => player.leave()));
  for (const { updates } of players) assert.equal(updates.unread.length, 0, "an extra update");
}

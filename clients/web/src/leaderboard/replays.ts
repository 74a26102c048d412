// Which of a leaderboard's games the visitor can open. An entry does not say whether its game is
// private or deleted, so each game is asked for.
import { useEffect, useState } from "preact/hooks";
import { ErrorReason, type LeaderboardEntry } from "snakepit";
import { withCredentials } from "../calls";
import { failureOf } from "../failure";
import { recoverSeat } from "../recover-seat";
import { memberToken } from "../seats";
import { userId } from "../visitor";

/** Half of the connections that a browser allows to a host. */
const AT_ONCE = 3;
const CLOSED = [
  ErrorReason.CREDENTIALS_NEEDED,
  ErrorReason.NOT_ALLOWED,
  ErrorReason.GAME_NOT_FOUND,
  ErrorReason.GAME_CORRUPT,
];

async function opens(entry: LeaderboardEntry, signal: AbortSignal): Promise<boolean> {
  const { gameId } = entry;
  try {
    if (entry.userId === userId.value) await recoverSeat(gameId, {}, signal);
    await withCredentials(({ arcade }) => arcade.getSnakeGame({ gameId }, { signal }), {
      token: memberToken(gameId),
    });
    return true;
  } catch (thrown) {
    // After a passing failure the link stays, and the game's own page can try again.
    return !CLOSED.includes(failureOf(thrown).reason);
  }
}

/** By game, whether it opens. A game is missing until the server has answered for it. */
export function useReplays(entries: readonly LeaderboardEntry[]): ReadonlyMap<string, boolean> {
  const [known, setKnown] = useState<ReadonlyMap<string, boolean>>(new Map());
  // biome-ignore lint/correctness/useExhaustiveDependencies: an answer is no reason to start again
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const unknown = entries.filter(({ gameId }) => !known.has(gameId)).values();
    const work = async (): Promise<void> => {
      for (const entry of unknown) {
        const isOpen = await opens(entry, signal);
        if (signal.aborted) return;
        setKnown((before) => new Map(before).set(entry.gameId, isOpen));
      }
    };
    for (let worker = 0; worker < AT_ONCE; worker++) void work();
    return () => controller.abort();
  }, [entries.map(({ gameId }) => gameId).join()]);
  return known;
}

// What a leaderboard, the list of them and a game's page have in common.
import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { LeaderboardKind } from "snakepit";
import { paths } from "../route";
import { Button } from "../ui/controls";
import { type Loaded, useLoaded } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { isolated } from "../ui/text";
import { isAdmitted } from "../visitor";

export const KINDS = {
  wins: { kind: LeaderboardKind.LADDERS_WINS, title: "Ladders wins", unit: "Wins", icon: "ladder" },
  snake: { kind: LeaderboardKind.SNAKE_SCORE, title: "Snake scores", unit: "Score", icon: "snake" },
} as const;
export type Kind = keyof typeof KINDS;

interface Pages<T> extends Loaded<T[]> {
  pages: T[];
  /** The button that loads the next page, if there is one. */
  more: VNode | null;
}

export function usePages<T extends { nextPageToken: string }>(
  load: (pageToken: string | undefined, signal: AbortSignal) => Promise<T>,
): Pages<T> {
  const [earlier, setEarlier] = useState<T[]>([]);
  const loaded = useLoaded(
    useCallback(
      async (signal) => [...earlier, await load(earlier.at(-1)?.nextPageToken, signal)],
      [load, earlier],
    ),
  );
  const pages = loaded.value ?? earlier;
  const more =
    pages.at(-1)?.nextPageToken && !loaded.failure ? (
      <Button inactive={!loaded.fresh} onClick={() => setEarlier(pages)}>
        Show more
      </Button>
    ) : null;
  return { ...loaded, pages, more };
}

/** Names are not unique, and anybody may choose any. An id is one user's alone. */
export function UserId({ id }: { id: string }): VNode {
  return <span class="tag user-id">ID {isolated(id)}</span>;
}

/** A game's leaderboards. They are no links for a visitor whom the server would not show them. */
export function GameBoards({ kind, names }: { kind: Kind; names: string[] }): VNode | null {
  if (names.length === 0) return null;
  return (
    <p class="game-boards">
      <Icon name="trophy" /> {names.length > 1 ? "Leaderboards" : "Leaderboard"}:{" "}
      {names.flatMap((name, index) => [
        index > 0 && ", ",
        isAdmitted() ? (
          <a key={name} href={paths.leaderboard(kind, name)}>
            {name}
          </a>
        ) : (
          name
        ),
      ])}
    </p>
  );
}

export const UNCOUNTED = "The next game will not count for a leaderboard.";

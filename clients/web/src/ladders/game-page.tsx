// The page of one game of Snakes and Ladders, from its lobby to its replay.
import type { VNode } from "preact";
import { GameStatus } from "snakepit";
import { quizPathFor } from "../route";
import { useRunning } from "../ui/hooks";
import { Reconnecting, Unopened } from "../ui/problem";
import { Redirect } from "../ui/redirect";
import { Deposal } from "./exits";
import { Finish } from "./finish";
import { Lobby } from "./lobby";
import { Table } from "./model/table";
import { Play } from "./play";
import { Search } from "./search";

export function GamePage({ id }: { id: string }): VNode {
  const table = useRunning(() => new Table(id));
  const view = table.view.value;
  if (!view || table.subscription.failure.value)
    return <Unopened subscription={table.subscription} />;
  const { game, spoken } = view;
  if (game.rules?.quiz) return <Redirect to={quizPathFor(id, table.seat.value)} />;
  // Only its events tell whether such a match had started.
  const mayBeUnstarted = game.quickMatch && game.outcome && game.rolls === 0 && !view.end;
  if (mayBeUnstarted && !table.isInLobby) return <Unopened subscription={table.subscription} />;
  return (
    <>
      <Reconnecting subscription={table.subscription} />
      <Deposal table={table} />
      {game.quickMatch && (table.isInLobby || table.isUnseated) ? (
        <Search table={table} game={game} />
      ) : game.outcome ? (
        <Finish table={table} view={view} outcome={game.outcome} />
      ) : game.status === GameStatus.WAITING ? (
        <Lobby table={table} game={game} />
      ) : (
        <Play table={table} view={view} />
      )}
      <div class="unseen" role="log" aria-live="polite" aria-label="Announcements">
        {spoken.map(({ sequence, text }) => (
          <p key={sequence}>{text}</p>
        ))}
      </div>
    </>
  );
}

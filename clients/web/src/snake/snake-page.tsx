// The page of one game of Snake.
import type { VNode } from "preact";
import { type SnakeGame, SnakeStatus } from "snakepit";
import { useRunning, useTitle } from "../ui/hooks";
import { Reconnecting, Unopened } from "../ui/problem";
import { isolated, sentences } from "../ui/text";
import { isPiloted } from "./best";
import { Ending, endWords } from "./ending";
import { Live, queuedWords } from "./live";
import { Session } from "./session";

/** It changes with each meal and each status, and not with each tick. */
function announcement(game: SnakeGame): string {
  const { status, score, end, food, settings } = game;
  if (status === SnakeStatus.OVER) return `${endWords(end)} Score ${score}.`;
  if (status === SnakeStatus.PAUSED) return sentences(`Paused. Score ${score}.`, queuedWords(game));
  if (isPiloted(settings) || !food?.cell) return "";
  return `Score ${score}. Next: ${isolated(food.kind)}, row ${food.cell.row + 1}, column ${food.cell.column + 1}.`;
}

export function SnakePage({ id, replay }: { id: string; replay: boolean }): VNode {
  useTitle("Snake");
  const session = useRunning(() => new Session(id));
  const { game, due } = session.picture.value;
  if (!game?.settings || session.subscription.failure.value)
    return <Unopened subscription={session.subscription} />;
  const shown = { session, game, settings: game.settings };
  return (
    <>
      <Reconnecting subscription={session.subscription} />
      {game.status === SnakeStatus.OVER ? (
        <Ending {...shown} replay={replay} />
      ) : (
        <Live {...shown} due={due} />
      )}
      <p class="unseen" role="status">
        {announcement(game)}
      </p>
    </>
  );
}

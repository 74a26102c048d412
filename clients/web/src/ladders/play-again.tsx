// The way on from a finished game, and news of its rematch.
import type { VNode } from "preact";
import { ErrorReason, type Game, GameStatus, type Player } from "snakepit";
import { go, paths } from "../route";
import { Button } from "../ui/controls";
import { useAction } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { listed } from "../ui/text";
import { hostLike, isDeserted, joinRematch, rematchOf, useRematch } from "./rematch";
import { nameIn } from "./words";

interface PlayAgainProps {
  game: Game;
  me: Player | undefined;
  settling: boolean;
}

function newsOf(rematch: Game): string {
  const back = rematch.players.filter(({ bot }) => !bot).map((it) => nameIn(rematch, it.playerId));
  if (rematch.status !== GameStatus.WAITING || back.length === 0) return "There is a rematch.";
  return `${listed(back)} ${back.length > 1 ? "want" : "wants"} a rematch.`;
}

export function PlayAgain({ game, me, settling }: PlayAgainProps): VNode {
  const [joining, hosting] = [useAction(), useAction()];
  const of = rematchOf(game, me);
  const rematch = useRematch(of ?? game.gameId);
  const waiting = rematch?.status === GameStatus.WAITING;
  const seated = rematch?.players.some(({ playerId, left }) => playerId === me?.playerId && !left);
  const refusal = joining.failure?.reason;
  const shutOut =
    (rematch && !waiting && (!seated || rematch.outcome)) ||
    refusal === ErrorReason.GAME_FULL ||
    refusal === ErrorReason.PLAYER_NOT_IN_GAME;
  const mayJoin = of && me && !shutOut;
  const again = (): void => {
    if (mayJoin) joining.run(async (id) => go(paths.game(await joinRematch(of, me.playerId, id))));
    else hosting.run(async (id) => go(paths.game(await hostLike(game, me, id))));
  };
  const wasLate =
    of && me && rematch && !waiting && !rematch.players.some((it) => it.playerId === me.playerId);
  return (
    <>
      <Button kind="primary" inactive={joining.busy || hosting.busy || settling} onClick={again}>
        {mayJoin ? "Play again" : "Play this board"}
      </Button>
      <div role="status">
        {me && !me.left && isDeserted(game, me) && (
          <p>With your rivals gone, there is no rematch.</p>
        )}
        {rematch && (
          <p>
            {wasLate ? "The rematch waited 30 seconds, and started without you." : newsOf(rematch)}{" "}
            {!mayJoin && <a href={paths.game(rematch.gameId)}>Watch the rematch</a>}
          </p>
        )}
      </div>
      <Problem of={joining} />
      <Problem of={hosting} />
    </>
  );
}

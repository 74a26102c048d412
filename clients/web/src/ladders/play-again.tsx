// The way on from a finished game, and news of its rematch.
import type { VNode } from "preact";
import { ErrorReason, type Game, GameStatus, type Player } from "snakepit";
import { UNCOUNTED } from "../leaderboard/parts";
import { go, paths } from "../route";
import { keepSeat, memberToken } from "../seats";
import { Button } from "../ui/controls";
import { useAction } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { listed } from "../ui/text";
import { isAdmitted } from "../visitor";
import { useMatch } from "./model/match";
import {
  hasLeft,
  hostLike,
  isDeserted,
  joinRematch,
  rematchOf,
  useKeepsBoards,
  useRematch,
} from "./model/rematch";
import type { Table } from "./model/table";
import { nameIn } from "./model/words";

interface PlayAgainProps {
  table: Table;
  game: Game;
  settling: boolean;
}

function newsOf(rematch: Game, me: Player | undefined): string {
  if (me && hasLeft(rematch, me)) return "You are out of the rematch.";
  const isIn = rematch.players.some(({ playerId }) => playerId === me?.playerId);
  if (me && !isIn && rematch.status !== GameStatus.WAITING)
    return "The rematch started without you.";
  const back = rematch.players.filter(({ bot }) => !bot).map((it) => nameIn(rematch, it.playerId));
  if (rematch.status !== GameStatus.WAITING || back.length === 0) return "There is a rematch.";
  return `${listed(back)} ${back.length > 1 ? "want" : "wants"} a rematch.`;
}

/** A quick match, or a rematch that no player could have started, as a quick match's is. */
const isAmongStrangers = ({ quickMatch, previousGameId, rules }: Game): boolean =>
  quickMatch || (previousGameId !== "" && !rules?.playersMayStart);

export function PlayAgain({ table, game, settling }: PlayAgainProps): VNode {
  const [joining, leaving] = [useAction(), useAction()];
  const match = useMatch();
  const { me, hasStarted } = table;
  const of = rematchOf(game, me, hasStarted);
  const rematch = useRematch(of ?? game.gameId);
  const waiting = rematch?.status === GameStatus.WAITING;
  const seated = rematch?.players.some(({ playerId, left }) => playerId === me?.playerId && !left);
  const refusal = joining.failure?.reason;
  const shutOut =
    (rematch && !waiting && (!seated || rematch.outcome)) ||
    (rematch && me && hasLeft(rematch, me)) ||
    refusal === ErrorReason.WRONG_STATUS ||
    refusal === ErrorReason.GAME_FULL ||
    refusal === ErrorReason.PLAYER_NOT_IN_GAME;
  // After a rematch that never started, another is worth the wait only if somebody is in it.
  const mayJoin = of && me && !shutOut && (hasStarted || rematch);
  const keepsBoards = useKeepsBoards(game, me);
  const counts = Boolean(mayJoin) && (rematch ? rematch.leaderboards.length > 0 : keepsBoards);
  const again = (): void => {
    if (mayJoin) joining.run(async (id) => go(paths.game(await joinRematch(of, me.playerId, id))));
    else leaving.run(async (id) => go(paths.game(await hostLike(game, me, id))));
  };
  const inactive = joining.busy || leaving.busy || settling;
  const seek = me && isAmongStrangers(game) && isAdmitted() && (
    <Button
      kind={mayJoin ? undefined : "primary"}
      inactive={inactive}
      onClick={() => leaving.run(match)}
    >
      Play someone new
    </Button>
  );
  const keepHosting = (gameId: string): void => {
    const { hostToken } = table.seat.value;
    if (hostToken && !memberToken(gameId)) keepSeat(gameId, { hostToken, taken: Date.now() });
  };
  return (
    <>
      {!mayJoin && seek}
      <Button kind={mayJoin || !seek ? "primary" : undefined} inactive={inactive} onClick={again}>
        {mayJoin ? "Play again" : "Play this board"}
      </Button>
      {mayJoin && seek}
      <div role="status">
        {game.leaderboards.length > 0 && counts !== undefined && (
          <p class="hint">{counts ? "The rematch counts for the leaderboard too." : UNCOUNTED}</p>
        )}
        {hasStarted && me && !me.left && isDeserted(game, me) && (
          <p>With your rivals gone, there is no rematch.</p>
        )}
        {rematch && (
          <p>
            {newsOf(rematch, of ? me : undefined)}{" "}
            {!mayJoin && (
              <a href={paths.game(rematch.gameId)} onClick={() => keepHosting(rematch.gameId)}>
                Watch the rematch
              </a>
            )}
          </p>
        )}
      </div>
      <Problem of={joining} />
      <Problem of={leaving} />
    </>
  );
}

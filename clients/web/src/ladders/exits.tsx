// The ways out of an unfinished game: leaving it and, for the host, ending or cancelling it.
import type { VNode } from "preact";
import { GameStatus } from "snakepit";
import { call } from "../calls";
import { ConfirmButton } from "../ui/controls";
import { useAction } from "../ui/hooks";
import { Problem } from "../ui/problem";
import type { Table } from "./model/table";
import type { Exit } from "./model/words";

export async function leaveGame({ id: gameId, seat }: Table, requestId: string): Promise<void> {
  const { token, playerId } = seat.value;
  await call(({ games }) => games.leaveGame({ gameId, playerId, requestId }), { token });
}

const UNWANTED_EXITS: Partial<Record<Exit, string>> = {
  removed: "You were removed from this game.",
  away: "You were away for too long, and lost your seat.",
};

export function Removal({ table: { exit } }: { table: Table }): VNode | null {
  const text = exit && UNWANTED_EXITS[exit];
  return text ? (
    <p class="note" role="alert">
      {text}
    </p>
  ) : null;
}

export function Deposal({ table }: { table: Table }): VNode | null {
  return table.isDeposed.value && !table.view.value?.game.outcome ? (
    <p class="note refusal" role="alert">
      You cannot host this game: the server does not accept the host's token that this browser had.
    </p>
  ) : null;
}

export function Exits({ table }: { table: Table }): VNode {
  const action = useAction(table.me?.left);
  const { me, id: gameId } = table;
  const { hostToken } = table.seat.value;
  const leave = (requestId: string): Promise<void> => leaveGame(table, requestId);
  const cancel = (requestId: string): Promise<unknown> =>
    call(({ games }) => games.cancelGame({ gameId, requestId }), { token: hostToken });
  const end = (requestId: string): Promise<unknown> =>
    call(({ games }) => games.endGame({ gameId, requestId }), { token: hostToken });
  const game = table.view.value?.game;
  // With everybody at the start there is nobody to rank, and ending would only cancel.
  const hasLeader = game?.players.some(
    ({ position, left, place }) => place > 0 || (position > 0 && !left),
  );
  const mayEnd = hostToken && game?.status === GameStatus.RUNNING && hasLeader;
  // Once somebody has finished, cancelling would rank the players just as ending does.
  const mayCancel = hostToken && !game?.players.some(({ place }) => place > 0);
  return (
    <>
      <div class="row exits">
        {me && !me.left && <ConfirmButton text="Leave" onConfirm={() => action.run(leave)} />}
        {mayEnd && <ConfirmButton text="End game" onConfirm={() => action.run(end)} />}
        {mayCancel && <ConfirmButton text="Cancel game" onConfirm={() => action.run(cancel)} />}
      </div>
      {mayEnd && (
        <p class="hint">
          Ending ranks the players as they stand.{mayCancel && " Cancelling leaves no winner."}
        </p>
      )}
      <Problem of={action} />
    </>
  );
}

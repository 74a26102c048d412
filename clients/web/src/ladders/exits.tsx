// The ways out of an unfinished game: leaving it and, for the host, ending it.
import type { VNode } from "preact";
import { call } from "../calls";
import { resignation } from "../seats";
import { ConfirmButton } from "../ui/controls";
import { useAction } from "../ui/hooks";
import { Problem } from "../ui/problem";
import type { Table } from "./table";

export async function leaveGame({ id: gameId, seat }: Table, requestId: string): Promise<void> {
  const { token, playerId } = seat.value;
  resignation(gameId, playerId).set("yes");
  await call(({ games }) => games.leaveGame({ gameId, playerId, requestId }), { token });
}

export function Removal({ table }: { table: Table }): VNode | null {
  return table.wasRemoved ? (
    <p class="note" role="alert">
      You were removed from this game.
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
  return (
    <>
      <div class="row exits">
        {me && !me.left && <ConfirmButton text="Leave" onConfirm={() => action.run(leave)} />}
        {hostToken && <ConfirmButton text="End the game" onConfirm={() => action.run(cancel)} />}
      </div>
      <Problem of={action} />
    </>
  );
}

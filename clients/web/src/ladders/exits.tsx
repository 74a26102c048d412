// The ways out of an unfinished game: leaving it and, for the host, ending it.
import type { VNode } from "preact";
import { call } from "../calls";
import { currentGame } from "../storage";
import { ConfirmButton } from "../ui/controls";
import { useAction } from "../ui/hooks";
import { Problem } from "../ui/problem";
import type { Table } from "./table";

export function Exits({ table }: { table: Table }): VNode {
  const action = useAction();
  const { me, id: gameId } = table;
  const { token, hostToken, playerId } = table.seat.value;
  const leave = async (requestId: string): Promise<void> => {
    await call(({ games }) => games.leaveGame({ gameId, playerId, requestId }), { token });
    currentGame.set("");
  };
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

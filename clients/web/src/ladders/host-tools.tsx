// What the host can do to a game in play.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Client, Game } from "snakepit";
import { CapacityEditor } from "../board/capacity-editor";
import { designIn } from "../board/design";
import { call } from "../calls";
import { Button, ConfirmButton } from "../ui/controls";
import { useAction } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { isPlaying } from "./model/state";
import type { Table } from "./model/table";
import { closingWarning } from "./model/walls";
import { nameIn } from "./model/words";

/** On a phone it opens below the fold, so it brings itself into view. */
function Warning({ text, onAnswer }: { text: string; onAnswer: (closes: boolean) => void }): VNode {
  const note = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    note.current?.focus({ preventScroll: true });
    note.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <div class="note problem" ref={note} tabIndex={-1}>
      <p role="alert">{text}</p>
      <div class="row fill">
        <Button onClick={() => onAnswer(false)}>Leave it open</Button>
        <Button kind="danger" onClick={() => onAnswer(true)}>
          Close it anyway
        </Button>
      </div>
    </div>
  );
}

export function HostTools({ table, game }: { table: Table; game: Game }): VNode | null {
  const action = useAction(game.sequence);
  const [doubt, setDoubt] = useState<{ cell: number; warning: string }>();
  const title = useRef<HTMLElement>(null);
  const { hostToken: token, playerId: myId } = table.seat.value;
  if (!token) return null;
  const { gameId } = game;
  const order = (task: (games: Client["games"]) => Promise<unknown>): Promise<unknown> =>
    call(({ games }) => task(games), { token });
  const remove = (playerId: number): void =>
    action.run((requestId) => order((games) => games.leaveGame({ gameId, playerId, requestId })));
  const setCapacity = (cell: number, capacity?: number, warned = false): void =>
    action.run(async (requestId) => {
      setDoubt(undefined);
      const warning = capacity === 0 && !warned && (await closingWarning(game, cell));
      if (warning) setDoubt({ cell, warning });
      else await order((games) => games.setCellCapacity({ gameId, cell, capacity, requestId }));
    });
  const answer = (closes: boolean): void => {
    title.current?.focus({ preventScroll: true });
    setDoubt(undefined);
    if (closes && doubt) setCapacity(doubt.cell, 0, true);
  };
  const others = game.players.filter((it) => isPlaying(it) && it.playerId !== myId);
  return (
    <details class="card">
      <summary ref={title}>Host's tools</summary>
      <div class="row">
        {others.map(({ playerId }) => (
          <ConfirmButton
            key={playerId}
            text={`Remove ${nameIn(game, playerId)}`}
            onConfirm={() => remove(playerId)}
          />
        ))}
      </div>
      <CapacityEditor design={designIn(game)} busy={action.busy} onSet={setCapacity} />
      {action.busy && (
        <p class="hint" role="status">
          One moment…
        </p>
      )}
      {doubt && <Warning text={doubt.warning} onAnswer={answer} />}
      <Problem of={action} />
    </details>
  );
}

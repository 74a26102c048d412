// A game in progress.
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { type Game, TurnOrder } from "snakepit";
import { Badge } from "../board/token";
import { paths } from "../route";
import { Button } from "../ui/controls";
import { useAction, useTitle } from "../ui/hooks";
import { Invite } from "../ui/invite";
import { Problem } from "../ui/problem";
import { isolated } from "../ui/text";
import { Buzzer, Countdown } from "./buzzer";
import { Exits } from "./exits";
import { GameBoard, MoveLog, News, PlayerList, RuleList } from "./parts";
import type { Table, View } from "./table";
import { nameIn } from "./words";

function headline(game: Game, myId: number | undefined): string {
  if (game.holderId === undefined)
    return myId === undefined ? "The dice are free" : "Buzz for the dice!";
  const mine = game.holderId === myId;
  const name = nameIn(game, game.holderId);
  if (game.rules?.turnOrder === TurnOrder.ROTATION) return mine ? "Your turn" : `${name}'s turn`;
  return mine ? "You have the dice" : `${name} has the dice`;
}

/** A game made through the API without tokens lets anybody act for any player. */
function OpenSeats({ table, game }: { table: Table; game: Game }): VNode {
  return (
    <div class="row">
      {game.players
        .filter(({ bot, left }) => !bot && !left)
        .map(({ playerId, name }) => (
          <Button key={playerId} onClick={() => table.sit({ playerId })}>
            <span class="name">Play as {isolated(name)}</span>
          </Button>
        ))}
    </div>
  );
}

export function Play({ table, view }: { table: Table; view: View }): VNode {
  const { game, log, arrivals } = view;
  const { me } = table;
  const action = useAction();
  const myId = me && !me.left ? me.playerId : undefined;
  const title = headline(game, myId);
  useTitle(title);
  // The lobby may have been scrolled far down.
  useEffect(() => {
    scrollTo(0, 0);
  }, []);
  const seat = game.players.findIndex(({ playerId }) => playerId === game.holderId);
  const holder = game.players[seat];
  const lastMove = log.findLast(({ move }) => move)?.move;
  return (
    <div class="table">
      <div class="stage">
        <GameBoard game={game} arrivals={arrivals} follow={holder?.position ?? lastMove?.toCell} />
      </div>
      <div class="side">
        <section class="card console">
          <div class="status">
            {holder && <Badge seat={seat} piece={holder.piece} />}
            <h1>{title}</h1>
            <Countdown game={game} />
          </div>
          <News line={log.at(-1)} otherwise="Everybody is at the start." />
          {myId === undefined ? (
            <p class="watching">{me ? "You are out, and watching." : "You are watching."}</p>
          ) : (
            <Buzzer table={table} game={game} playerId={myId} action={action} />
          )}
          <Problem of={action} />
        </section>
        <PlayerList game={game} me={me} />
        {!me && !game.requireTokens && <OpenSeats table={table} game={game} />}
        <MoveLog log={log} />
        <details class="card">
          <summary>Rules, link and leaving</summary>
          <RuleList game={game} />
          <Invite path={paths.game(table.id)} />
          <p class="hint">
            The dice are already fixed, under the commitment{" "}
            <code>{game.randomness?.commitment}</code>
          </p>
          <Exits table={table} />
        </details>
      </div>
    </div>
  );
}

// A game in progress.
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { type Game, type Player, TurnOrder } from "snakepit";
import { Badge } from "../board/token";
import { paths } from "../route";
import { loadSeat } from "../seats";
import { useAction, useTitle } from "../ui/hooks";
import { Invite } from "../ui/invite";
import { Problem } from "../ui/problem";
import { ordinal } from "../ui/text";
import { Buzzer } from "./buzzer";
import { Countdown } from "./countdown";
import { Exits, Removal } from "./exits";
import { HostTools } from "./host-tools";
import { OtherSeats } from "./other-seats";
import { GameBoard, MoveLog, News, PlayerList, RuleList } from "./parts";
import { isPlaying } from "./state";
import type { Table, View } from "./table";
import { nameIn, roundWords } from "./words";

function headline(game: Game, myId: number | undefined): string {
  if (game.holderId === undefined)
    return myId === undefined ? "The dice are free" : "Buzz for the dice!";
  const mine = game.holderId === myId;
  const name = nameIn(game, game.holderId);
  if (game.rules?.turnOrder === TurnOrder.ROTATION) return mine ? "Your turn" : `${name}'s turn`;
  return mine ? "You have the dice" : `${name} has the dice`;
}

function watchingWords({ previousGameId }: Game, me: Player | undefined): string {
  if (me?.place) return `You finished ${ordinal(me.place)}! Now watch the others race.`;
  if (me) return "You are out, and watching.";
  const wasInvited = previousGameId && loadSeat(previousGameId).playerId !== undefined;
  return wasInvited
    ? "This rematch started without you, so you are watching."
    : "You are watching.";
}

function Limits({ game }: { game: Game }): VNode | null {
  const { rules, endDeadline } = game;
  if (!rules?.roundLimit && !endDeadline) return null;
  return (
    <p class="limits">
      {Boolean(rules?.roundLimit) && <span>{roundWords(game)}</span>}
      {endDeadline && (
        <span>
          Game ends in{" "}
          <Countdown
            until={endDeadline}
            of={rules?.timeLimit}
            lastMinute="The game ends within a minute."
          />
        </span>
      )}
    </p>
  );
}

export function Play({ table, view }: { table: Table; view: View }): VNode {
  const { game, log, arrivals } = view;
  const { me } = table;
  const action = useAction(game.sequence);
  const myId = me && isPlaying(me) ? me.playerId : undefined;
  const title = headline(game, myId);
  useTitle(title);
  // The lobby may have been scrolled far down.
  useEffect(() => {
    scrollTo(0, 0);
  }, []);
  const holder = game.players.find(({ playerId }) => playerId === game.holderId);
  const lastMove = log.findLast(({ move }) => move)?.move;
  return (
    <div class="table">
      <div class="stage">
        <GameBoard game={game} arrivals={arrivals} follow={holder?.position ?? lastMove?.toCell} />
      </div>
      <div class="side">
        <section class="card console">
          <Limits game={game} />
          <div class="status">
            {holder && <Badge {...holder} />}
            <h1>{title}</h1>
            <Countdown until={game.turnDeadline} of={game.rules?.turnTimeout} />
          </div>
          <News line={log.at(-1)} otherwise="Everybody is at the start." />
          {myId === undefined ? (
            <p class={`watching ${me?.place ? "placed" : ""}`}>{watchingWords(game, me)}</p>
          ) : (
            <Buzzer table={table} game={game} playerId={myId} action={action} />
          )}
          <Removal table={table} />
          <Problem of={action} />
        </section>
        <PlayerList game={game} me={me} />
        <OtherSeats table={table} game={game} />
        <HostTools table={table} game={game} />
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

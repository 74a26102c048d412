// A game in progress.
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Game } from "snakepit";
import { Badge } from "../board/token";
import { GameBoards } from "../leaderboard/parts";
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
import { JoinForm } from "./lobby";
import { isPlaying } from "./model/state";
import type { Table, View } from "./model/table";
import { roundWords, turnWords } from "./model/words";
import { Named } from "./named";
import { OtherSeats } from "./other-seats";
import { GameBoard, MoveLog, News, PlayerList, RuleList } from "./parts";

/** Whether the visitor was about to play in this game, and has no seat in it. */
function missedStart(table: Table, { previousGameId, quickMatch }: Game): boolean {
  if (table.me || table.exit || quickMatch) return false;
  if (previousGameId) return loadSeat(previousGameId).playerId !== undefined;
  return table.sawLobby && !table.seat.value.hostToken;
}

/** What a visitor who takes no turns has in place of the button. */
function Watching({ table, game }: { table: Table; game: Game }): VNode {
  const { me } = table;
  if (me?.place)
    return (
      <p class="watching placed">You finished {ordinal(me.place)}! Now watch the others race.</p>
    );
  if (me) return <p class="watching">You are out, and watching.</p>;
  if (game.openSeats > 0) return <JoinForm table={table} />;
  if (table.joining.value) return <p class="watching">Asking for a seat…</p>;
  if (!missedStart(table, game)) return <p class="watching">You are watching.</p>;
  return (
    <p class="watching" role="status">
      This{" "}
      {game.previousGameId ? "rematch started without you" : "game started before you had a seat"},
      so you are watching. <a href={paths.home}>Start a game of your own</a>
    </p>
  );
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
  const title = turnWords(game, myId);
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
            <h1 aria-label={title}>
              <Named game={game} text={title} />
            </h1>
            <Countdown until={game.turnDeadline} of={game.rules?.turnTimeout} />
          </div>
          <News game={game} line={log.at(-1)} />
          {myId === undefined ? (
            <Watching table={table} game={game} />
          ) : (
            <Buzzer table={table} game={game} playerId={myId} action={action} />
          )}
          <Removal table={table} />
          <Problem of={action} />
        </section>
        <PlayerList game={game} me={me} />
        <GameBoards kind="wins" names={game.leaderboards} />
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

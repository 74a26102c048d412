// A game that waits for its players.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Game, Player } from "snakepit";
import { call } from "../calls";
import { go, paths } from "../route";
import { tabSeat } from "../seats";
import { Button, Form } from "../ui/controls";
import { useAction, useSettling, useTitle } from "../ui/hooks";
import { Invite } from "../ui/invite";
import { Problem } from "../ui/problem";
import { count } from "../ui/text";
import { Countdown } from "./countdown";
import { Exits, leaveGame, Removal } from "./exits";
import { forgetMatch, isMatch } from "./match";
import { OtherSeats } from "./other-seats";
import { GameBoard, NameField, PlayerList, RuleList } from "./parts";
import { newHuman, seatBot, takeSeat } from "./seating";
import type { Table } from "./table";
import { nameIn } from "./words";

/** Longer than a double click, whose second half would land on the next player's button. */
const ROWS_SETTLE_MS = 600;

interface LobbyProps {
  table: Table;
  game: Game;
}

function JoinForm({ table, game }: LobbyProps): VNode {
  const action = useAction();
  const join = (): void =>
    action.run(async () => {
      await takeSeat(game.gameId, newHuman(game.players));
      table.takeUpSeat();
    });
  return (
    <>
      <Form class="row bottom" onSubmit={join}>
        <NameField />
        <Button kind="primary" inactive={action.busy}>
          Join
        </Button>
      </Form>
      <p class="hint">Or stay as you are, and watch.</p>
      <Problem of={action} />
    </>
  );
}

function Heading({ game, children }: { game: Game; children: string }): VNode {
  return (
    <div class="status">
      <h1>{children}</h1>
      <Countdown until={game.lobbyDeadline} of={game.rules?.lobbyTimeout} />
    </div>
  );
}

function MatchLobby({ table, game }: LobbyProps): VNode {
  useTitle("Looking for a rival");
  const action = useAction();
  const cancel = async (requestId: string): Promise<void> => {
    await leaveGame(table, requestId);
    forgetMatch(game.gameId);
    go(paths.home);
  };
  return (
    <div class="lobby">
      <section class="card">
        <Heading game={game}>Looking for a rival</Heading>
        <PlayerList game={game} me={table.me} aside={() => null} />
        <p class="hint">If nobody comes in time, a bot takes the seat.</p>
        <Button inactive={action.busy} onClick={() => action.run(cancel)}>
          Cancel
        </Button>
        <Problem of={action} />
      </section>
      <ThisGame game={game} />
    </div>
  );
}

/** Its seats are kept for the players of the game before, and it has no host. */
function RematchLobby({ table, game }: LobbyProps): VNode {
  useTitle("Rematch");
  const { me } = table;
  return (
    <div class="lobby">
      <section class="card">
        <Heading game={game}>{me ? "Waiting for the others" : "A rematch is gathering"}</Heading>
        <PlayerList game={game} me={me} aside={() => null} />
        <p class="hint">
          {count(game.openSeats, "seat")} kept for the last game's players. The game starts when
          they are back, and waits 30 seconds at most.
        </p>
        {!me && (
          <p>
            If you played in it, press "Play again" in{" "}
            <a href={paths.game(game.previousGameId)}>the last game</a>.
          </p>
        )}
        <Exits table={table} />
      </section>
      <ThisGame game={game} />
    </div>
  );
}

function ThisGame({ game }: { game: Game }): VNode {
  return (
    <section class="card">
      <h2>This game</h2>
      <GameBoard game={game} />
      <RuleList game={game} />
    </section>
  );
}

export function Lobby(props: LobbyProps): VNode {
  const { table, game } = props;
  if (game.previousGameId) return <RematchLobby {...props} />;
  const isMatched = isMatch(game) && table.me && !table.seat.value.hostToken;
  return isMatched ? <MatchLobby {...props} /> : <OpenLobby {...props} />;
}

function OpenLobby({ table, game }: LobbyProps): VNode {
  useTitle("Lobby");
  const action = useAction(game.sequence);
  const { me, id: gameId } = table;
  const token = table.seat.value.hostToken;
  // A seat that another tab took. Giving it up here leaves it with that tab.
  const borrowed = tabSeat(gameId) === undefined;
  const mayStart = token || (me && game.rules?.playersMayStart);
  const [removals, setRemovals] = useState(0);
  const settling = useSettling(ROWS_SETTLE_MS, `${removals} ${game.players.length}`);

  const start = (requestId: string): Promise<unknown> =>
    call(({ games }) => games.startGame({ gameId, requestId }), {
      token: token ?? table.seat.value.token,
    });
  const addBot = (): void =>
    action.run((requestId) => seatBot(gameId, game.players, requestId, token));
  const remover = ({ playerId }: Player): VNode | null => {
    if (!token || playerId === me?.playerId) return null;
    const remove = (requestId: string): Promise<unknown> =>
      call(({ games }) => games.leaveGame({ gameId, playerId, requestId }), { token });
    return (
      <Button
        kind="quiet"
        icon="close"
        label={`Remove ${nameIn(game, playerId)}`}
        inactive={settling || action.busy}
        onClick={() => {
          setRemovals(removals + 1);
          action.run(remove);
        }}
      />
    );
  };

  return (
    <div class="lobby">
      <section class="card">
        <Heading game={game}>
          {token ? "Gather your players" : me ? "You're in" : "Take a seat"}
        </Heading>
        <Removal table={table} />
        {!me && <JoinForm table={table} game={game} />}
        <PlayerList game={game} me={me} aside={remover} />
        <p class="hint">
          {count(game.openSeats, "open seat")}. The game starts when the last is taken, or when{" "}
          {mayStart ? "you say" : game.rules?.playersMayStart ? "a player says" : "the host says"}{" "}
          so.
        </p>
        {mayStart && (
          <div class="row fill">
            <Button
              kind="primary"
              icon="play"
              inactive={action.busy || game.players.length === 0}
              onClick={() => action.run(start)}
            >
              Start now
            </Button>
            {token && (
              <Button icon="plus" inactive={action.busy} onClick={addBot}>
                Add a bot
              </Button>
            )}
          </div>
        )}
        <Problem of={action} />
        <Exits table={table} />
        <OtherSeats table={table} game={game} />
        {me && borrowed && (
          <Button kind="quiet" onClick={() => table.sit({})}>
            Join as someone else in this tab
          </Button>
        )}
      </section>
      <section class="card">
        <h2>Invite friends</h2>
        <Invite path={paths.game(gameId)} />
      </section>
      <ThisGame game={game} />
    </div>
  );
}

// A game that waits for its players.
import type { VNode } from "preact";
import type { Game, Player } from "snakepit";
import { call } from "../calls";
import { paths } from "../route";
import { loadSeat } from "../storage";
import { Button, Form } from "../ui/controls";
import { useAction, useTitle } from "../ui/hooks";
import { Invite } from "../ui/invite";
import { Problem } from "../ui/problem";
import { count } from "../ui/text";
import { Exits } from "./exits";
import { GameBoard, NameField, PlayerList, RuleList } from "./parts";
import { joinGame, newBot, newHuman } from "./seating";
import type { Table } from "./table";

interface LobbyProps {
  table: Table;
  game: Game;
}

function JoinForm({ table, game }: LobbyProps): VNode {
  const action = useAction();
  const join = (): void => {
    const player = newHuman(game.players);
    action.run(async (requestId) => {
      const { hostToken } = table.seat.value;
      table.sit({ ...(await joinGame(game, player, requestId)), hostToken });
    });
  };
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

/** Its seats are kept for the players of the game before, and it has no host. */
function RematchLobby({ table, game }: LobbyProps): VNode {
  useTitle("Rematch");
  const { me } = table;
  return (
    <div class="lobby">
      <section class="card">
        <h1>{me ? "Waiting for the others" : "A rematch is gathering"}</h1>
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
  return props.game.previousGameId ? <RematchLobby {...props} /> : <OpenLobby {...props} />;
}

function OpenLobby({ table, game }: LobbyProps): VNode {
  useTitle("Lobby");
  const action = useAction();
  const { me, id: gameId } = table;
  const token = table.seat.value.hostToken;
  // A seat that another tab took. Giving it up here leaves it with that tab.
  const borrowed = loadSeat(gameId, "tab").playerId === undefined;

  const start = (requestId: string): Promise<unknown> =>
    call(({ games }) => games.startGame({ gameId, requestId }), { token });
  const addBot = (): void => {
    const bot = newBot(game.players);
    action.run((requestId) => joinGame(game, bot, requestId, token));
  };
  const remover = ({ playerId, name }: Player): VNode | null => {
    if (!token || playerId === me?.playerId) return null;
    const remove = (requestId: string): Promise<unknown> =>
      call(({ games }) => games.leaveGame({ gameId, playerId, requestId }), { token });
    return (
      <Button
        kind="quiet"
        icon="close"
        label={`Remove ${name}`}
        onClick={() => action.run(remove)}
      />
    );
  };

  return (
    <div class="lobby">
      <section class="card">
        <h1>{token ? "Gather your players" : me ? "You're in" : "Take a seat"}</h1>
        {!me && <JoinForm table={table} game={game} />}
        <PlayerList game={game} me={me} aside={remover} />
        <p class="hint">
          {count(game.openSeats, "open seat")}. The game starts when the last is taken, or when{" "}
          {token ? "you say" : "the host says"} so.
        </p>
        {token && (
          <div class="row fill">
            <Button
              kind="primary"
              icon="play"
              inactive={action.busy || game.players.length === 0}
              onClick={() => action.run(start)}
            >
              Start now
            </Button>
            <Button icon="plus" inactive={action.busy} onClick={addBot}>
              Add a bot
            </Button>
          </div>
        )}
        <Problem of={action} />
        <Exits table={table} />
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

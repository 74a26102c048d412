// What the lobby, the game and its replay have in common.
import type { ComponentChildren, VNode } from "preact";
import type { Game, Move, Player } from "snakepit";
import { MAX_NAME, myName, rename } from "../account/name";
import { Board } from "../board/board";
import { Pieces } from "../board/pieces";
import { Badge } from "../board/token";
import { GameBoards } from "../leaderboard/parts";
import { TextField } from "../ui/controls";
import { isolated, ordinal } from "../ui/text";
import { userName } from "../visitor";
import { Countdown } from "./countdown";
import { Dice } from "./die";
import { rulesWords } from "./model/rule-words";
import { hasFinished, isAway, isPlayedFor } from "./model/state";
import type { Line } from "./model/table";
import { bareNameIn } from "./model/words";
import { Named } from "./named";

/** In place of a field for a name, which the server would ignore. */
export function FixedName(): VNode {
  return (
    <p class="fixed-name">
      You play as <strong>{isolated(userName.value)}</strong>
    </p>
  );
}

export function NameField(): VNode {
  if (userName.value) return <FixedName />;
  return (
    <TextField label="Your name" maxLength={MAX_NAME} value={myName.value} onChange={rename} />
  );
}

interface GameBoardProps {
  game: Game;
  arrivals?: ReadonlyMap<number, Move>;
  follow?: number;
}

export function GameBoard({ game, arrivals, follow }: GameBoardProps): VNode | null {
  if (!game.board) return null;
  const pieces = game.players.map((player) => ({
    playerId: player.playerId,
    piece: player.piece,
    left: isOut(game, player),
    cell: player.position,
    holding: player.playerId === game.holderId,
    underBadge: Boolean(game.cellCapacities[player.position]),
    arrival: arrivals?.get(player.playerId),
  }));
  return (
    <Board
      track={game.board}
      capacities={game.cellCapacities}
      chainJumps={game.rules?.chainJumps}
      follow={follow}
    >
      {(layout, bulk) => <Pieces layout={layout} bulk={bulk} pieces={pieces} />}
    </Board>
  );
}

interface PlayerListProps {
  game: Game;
  me?: Player;
  /** What ends a player's row. By default, where the piece stands. */
  aside?: (player: Player) => ComponentChildren;
}

/** One who has finished keeps their place, even after leaving. */
const isOut = (game: Game, player: Player): boolean => player.left && !hasFinished(game, player);

const isPlaced = (game: Game, player: Player): boolean =>
  (game.rules?.places ?? 0) > 1 && hasFinished(game, player);

function standing(game: Game, player: Player): VNode {
  const { left, position, place } = player;
  if (isPlaced(game, player)) {
    return (
      <span class="standing placed">
        <span class="unseen">finished </span>
        {ordinal(place)}
      </span>
    );
  }
  return (
    <span class="standing">
      {left ? (
        "out"
      ) : (
        <>
          <span class="unseen">on </span>
          {position}
        </>
      )}
    </span>
  );
}

export function PlayerList({ game, me, aside }: PlayerListProps): VNode {
  const lit = game.holderId ?? game.outcome?.winnerId;
  const rank = (it: Player): number => (isPlaced(game, it) ? it.place : game.players.length + 1);
  return (
    // The list scrolls when it is long, so the keyboard must be able to reach it.
    <ul class="players" aria-label="Players" tabIndex={game.players.length > 4 ? 0 : undefined}>
      {game.players
        .toSorted((a, b) => rank(a) - rank(b))
        .map((player) => (
          <li
            key={player.playerId}
            class={`${player.playerId === lit ? "lit" : ""} ${isOut(game, player) ? "left" : ""} ${isAway(game, player) ? "away" : ""}`}
          >
            <Badge {...player} />
            <span class="name">{bareNameIn(game, player.playerId)}</span>
            {player.playerId === me?.playerId && <span class="tag">you</span>}
            {player.bot && <span class="tag">bot</span>}
            {isAway(game, player) && (
              <span class="tag absence">
                {isPlayedFor(game, player) ? "away, stand-in" : "away"}
              </span>
            )}
            {aside ? aside(player) : standing(game, player)}
          </li>
        ))}
    </ul>
  );
}

export function MoveLog({ log }: { log: readonly Line[] }): VNode {
  return (
    <section class="card log">
      <h2>Moves</h2>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <ol aria-label="Moves, newest first" tabIndex={0}>
        {log.toReversed().map(({ sequence, text, move }) => (
          <li key={sequence}>
            {move && <Dice move={move} />}
            <span>{text}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}

export function RuleList({ game }: { game: Game }): VNode {
  const lines = game.rules ? rulesWords(game.rules, game.players.length + game.openSeats) : [];
  return (
    <ul class="rules">
      {lines.map((line) => (
        <li key={line}>{line}</li>
      ))}
    </ul>
  );
}

export function ThisGame({ game }: { game: Game }): VNode {
  return (
    <section class="card">
      <h2>This game</h2>
      <GameBoards kind="wins" names={game.leaderboards} />
      <GameBoard game={game} />
      <RuleList game={game} />
    </section>
  );
}

export function LobbyHeading({ game, children }: { game: Game; children: string }): VNode {
  return (
    <div class="status">
      <h1>{children}</h1>
      <Countdown until={game.lobbyDeadline} of={game.rules?.lobbyTimeout} />
    </div>
  );
}

/** On a phone, a name this long still leaves a line and a half for the sentence. */
const NAME_IN_NEWS = 24;

/** The latest thing that happened, with its die. */
export function News({ game, line }: { game: Game; line?: Line }): VNode {
  return (
    <p class="news">
      {line?.move && <Dice key={line.sequence} move={line.move} />}
      <span>
        <Named game={game} room={NAME_IN_NEWS} text={line?.text ?? "Everybody is at the start."} />
      </span>
    </p>
  );
}

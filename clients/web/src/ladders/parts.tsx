// What the lobby, the game and its replay have in common.
import type { ComponentChildren, VNode } from "preact";
import type { Game, Move, Player } from "snakepit";
import { Board } from "../board/board";
import { Pieces } from "../board/pieces";
import { Badge } from "../board/token";
import { TextField } from "../ui/controls";
import { Die } from "./die";
import { MAX_NAME, myName, rename } from "./seating";
import type { Line } from "./table";
import { nameIn, rulesWords } from "./words";

export function NameField(): VNode {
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
  const pieces = game.players.map(({ playerId, piece, position, left }) => ({
    playerId,
    piece,
    left,
    cell: position,
    holding: playerId === game.holderId,
    arrival: arrivals?.get(playerId),
  }));
  return (
    <Board track={game.board} capacities={game.cellCapacities} follow={follow}>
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

function standing({ left, position }: Player): VNode {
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

export function PlayerList({ game, me, aside = standing }: PlayerListProps): VNode {
  const lit = game.holderId ?? game.outcome?.winnerId;
  return (
    // The list scrolls when it is long, so the keyboard must be able to reach it.
    <ul class="players" aria-label="Players" tabIndex={game.players.length > 4 ? 0 : undefined}>
      {game.players.map((player) => (
        <li
          key={player.playerId}
          class={`${player.playerId === lit ? "lit" : ""} ${player.left ? "left" : ""}`}
        >
          <Badge {...player} />
          <span class="name">{nameIn(game, player.playerId)}</span>
          {player.playerId === me?.playerId && <span class="tag">you</span>}
          {player.bot && <span class="tag">bot</span>}
          {aside(player)}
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
            {move && <Die face={move.die} />}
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

/** The latest thing that happened, with its die. */
export function News({ line, otherwise }: { line?: Line; otherwise: string }): VNode {
  return (
    <p class="news">
      {line?.move && <Die key={line.sequence} face={line.move.die} />}
      <span>{line?.text ?? otherwise}</span>
    </p>
  );
}

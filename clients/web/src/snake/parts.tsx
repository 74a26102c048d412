// What a live game of Snake and its replay have in common.
import type { ComponentChildren, VNode } from "preact";
import { FoodEffect, type SnakeGame, type SnakeSettings } from "snakepit";
import { UserId } from "../leaderboard/parts";
import { paths } from "../route";
import { Invite } from "../ui/invite";
import { count, isolated } from "../ui/text";
import { isPiloted } from "./best";
import { FoodArt } from "./field";
import type { Scene } from "./scene";

export function Scoreboard({ scene }: { scene: Scene }): VNode {
  return (
    <dl class="figures scoreboard">
      <div>
        <dt>Score</dt>
        <dd>{scene.score}</dd>
      </div>
      <div>
        <dt>Length</dt>
        <dd>{scene.body.length}</dd>
      </div>
    </dl>
  );
}

/** Whose game it is. */
export function Player({ game, own }: { game: SnakeGame; own: boolean }): VNode {
  const { playerName, userId, settings } = game;
  const person = own ? "you" : isolated(playerName);
  return (
    <p class="snake-player">
      {isPiloted(settings) ? (
        `Played by a bot${person && `, for ${person}`}`
      ) : (
        <>Played by {person ? <strong>{person}</strong> : "somebody with no name"}</>
      )}{" "}
      {userId && !own && <UserId id={userId} />}
    </p>
  );
}

export function Menu({ settings }: { settings: SnakeSettings }): VNode {
  return (
    <ul class="menu" aria-label="Food">
      {settings.foodKinds.map((kind) => (
        <li key={kind.name}>
          <svg viewBox="-20 -20 40 40" aria-hidden="true">
            <FoodArt kind={kind} />
          </svg>
          <div>
            <span>{isolated(kind.name)}</span>
            <span class="hint">
              {count(kind.points ?? 0, "point")}
              {kind.effect === FoodEffect.SHRINK && ", shrinks you, and kills a snake of one cell"}
            </span>
          </div>
        </li>
      ))}
    </ul>
  );
}

interface FrameProps {
  gameId: string;
  settings: SnakeSettings;
  stage: VNode;
  over?: boolean;
  children: ComponentChildren;
}

export function SnakeFrame({ gameId, settings, stage, over, children }: FrameProps): VNode {
  return (
    <div
      class={`table arcade ${over ? "over" : ""}`}
      style={{ "--aspect": settings.columns / settings.rows }}
    >
      <div class="stage">{stage}</div>
      <div class="side">
        <section class="card">{children}</section>
        <section class="card">
          <Menu settings={settings} />
        </section>
        <details class="card">
          <summary>Let others watch</summary>
          <Invite path={paths.snake(gameId)} />
        </details>
      </div>
    </div>
  );
}

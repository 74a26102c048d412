// A game of Snake that has not ended.
import type { VNode } from "preact";
import { Direction, type SnakeGame, type SnakeSettings, SnakeStatus } from "snakepit";
import { GameBoards } from "../leaderboard/parts";
import { Button, ConfirmButton } from "../ui/controls";
import { useKeys } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { isPiloted } from "./best";
import { directionOfKey, Pad, SwipeArea } from "./controls";
import { Field } from "./field";
import { course } from "./forecast";
import { Player, Scoreboard, SnakeFrame } from "./parts";
import type { Session } from "./session";

/** More would not fit under the field, where the arrows show them all. */
const NAMED_TURNS = 2;

/** The turns that a paused snake will take, if there are any. */
export function queuedWords({ queued }: SnakeGame): string {
  const ways = queued.slice(0, NAMED_TURNS).map((direction) => Direction[direction].toLowerCase());
  return ways.length > 0 ? `It will turn ${ways.join(", then ")}` : "";
}

interface LiveProps {
  session: Session;
  game: SnakeGame;
  settings: SnakeSettings;
  /** When the picture next changes, if that is known. */
  due?: number;
}

export function Live({ session, game, settings, due }: LiveProps): VNode {
  const { steering } = session;
  const running = game.status === SnakeStatus.RUNNING;
  const ready = game.status === SnakeStatus.READY;
  const piloted = isPiloted(settings);
  const toggle = running ? steering?.pause : steering?.resume;
  const steer =
    steering && !piloted ? (direction: Direction): void => steering.steer(direction) : undefined;
  useKeys((key) => {
    const direction = directionOfKey(key);
    if (direction && steer) return () => steer(direction);
    return key === " " || key === "p" ? toggle : undefined;
  });

  const stage = (
    <SwipeArea steer={steer}>
      <Field
        settings={settings}
        scene={game}
        due={due}
        isForecast={steer !== undefined}
        course={running ? [] : course(game)}
      />
      <p class="banner">
        {!running && <strong>{ready ? "Ready" : "Paused"}</strong>}
        {!running &&
          (queuedWords(game) || (steer && (ready ? "Go up, down or right" : "Steer to go on")))}
      </p>
    </SwipeArea>
  );
  return (
    <SnakeFrame gameId={session.id} settings={settings} stage={stage}>
      <h1 class="unseen">Snake</h1>
      <div class="row fill">
        <Scoreboard scene={game} />
        {toggle && (
          <Button
            kind="primary"
            icon={running ? "pause" : "play"}
            inactive={!running && !steering?.inTouch.value}
            onClick={toggle}
          >
            {running ? "Pause" : ready ? "Start" : "Resume"}
          </Button>
        )}
      </div>
      {steer ? (
        <Pad steer={steer} />
      ) : (
        <p class="watching">{piloted ? "A bot is steering." : "You are watching."}</p>
      )}
      {!steering && <Player game={game} own={false} />}
      <GameBoards kind="snake" names={game.leaderboards} />
      {steer && <p class="hint keys">Arrows or W, A, S and D steer. The space bar pauses.</p>}
      {steering && (
        <Problem
          of={{
            failure: steering.failure.value,
            retry: running ? steering.pause : steering.resume,
          }}
        />
      )}
      {steering && (
        <ConfirmButton text={piloted ? "End the game" : "Give up"} onConfirm={steering.giveUp} />
      )}
    </SnakeFrame>
  );
}

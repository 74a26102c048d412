// A game of Snake that has not ended.
import type { VNode } from "preact";
import { type Direction, type SnakeGame, type SnakeSettings, SnakeStatus } from "snakepit";
import { GameBoards } from "../leaderboard/parts";
import { Button, ConfirmButton } from "../ui/controls";
import { useKeys } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { isPiloted } from "./best";
import { directionOfKey, Pad, SwipeArea } from "./controls";
import { Field } from "./field";
import { Player, Scoreboard, SnakeFrame } from "./parts";
import type { Session } from "./session";

export function Live(props: { session: Session; game: SnakeGame; settings: SnakeSettings }): VNode {
  const { session, game, settings } = props;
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
      <Field settings={settings} scene={game} />
      <p class="banner">
        {!running && <strong>{ready ? "Ready" : "Paused"}</strong>}
        {!running && steer && (ready ? "Go up, down or right" : "Steer to go on")}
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

// A finished game of Snake: how it ended, "play again" and its replay.
import { durationMs } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { useCallback, useMemo, useState } from "preact/hooks";
import { SnakeEnd, type SnakeGame, type SnakeSettings } from "snakepit";
import { GameBoards, UNCOUNTED } from "../leaderboard/parts";
import { go, paths } from "../route";
import { Button } from "../ui/controls";
import { SETTLE_MS, useAction, useKeys, useLoaded, useSettling } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { Scrubber } from "../ui/scrubber";
import { SwipeArea } from "./controls";
import { Field } from "./field";
import { Player, Scoreboard, SnakeFrame } from "./parts";
import { loadRecording, sceneAt } from "./recording";
import { openSnakeGame, type Session } from "./session";

const DEATHS: Partial<Record<SnakeEnd, string>> = {
  [SnakeEnd.HIT_WALL]: "The snake hit the wall.",
  [SnakeEnd.HIT_SELF]: "The snake bit itself.",
  [SnakeEnd.HIT_OBSTACLE]: "The snake hit a rock.",
  [SnakeEnd.POISONED]: "The snake ate poison.",
};

const OTHER_ENDS: Partial<Record<SnakeEnd, string>> = {
  [SnakeEnd.BOARD_FULL]: "The snake fills the board!",
  [SnakeEnd.GAVE_UP]: "The player called it a day.",
  [SnakeEnd.LIMIT]: "The game grew too long.",
};

export function endWords(end: SnakeEnd): string {
  return DEATHS[end] ?? OTHER_ENDS[end] ?? "The game is over.";
}

export function Ending(props: {
  session: Session;
  game: SnakeGame;
  settings: SnakeSettings;
  /** The visitor has come for the replay. */
  replay: boolean;
}): VNode {
  const { session, game, settings } = props;
  const action = useAction();
  const settling = useSettling(SETTLE_MS) && session.steering !== undefined;
  // A guest's replays are rationed, so one is fetched only when asked for.
  const [wanted, setWanted] = useState(props.replay);
  const recording = useLoaded(
    useCallback(
      async (signal) => (wanted ? loadRecording(session.id, signal) : undefined),
      [wanted, session],
    ),
  );
  const frames = recording.value;
  const [at, setAt] = useState(0);
  // A fatal tick moves nothing and has no frame, so the last tick is always shown by the game.
  const replayed = useMemo(
    () => (frames && at < game.tick ? sceneAt(frames, at) : undefined),
    [frames, at, game.tick],
  );
  const scene = replayed ?? game;

  const again = (): void =>
    action.run((requestId) => openSnakeGame({ ...settings, manualClock: false }, requestId));
  useKeys((key) => (key === " " && session.steering && !wanted && !settling ? again : undefined));

  const stage = (
    <SwipeArea>
      <Field settings={settings} scene={scene} dead={!replayed && game.end in DEATHS} />
    </SwipeArea>
  );
  return (
    <SnakeFrame gameId={session.id} settings={settings} stage={stage} over>
      <h1>{endWords(game.end)}</h1>
      <Player game={game} own={session.steering !== undefined} />
      {session.steering?.cutOff.value && (
        <p class="note">The connection failed, and no pause could reach the server in time.</p>
      )}
      <Scoreboard scene={scene} />
      <GameBoards kind="snake" names={game.leaderboards} />
      <div class="row fill">
        <Button kind="primary" inactive={action.busy || settling} onClick={again}>
          {session.steering ? "Play again" : "Play this game"}
        </Button>
        <Button inactive={settling} onClick={() => go(paths.snakeSetup)}>
          Options
        </Button>
      </div>
      {game.leaderboards.length > 0 && <p class="hint">{UNCOUNTED}</p>}
      <Problem of={action} />
      {frames ? (
        <Scrubber
          unit="Tick"
          at={at}
          last={game.tick}
          stepMs={scene.tickInterval ? durationMs(scene.tickInterval) : 0}
          autoplay
          onSeek={setAt}
        />
      ) : (
        <Button icon="play" inactive={wanted || settling} onClick={() => setWanted(true)}>
          {wanted && !recording.failure ? "Loading the replay…" : "Watch the replay"}
        </Button>
      )}
      <Problem of={recording} />
    </SnakeFrame>
  );
}

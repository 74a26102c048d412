// A finished game: its winner and podium, "play again", the replay and the check of its dice.
import type { VNode } from "preact";
import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import type { GameEvent, Outcome } from "snakepit";
import { Badge } from "../board/token";
import { GameBoards } from "../leaderboard/parts";
import { Button } from "../ui/controls";
import { SETTLE_MS, useLoaded, useSettling, useTitle } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { Scrubber } from "../ui/scrubber";
import { span } from "../ui/text";
import { Removal } from "./exits";
import { capacitiesAt, type History, idledOut, loadHistory, playersAt } from "./model/history";
import { movedBy } from "./model/state";
import type { Line, Table, View } from "./model/table";
import { type Verdict, verdictOn } from "./model/verdict";
import { endWords, moveWords, outcomeWords } from "./model/words";
import { Named } from "./named";
import { OtherSeats } from "./other-seats";
import { GameBoard, MoveLog, News, PlayerList } from "./parts";
import { PlayAgain } from "./play-again";
import { Podium } from "./podium";

const REPLAY_STEP_MS = { plain: 1200, jump: 2100 };

function DiceCheck({ view, seed, history }: { view: View; seed: string; history: History }): VNode {
  const { game, log } = view;
  const [verdict, setVerdict] = useState<Verdict>();
  // As the page first saw it: the game's end brings only the seed.
  const commitment = game.randomness?.commitment ?? "";
  const check = (): void => {
    // The rolls that this page showed are checked as shown, whatever the history says now.
    const shown = new Map(log.map(({ sequence, move }) => [sequence, move]));
    const events = history.events.map((event): GameEvent => {
      const move = shown.get(event.sequence);
      return move ? { ...event, kind: { case: "moved", value: move } } : event;
    });
    void verdictOn(events, commitment).then(setVerdict);
  };
  return (
    <>
      <Button icon="check" onClick={check}>
        Check the dice
      </Button>
      <div role="status">
        {verdict && (
          <div class={`note ${verdict.fair ? "good" : "problem"}`}>
            <p>{verdict.text}</p>
            <p>
              Your browser worked this out. The server knew the seed all along
              {game.randomness?.chosenByCreator && ", and so did the game's creator, who chose it"}.
            </p>
            <dl>
              <dt>Seed</dt>
              <dd>
                <code>{seed}</code>
              </dd>
              <dt>Commitment</dt>
              <dd>
                <code>{commitment}</code>
              </dd>
            </dl>
          </div>
        )}
      </div>
    </>
  );
}

export function Confetti(): VNode {
  return (
    <div class="confetti" aria-hidden="true">
      {Array.from({ length: 32 }, (_, index) => index).map((index) => (
        <i
          key={index}
          class={`colour-${index % 8}`}
          style={{ "--x": (index * 37) % 100, "--lag": (index * 7) % 11 }}
        />
      ))}
    </div>
  );
}

/** The board and the news at one point of the replay, or at the game's end. */
interface Scene extends Pick<View, "game" | "arrivals"> {
  line: Line | undefined;
}

function sceneOf(view: View, history: History | undefined, seek: Seek | undefined): Scene {
  if (!history || !seek) {
    // Only the move that ended the game is yet to be seen.
    const unseen = [...view.arrivals].filter(([, move]) => move === view.log.at(-1)?.move);
    return {
      game: view.game,
      arrivals: new Map(unseen),
      line: view.log.findLast(({ move }) => move),
    };
  }
  const move = history.moves[seek.at - 1];
  const outcome = seek.at === history.moves.length ? view.game.outcome : undefined;
  return {
    game: {
      ...view.game,
      outcome,
      players: playersAt(history, view.game.players, seek.at),
      cellCapacities: capacitiesAt(history, seek.at),
    },
    arrivals: new Map(move && seek.stepped ? movedBy(move).map((id) => [id, move]) : []),
    line: move && {
      sequence: seek.at,
      move,
      text: moveWords(view.game, move, history.actors[seek.at - 1]),
    },
  };
}

interface Seek {
  at: number;
  /** It came from the move before, so the piece can be seen to walk. */
  stepped: boolean;
}

export function Finish({
  table,
  view,
  outcome,
}: {
  table: Table;
  view: View;
  outcome: Outcome;
}): VNode {
  const { game } = view;
  const title = outcomeWords(game, outcome, view.end?.actor);
  useTitle(title);
  const loading = useLoaded(useCallback((signal) => loadHistory(table.id, signal), [table]));
  const history = loading.value;
  const [seek, setSeek] = useState<Seek>();
  const onSeek = useCallback(
    (at: number) => setSeek((before) => ({ at, stepped: before?.at === at - 1 })),
    [],
  );
  const witnessed = view.spoken.length > 0;
  const settling = useSettling(SETTLE_MS) && witnessed;
  const result = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    result.current?.focus({ preventScroll: true });
  }, []);
  const scene = sceneOf(view, history, seek);
  const winner = game.players.find(({ playerId }) => playerId === outcome.winnerId);
  const idleMs = history && idledOut(history, game);
  const cause = idleMs
    ? `Nobody had rolled for ${span(idleMs)}.`
    : view.end && endWords(game, view.end);
  const move = scene.line?.move;
  return (
    <div class={`table over ${seek ? "replaying" : ""}`}>
      <div class="stage">
        <GameBoard game={scene.game} arrivals={scene.arrivals} follow={move?.toCell} />
        {winner && witnessed && <Confetti />}
      </div>
      <div class="side">
        <section class="card result">
          <div class="status">
            {winner && <Badge {...winner} />}
            <h1 ref={result} tabIndex={-1}>
              <Named game={game} text={title} />
            </h1>
          </div>
          {cause && <p>{cause}</p>}
          <Podium game={game} me={table.me} exits={table.exits.value} />
          <GameBoards kind="wins" names={game.leaderboards} />
          <Removal table={table} />
          {view.end && <PlayAgain table={table} game={game} settling={settling} />}
        </section>
        <section class="card" aria-label="Replay and dice">
          <Problem of={loading} />
          {!history && !loading.failure && <p class="hint">Loading the replay…</p>}
          {history && (
            <Scrubber
              unit="Move"
              at={seek?.at ?? history.moves.length}
              last={history.moves.length}
              stepMs={move?.jumps.length ? REPLAY_STEP_MS.jump : REPLAY_STEP_MS.plain}
              onSeek={onSeek}
            />
          )}
          <div aria-live="polite" aria-atomic="true">
            <News game={game} line={scene.line} />
          </div>
          {history && <DiceCheck view={view} seed={outcome.seed} history={history} />}
        </section>
        <PlayerList game={scene.game} me={table.me} />
        {game.requireTokens && <OtherSeats table={table} game={game} />}
        <MoveLog log={view.log} />
      </div>
    </div>
  );
}

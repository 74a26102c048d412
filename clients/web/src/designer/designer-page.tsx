// The board designer.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isUnplayable, useAnalysis } from "../board/analysis";
import { Board } from "../board/board";
import { capacityWords, withCapacity } from "../board/capacity";
import { CapacityEditor } from "../board/capacity-editor";
import {
  CLASSIC_DESIGN,
  cleared,
  type Design,
  jumpFault,
  jumpsOf,
  MAX_CELLS,
  MAX_JUMPS,
  resized,
  withJump,
} from "../board/design";
import { centreOf } from "../board/layout";
import { validMix } from "../board/mix";
import { MovementRules } from "../board/movement-rules";
import { pairs } from "../board/track";
import { go, paths } from "../route";
import { Button, Stepper } from "../ui/controls";
import { download } from "../ui/download";
import { useKeys, useTitle } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { count, listed, sentences } from "../ui/text";
import { Analysis } from "./analysis";
import { printDesign } from "./board-file";
import { useBoardText } from "./board-text";
import { useDraft } from "./draft";
import { JsonEditor } from "./json-editor";
import { JumpForm } from "./jump-form";
import { Surprise } from "./surprise";

const HOW_TO = "Pick a cell, then another: up makes a ladder, down a snake.";

const jumpName = (from: number, to: number): string =>
  `the ${to > from ? "ladder" : "snake"} from ${from} to ${to}`;

export function DesignerPage(): VNode {
  useTitle("Design a board");
  const [picked, setPicked] = useState<number>();
  const [said, say] = useState(HOW_TO);
  /** What the last change of size cost, which is said beside its control too. */
  const [loss, setLoss] = useState("");
  const tell = (news: string): void => {
    setPicked(undefined);
    setLoss("");
    say(news);
  };
  const draft = useDraft(() => tell("Another tab has changed the design."));
  const { design } = draft;
  const loaded = useAnalysis(design);
  const typed = useBoardText(design, (next) => replace(next, "Here is the text's board."));
  const { track, rules, capacities } = design;
  const jumps = jumpsOf(track);
  const endOf = (from: number): number | undefined => track.snakes[from] ?? track.ladders[from];

  function change(next: Design, news = HOW_TO): void {
    draft.change(next);
    tell(news);
  }
  function replace(next: Design, news: string): void {
    const differs = draft.change(next);
    tell(sentences(news, differs && "Undo brings back the last one."));
  }
  function undo(): void {
    draft.undo?.();
    tell("Undone.");
  }
  function redo(): void {
    draft.redo?.();
    tell("Redone.");
  }
  const setCapacity = (cell: number, capacity?: number): void =>
    change(
      { ...design, capacities: withCapacity(capacities, cell, capacity) },
      capacityWords(design, cell, capacity),
    );
  const remove = (from: number, to: number): void =>
    change(withJump(design, from), `Removed ${jumpName(from, to)}.`);

  function add(from: number, to: number): string | undefined {
    const rival = endOf(from);
    const fault =
      jumpFault(track.cellCount, from, to) ??
      (rival === undefined
        ? undefined
        : `${jumpName(from, rival)} starts there; remove it first`) ??
      (jumps.length < MAX_JUMPS ? undefined : "the board has all the 1,000 that it can take");
    const refusal = fault && `Not added: ${fault}.`;
    if (refusal) say(refusal);
    else {
      const next = withJump(design, from, to);
      const room = from in capacities && capacityWords(next, from, capacities[from]);
      change(next, sentences(`Added ${jumpName(from, to)}.`, room));
    }
    return refusal;
  }

  const unpick = (): void => tell(HOW_TO);

  function pick(cell: number): void {
    const end = endOf(cell);
    if (cell === picked) unpick();
    else if (picked !== undefined) add(picked, cell);
    else if (end !== undefined) remove(cell, end);
    else if (cell === 0 || cell === track.cellCount)
      say("Nothing can begin on the start or the last cell.");
    else {
      setPicked(cell);
      say(`From ${cell}. Now pick where it leads, or the lock.`);
    }
  }
  useKeys((key) => (key === "escape" ? unpick : undefined));

  function resize(cellCount: number): void {
    const next = resized(design, cellCount);
    const lostJumps = jumps.length - jumpsOf(next.track).length;
    const lostRooms = pairs(capacities).length - pairs(next.capacities).length;
    const lost = [
      lostJumps > 0 && `${lostJumps} of the snakes and ladders`,
      lostRooms > 0 && `the capacity of ${count(lostRooms, "cell")}`,
    ].filter((part) => part !== false);
    const news =
      lost.length > 0 ? `That leaves no room for ${listed(lost)}. Undo brings it all back.` : "";
    change(next, news || HOW_TO);
    setLoss(news);
    typed.refit(next);
  }

  function play(): void {
    draft.keep();
    go(paths.setupDesign);
  }

  return (
    <div class="table designer">
      <div class="stage">
        <div class="row toolbar">
          <p role="status">{said}</p>
          <Button
            icon="lock"
            label={
              picked !== undefined && capacities[picked] === 0
                ? "Open the picked cell"
                : "Close the picked cell"
            }
            inactive={picked === undefined}
            onClick={() =>
              picked !== undefined && setCapacity(picked, capacities[picked] === 0 ? undefined : 0)
            }
          />
          <Button icon="undo" label="Undo" inactive={!draft.undo} onClick={undo} />
          <Button icon="redo" label="Redo" inactive={!draft.redo} onClick={redo} />
        </div>
        <Board track={track} capacities={capacities} chainJumps={rules.chainJumps} onPick={pick}>
          {(layout) => {
            const centre = picked === undefined ? undefined : centreOf(layout, picked);
            return (
              centre && (
                <rect
                  class="picked"
                  x={centre.x - 47}
                  y={centre.y - 47}
                  width={94}
                  height={94}
                  rx={12}
                />
              )
            );
          }}
        </Board>
      </div>
      <div class="side">
        <section class="card">
          <h1>Design a board</h1>
          <Analysis loaded={loaded} />
          <div class="row fill">
            <Button
              kind="primary"
              icon="play"
              inactive={typed.reading || isUnplayable(loaded)}
              onClick={play}
            >
              Play it
            </Button>
            <Button
              icon="download"
              inactive={typed.reading}
              onClick={() => download("board.json", "application/json", printDesign(design))}
            >
              Download
            </Button>
          </div>
          <Surprise design={design} onDrawn={(next) => replace(next, "Here is a random board.")} />
        </section>
        <section class="card">
          <div class="row bottom fill">
            <Stepper
              label="Cells"
              min={1}
              max={MAX_CELLS}
              value={track.cellCount}
              onChange={resize}
            />
            <div class="row fill">
              <Button onClick={() => replace(cleared(design), "The board is empty.")}>Clear</Button>
              <Button onClick={() => replace(CLASSIC_DESIGN, "Here is the classic board.")}>
                Classic
              </Button>
            </div>
          </div>
          {loss && (
            <p class="note" aria-hidden="true">
              {loss}
            </p>
          )}
          <JumpForm design={design} onAdd={add} />
          <ul class="jumps" aria-label="Snakes and ladders">
            {jumps.map(([from, to]) => (
              <li key={from}>
                <button
                  type="button"
                  class={to > from ? "up" : "down"}
                  aria-label={`Remove ${jumpName(from, to)}`}
                  onClick={(event) => event.detail < 2 && remove(from, to)}
                >
                  <Icon name={to > from ? "ladder" : "snake"} />
                  {from} to {to}
                  <Icon name="close" />
                </button>
              </li>
            ))}
          </ul>
          <CapacityEditor design={design} onSet={setCapacity} />
          <MovementRules
            rules={rules}
            onChange={(moves) => change({ ...design, rules: validMix({ ...rules, ...moves }) })}
          />
        </section>
        <JsonEditor design={design} typed={typed} />
      </div>
    </div>
  );
}

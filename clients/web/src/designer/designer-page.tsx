// The board designer.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Board } from "../board/board";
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
import { OvershootChoice } from "../board/overshoot-choice";
import { go, paths } from "../route";
import { Button, Form, Stepper, TextField, Toggle } from "../ui/controls";
import { useKeys, useTitle } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Analysis, useAnalysis } from "./analysis";
import { printDesign } from "./board-file";
import { loadDraft, saveDraft } from "./draft";
import { JsonEditor } from "./json-editor";

const UNDO_DEPTH = 100;
const HOW_TO = "Pick a cell, then another: up makes a ladder, down a snake.";

function download(design: Design): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([printDesign(design)], { type: "application/json" }));
  link.download = "board.json";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const jumpName = (from: number, to: number): string =>
  `the ${to > from ? "ladder" : "snake"} from ${from} to ${to}`;

/** The keyboard's way to add one. `onAdd` returns the fault, if there is one. */
function JumpForm({ onAdd }: { onAdd: (from: number, to: number) => string | undefined }): VNode {
  const [from, setFrom] = useState("");
  const [to, setTo] = useState("");
  const [fault, setFault] = useState<string>();
  const submit = (): void => {
    const numbers = [from, to].every((text) => /^\d{1,9}$/.test(text.trim()));
    const refused = numbers ? onAdd(Number(from), Number(to)) : "Give two cell numbers.";
    setFault(refused);
    if (refused) return;
    setFrom("");
    setTo("");
  };
  return (
    <>
      <Form class="row bottom" onSubmit={submit}>
        <TextField label="From cell" numeric value={from} onChange={setFrom} />
        <TextField label="To cell" numeric value={to} onChange={setTo} />
        <Button>Add</Button>
      </Form>
      {fault && <p class="note problem">{fault}</p>}
    </>
  );
}

export function DesignerPage(): VNode {
  useTitle("Design a board");
  const [{ design, past }, setHistory] = useState(() => ({
    design: loadDraft() ?? CLASSIC_DESIGN,
    past: [] as Design[],
  }));
  const [picked, setPicked] = useState<number>();
  const [said, say] = useState(HOW_TO);
  const loaded = useAnalysis(design);
  const { track, rules } = design;
  const jumps = jumpsOf(track);

  function show(next: Design, nextPast: Design[], news: string): void {
    setHistory({ design: next, past: nextPast });
    saveDraft(next);
    setPicked(undefined);
    say(news);
  }
  const change = (next: Design, news = HOW_TO): void =>
    show(next, [...past.slice(1 - UNDO_DEPTH), design], news);
  const undo = (): void => show(past.at(-1) ?? design, past.slice(0, -1), "Undone.");
  const remove = (from: number, to: number): void =>
    change(withJump(design, from), `Removed ${jumpName(from, to)}.`);

  function add(from: number, to: number): string | undefined {
    const fault =
      jumps.length < MAX_JUMPS
        ? jumpFault(track.cellCount, from, to)
        : "the board has all the 1,000 that it can take";
    const refusal = fault && `Not added: ${fault}.`;
    if (refusal) say(refusal);
    else change(withJump(design, from, to), `Added ${jumpName(from, to)}.`);
    return refusal;
  }

  function unpick(): void {
    setPicked(undefined);
    say(HOW_TO);
  }

  function pick(cell: number): void {
    const end = track.snakes[cell] ?? track.ladders[cell];
    if (cell === picked) unpick();
    else if (picked !== undefined) add(picked, cell);
    else if (end !== undefined) remove(cell, end);
    else if (cell === 0 || cell === track.cellCount)
      say("Nothing can begin on the start or the last cell.");
    else {
      setPicked(cell);
      say(`From ${cell}. Now pick where it leads.`);
    }
  }
  useKeys((key) => (key === "escape" ? unpick : undefined));

  function resize(cellCount: number): void {
    const next = resized(design, cellCount);
    const lost = jumps.length - jumpsOf(next.track).length;
    change(
      next,
      lost > 0 ? `${lost} of the snakes and ladders no longer fit. Undo brings them back.` : HOW_TO,
    );
  }

  function play(): void {
    saveDraft(design);
    go(paths.setupDesign);
  }

  return (
    <div class="table designer">
      <div class="stage">
        <div class="row toolbar">
          <p role="status">{said}</p>
          <Button icon="undo" label="Undo" inactive={past.length === 0} onClick={undo} />
        </div>
        <Board track={track} capacities={design.capacities} onPick={pick}>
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
              inactive={loaded.value !== undefined && loaded.value.minRolls === undefined}
              onClick={play}
            >
              Play it
            </Button>
            <Button icon="download" onClick={() => download(design)}>
              Download
            </Button>
          </div>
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
              <Button onClick={() => change(cleared(design))}>Clear</Button>
              <Button onClick={() => change(CLASSIC_DESIGN)}>Classic</Button>
            </div>
          </div>
          <JumpForm onAdd={add} />
          <ul class="jumps" aria-label="Snakes and ladders">
            {jumps.map(([from, to]) => (
              <li key={from}>
                <button
                  type="button"
                  class={to > from ? "up" : "down"}
                  aria-label={`Remove ${jumpName(from, to)}`}
                  onClick={() => remove(from, to)}
                >
                  <Icon name={to > from ? "ladder" : "snake"} />
                  {from} to {to}
                  <Icon name="close" />
                </button>
              </li>
            ))}
          </ul>
          <OvershootChoice
            value={rules.overshoot}
            onChange={(overshoot) => change({ ...design, rules: { ...rules, overshoot } })}
          />
          <Toggle
            label="Snakes and ladders chain"
            value={rules.chainJumps}
            onChange={(chainJumps) => change({ ...design, rules: { ...rules, chainJumps } })}
          />
        </section>
        <JsonEditor design={design} onChange={change} />
      </div>
    </div>
  );
}

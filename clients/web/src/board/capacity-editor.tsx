// Sets how many pieces a cell holds, in a design or in a game.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Form, TextField, wholeNumberIn } from "../ui/controls";
import { useRemark } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { listed } from "../ui/text";
import { capacityFault, passingCells, roomWords } from "./capacity";
import type { Design } from "./design";
import { pairs } from "./track";

interface CapacityEditorProps {
  design: Design;
  /** The last change is still on its way, so the next one waits in the form. */
  busy?: boolean;
  /** 0 closes the cell, and with no capacity it is like the others again. */
  onSet: (cell: number, capacity?: number) => void;
}

export function CapacityEditor({ design, busy, onSet }: CapacityEditorProps): VNode {
  const { track, rules, capacities } = design;
  const [cellText, setCellText] = useState("");
  const [roomText, setRoomText] = useState("");
  const [fault, setFault] = useRemark(track, capacities, cellText, roomText);
  const passing = passingCells(track, rules.chainJumps);
  const idle = Object.keys(capacities).filter((cell) => passing.has(Number(cell)));
  const set = (capacity: number | undefined): void => {
    const cell = wholeNumberIn(cellText);
    if (cell === undefined || capacity === undefined) {
      setFault(cell === undefined ? "give a cell's number" : "give how many pieces it holds");
      return;
    }
    const refusal = capacityFault(track.cellCount, cell, capacity);
    setFault(refusal);
    if (refusal) return;
    onSet(cell, capacity);
    setCellText("");
  };
  return (
    <>
      <Form class="row bottom" onSubmit={() => set(wholeNumberIn(roomText))}>
        <TextField label="Cell" numeric value={cellText} onChange={setCellText} />
        <TextField label="Capacity" numeric value={roomText} onChange={setRoomText} />
        <Button inactive={busy}>Set</Button>
        <Button inactive={busy} onClick={() => set(0)}>
          Close
        </Button>
      </Form>
      {fault && (
        <p class="note problem" role="alert">
          Not set: {fault}.
        </p>
      )}
      <ul class="jumps" aria-label="Cells with a capacity of their own">
        {pairs(capacities).map(([cell, capacity]) => (
          <li key={cell}>
            <button
              type="button"
              class="room"
              aria-disabled={busy}
              aria-label={`Reset cell ${cell}, ${passing.has(cell) ? "where a capacity has no effect" : `which ${roomWords(capacity)}`}`}
              // The next one takes its place under the pointer.
              onClick={(event) => event.detail < 2 && onSet(cell)}
            >
              {passing.has(cell) ? `${cell}: no effect` : `${cell} ${roomWords(capacity)}`}
              <Icon name="close" />
            </button>
          </li>
        ))}
      </ul>
      {idle.length > 0 && (
        <p class="note">
          A capacity has no effect on {listed(idle)}: no piece stays where a snake or ladder starts.
        </p>
      )}
    </>
  );
}

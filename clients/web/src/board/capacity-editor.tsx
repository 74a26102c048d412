// Sets how many pieces a cell holds, in a design or in a game.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Form, TextField, wholeNumberIn } from "../ui/controls";
import { Icon } from "../ui/icon";
import { capacityFault, roomWords } from "./design";
import { type Jumps, pairs } from "./track";

interface CapacityEditorProps {
  cellCount: number;
  capacities: Jumps;
  /** 0 closes the cell, and with no capacity it is like the others again. */
  onSet: (cell: number, capacity?: number) => void;
}

export function CapacityEditor({ cellCount, capacities, onSet }: CapacityEditorProps): VNode {
  const [cellText, setCellText] = useState("");
  const [roomText, setRoomText] = useState("");
  const [fault, setFault] = useState<string>();
  const set = (capacity: number | undefined): void => {
    const cell = wholeNumberIn(cellText);
    if (cell === undefined || capacity === undefined) {
      setFault(cell === undefined ? "give a cell's number" : "give how many pieces it holds");
      return;
    }
    const refusal = capacityFault(cellCount, cell, capacity);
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
        <Button>Set</Button>
        <Button onClick={() => set(0)}>Close</Button>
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
              aria-label={`Reset cell ${cell}, which ${roomWords(capacity)}`}
              // The next one takes its place under the pointer.
              onClick={(event) => event.detail < 2 && onSet(cell)}
            >
              {cell} {roomWords(capacity)}
              <Icon name="close" />
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

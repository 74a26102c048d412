// The keyboard's way to add a snake or a ladder.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Design } from "../board/design";
import { Button, Form, TextField, wholeNumberIn } from "../ui/controls";
import { useRemark } from "../ui/hooks";

interface JumpFormProps {
  design: Design;
  /** Returns the fault, if there is one. */
  onAdd: (from: number, to: number) => string | undefined;
}

export function JumpForm({ design, onAdd }: JumpFormProps): VNode {
  const [from, setFrom] = useState("");
  const [to, setTo] = useState("");
  const [fault, setFault] = useRemark(design, from, to);
  const submit = (): void => {
    const [start, end] = [from, to].map(wholeNumberIn);
    const refused =
      start === undefined || end === undefined ? "Give two cell numbers." : onAdd(start, end);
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

// "Surprise me": random snakes and ladders for the design, of the length asked.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { drawTrack } from "../board/analysis";
import type { Design } from "../board/design";
import { Button, Form, TextField, wholeNumberIn } from "../ui/controls";
import { useAction, useRemark } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { count } from "../ui/text";

/** The server looks for a length only on boards up to this size. */
const MOST_CELLS_FOR_LENGTH = 400;

interface SurpriseProps {
  design: Design;
  onDrawn: (design: Design) => void;
}

export function Surprise(props: SurpriseProps): VNode {
  const { design } = props;
  const [length, setLength] = useState("");
  const [refusal, setRefusal] = useRemark(design, length);
  const action = useAction();
  const latest = useRef<SurpriseProps | undefined>(undefined);
  useLayoutEffect(() => {
    latest.current = props;
    return () => {
      latest.current = undefined;
    };
  });

  /** Returns why the design stays as it is, if it does. */
  async function draw(): Promise<string | undefined> {
    const { cellCount } = design.track;
    const rolls = wholeNumberIn(length);
    if (length.trim() && !rolls) return "Give the length as a number of rolls, such as 30.";
    if (rolls && cellCount > MOST_CELLS_FOR_LENGTH)
      return `A length needs a board of ${MOST_CELLS_FOR_LENGTH} cells or fewer. Leave it empty for any length.`;
    const track = await drawTrack(design, rolls);
    const none = `No board of ${count(cellCount, "cell")} was found that`;
    if (!track)
      return rolls
        ? `${none} takes about ${count(rolls, "roll")} under these rules. Try another length or size.`
        : `${none} can always be finished under these rules and closed cells.`;
    // An edit made while the server was drawing is not overwritten.
    if (latest.current?.design === design) latest.current.onDrawn({ ...design, track });
    return undefined;
  }
  const submit = (): void =>
    action.run(async () => {
      setRefusal(undefined);
      setRefusal(await draw());
    });

  return (
    <>
      <Form class="row bottom" onSubmit={submit}>
        <TextField
          label="Length in rolls"
          numeric
          placeholder="Any"
          value={length}
          onChange={setLength}
        />
        <Button inactive={action.busy}>Surprise me</Button>
      </Form>
      {refusal && (
        <p class="note problem" role="alert">
          {refusal}
        </p>
      )}
      <Problem of={{ failure: action.failure, retry: submit }} />
    </>
  );
}

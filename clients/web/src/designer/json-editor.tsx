// The design as JSON, which a pasted or opened board file replaces.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Design } from "../board/design";
import { pairs } from "../board/track";
import { count } from "../ui/text";
import {
  type BoardFile,
  MAX_FILE_BYTES,
  printDesign,
  readBoardFile,
  TOO_LARGE,
  textOf,
} from "./board-file";

interface Typed {
  text: string;
  /** The design that was showing. Once another shows, its own JSON replaces the text. */
  over: Design;
  fault?: string;
  summary?: string;
}

const LISTED_LINES = 10;

function summaryOf({ design: { track }, skippedLines, sizeHint }: BoardFile): string {
  const [snakes, ladders] = [pairs(track.snakes).length, pairs(track.ladders).length];
  const listed =
    skippedLines.slice(0, LISTED_LINES).join(", ") +
    (skippedLines.length > LISTED_LINES ? ", and more" : "");
  const sentences = [
    `Read ${count(track.cellCount, "cell")}, ${count(snakes, "snake")} and ${count(ladders, "ladder")}`,
    listed && `Skipped ${count(skippedLines.length, "line")} with no jump: ${listed}`,
    sizeHint,
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}

export function JsonEditor({
  design,
  onChange,
}: {
  design: Design;
  onChange: (design: Design) => void;
}): VNode {
  const [last, setTyped] = useState<Typed>();
  const typed = last?.over === design ? last : undefined;

  function read(text: string): void {
    try {
      const file = readBoardFile(text, design.track.cellCount);
      setTyped({ text, over: file.design, summary: summaryOf(file) });
      onChange(file.design);
    } catch (thrown) {
      const fault = text.trim() && thrown instanceof Error ? thrown.message : undefined;
      setTyped({ text, over: design, fault });
    }
  }

  async function open(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    const refuse = (fault: string): void =>
      setTyped({ text: printDesign(design), over: design, fault });
    if (file.size > MAX_FILE_BYTES) refuse(TOO_LARGE);
    else
      await file.arrayBuffer().then(
        (bytes) => {
          const text = textOf(new Uint8Array(bytes));
          if (text.trim()) read(text);
          else refuse("the file is empty");
        },
        () => refuse("the file cannot be read"),
      );
    input.value = "";
  }

  return (
    <section class="card">
      <label class="field">
        <span>Board JSON, or a table</span>
        <textarea
          rows={8}
          spellcheck={false}
          autocapitalize="off"
          aria-invalid={Boolean(typed?.fault)}
          value={typed?.text ?? printDesign(design)}
          onInput={(event) => read(event.currentTarget.value)}
        />
      </label>
      {typed?.fault && (
        <p class="note problem" role="alert">
          That is not a board yet: {typed.fault}. The last good one stays.
        </p>
      )}
      {typed?.summary && (
        <p class="note" aria-live="polite">
          {typed.summary}
        </p>
      )}
      <p class="hint">
        Paste a pair of cells on each line, such as <code>27 1</code>, or JSON such as{" "}
        <code>{'{"cell_count": 30, "snakes": [[27, 1]]}'}</code>. Pairs with no size take the one
        under Cells. Players and the seed are left out.
      </p>
      <label class="button file">
        Open a file
        <input
          class="unseen"
          type="file"
          accept=".json,.csv,.tsv,.txt,application/json,text/*"
          onChange={(event) => open(event.currentTarget)}
        />
      </label>
    </section>
  );
}

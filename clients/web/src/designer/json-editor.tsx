// The design as JSON, which a pasted or opened board file replaces.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Design } from "../board/design";
import { pairs } from "../board/track";
import { inTab } from "../storage";
import { Button } from "../ui/controls";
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
  /** The design that it was read as. Once another shows, that one's JSON replaces the text. */
  read?: Design;
  fault?: string;
  summary?: string;
}

const LISTED_LINES = 10;
/** Text that is no board yet stays until it is one, or is discarded. */
const unread = inTab("unread");

function attempt(text: string, cells: number): Typed {
  try {
    const file = readBoardFile(text, cells);
    return { text, read: file.design, summary: summaryOf(file) };
  } catch (thrown) {
    return { text, fault: text.trim() && thrown instanceof Error ? thrown.message : undefined };
  }
}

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
  const cells = design.track.cellCount;
  const [last, setTyped] = useState(() =>
    unread.get() ? attempt(unread.get(), cells) : undefined,
  );
  const [fileFault, setFileFault] = useState<string>();
  const typed = !last?.read || last.read === design ? last : undefined;
  const fault = fileFault ?? typed?.fault;

  function read(text: string | undefined): void {
    const next = text === undefined ? undefined : attempt(text, cells);
    setTyped(next);
    setFileFault(undefined);
    unread.set(next?.fault ? next.text : "");
    if (next?.read) onChange(next.read);
  }

  async function open(input: HTMLInputElement): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    if (file.size > MAX_FILE_BYTES) setFileFault(TOO_LARGE);
    else
      await file.arrayBuffer().then(
        (bytes) => {
          const text = textOf(new Uint8Array(bytes));
          if (text.trim()) read(text);
          else setFileFault("the file is empty");
        },
        () => setFileFault("the file cannot be read"),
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
      {fault && (
        <p class="note problem" role="alert">
          That is not a board yet: {fault}. The last good one stays.
        </p>
      )}
      {typed && !typed.read && <Button onClick={() => read(undefined)}>Discard this text</Button>}
      {typed?.summary && !fault && (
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

// The design as JSON, which a pasted, opened or dropped board file replaces.
import type { VNode } from "preact";
import type { Design } from "../board/design";
import { pairs } from "../board/track";
import { Button, FileButton } from "../ui/controls";
import { useRemark } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { count, listed } from "../ui/text";
import {
  type BoardFile,
  hasRules,
  MAX_FILE_BYTES,
  printDesign,
  TOO_LARGE,
  textOf,
} from "./board-file";
import type { BoardText } from "./board-text";

const LISTED_LINES = 10;

/** What the design had besides its snakes and ladders, and has no more. */
function lossWords(before: Design, after: Design): string | false {
  const has = (design: Design): boolean => pairs(design.capacities).length > 0;
  const lost = [
    hasRules(before) && !hasRules(after) && "rules",
    has(before) && !has(after) && "capacities",
  ].filter((part) => part !== false);
  return lost.length > 0 && `That drops the design's ${listed(lost)}`;
}

function summaryOf({ design, skippedLines, sizeHint }: BoardFile, replaced: Design): string {
  const { track } = design;
  const [snakes, ladders] = [pairs(track.snakes).length, pairs(track.ladders).length];
  const lines =
    skippedLines.slice(0, LISTED_LINES).join(", ") +
    (skippedLines.length > LISTED_LINES ? ", and more" : "");
  const sentences = [
    `Read ${count(track.cellCount, "cell")}, ${count(snakes, "snake")} and ${count(ladders, "ladder")}`,
    lines && `Skipped ${count(skippedLines.length, "line")} with no jump: ${lines}`,
    sizeHint,
    lossWords(replaced, design),
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}

export function JsonEditor({ design, typed }: { design: Design; typed: BoardText }): VNode {
  /** Of a file that left the text as it was. */
  const [fileFault, setFileFault] = useRemark(design);
  const fault = fileFault ?? typed.fault;
  const unapplied = typed.text !== undefined && !typed.replaced;

  function enter(text: string, bytes?: Uint8Array): void {
    setFileFault(undefined);
    typed.enter(text, bytes);
  }
  function discard(): void {
    setFileFault(undefined);
    typed.discard();
  }

  async function open(file: File): Promise<void> {
    if (file.size > MAX_FILE_BYTES) return setFileFault(TOO_LARGE);
    const buffer = await file.arrayBuffer().catch(() => undefined);
    if (!buffer) return setFileFault("the file cannot be read");
    const bytes = new Uint8Array(buffer);
    const text = textOf(bytes);
    if (text.trim()) enter(text, bytes);
    else setFileFault("the file is empty");
  }
  /** A browser would leave the page to show a dropped file. */
  function catchFile(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const file = event.dataTransfer.files[0];
    if (event.type === "drop" && file) void open(file);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keyboard has "Open a file".
    <section class="card" onDragOver={catchFile} onDrop={catchFile}>
      <label class="field">
        <span>Board JSON, or a table</span>
        <textarea
          rows={8}
          spellcheck={false}
          autocapitalize="off"
          aria-invalid={Boolean(typed.fault)}
          value={typed.text ?? printDesign(design)}
          onInput={(event) => enter(event.currentTarget.value)}
        />
      </label>
      {fault && (
        <p class="note problem" role="alert">
          That is not a board yet: {fault}. The last good one stays.
        </p>
      )}
      {typed.reading && <p class="note">Reading…</p>}
      {typed.file && !fault && (
        <p class="note" aria-live="polite">
          {typed.replaced
            ? summaryOf(typed.file, typed.replaced)
            : "This text has not replaced the board."}
        </p>
      )}
      {typed.failure && <p class="note">This text is kept until the server can read it.</p>}
      <Problem of={typed} />
      {unapplied && (
        <div class="row fill">
          {typed.file && <Button onClick={typed.retry}>Use this text</Button>}
          <Button onClick={discard}>Discard this text</Button>
        </div>
      )}
      <p class="hint">
        Paste a pair of cells on each line, such as <code>27 1</code>, or JSON such as{" "}
        <code>{'{"cell_count": 30, "snakes": [[27, 1]]}'}</code>. Pairs with no size keep the
        design's size, rules and capacities. Players and the seed are left out.
      </p>
      <FileButton accept=".json,.csv,.tsv,.txt,application/json,text/*" onPick={open} />
    </section>
  );
}

// The design as JSON: to read, to paste over, or to open from a file.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Design } from "../board/design";
import { MAX_FILE_BYTES, parseDesign, printDesign, TOO_LARGE, textOf } from "./board-file";

interface Typed {
  text: string;
  /** The design that was showing. Once another shows, its own JSON replaces the text. */
  over: Design;
  fault?: string;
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
      const parsed = parseDesign(text);
      setTyped({ text, over: parsed });
      onChange(parsed);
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
        <span>Board JSON</span>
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
      <p class="hint">Paste what CreateGame takes. Players and the seed are left out.</p>
      <label class="button file">
        Open a file
        <input
          class="unseen"
          type="file"
          accept=".json,application/json"
          onChange={(event) => open(event.currentTarget)}
        />
      </label>
    </section>
  );
}

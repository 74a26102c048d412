// Text on its way to becoming the design: typed or opened, read by the server, and then applied.
import { useCallback, useRef, useState } from "preact/hooks";
import type { Design } from "../board/design";
import { debounced } from "../debounced";
import type { Failure } from "../failure";
import { inTab } from "../storage";
import { useLoaded } from "../ui/hooks";
import { type BoardFile, readBoardFile } from "./board-file";
import { NotABoard } from "./legality";

/** Text stays here until it has become the design, or is discarded. */
const unread = inTab("unread");

interface Source {
  text: string;
  /** An opened file, as it is on disk. */
  bytes?: Uint8Array;
  /** The design that the text was meant to replace. An edit since then is not overwritten. */
  replaces: Design;
  /** It is from before a reload, and replaces nothing until the designer acts. */
  restored?: boolean;
  /** Set once the text has replaced the design. */
  applied?: BoardFile;
}

interface Outcome {
  file?: BoardFile;
  fault?: string;
}

export interface BoardText extends Outcome {
  /** Unset while the design's own JSON is to show. */
  text?: string;
  /** The design that `file` has replaced, if it has. */
  replaced?: Design;
  reading: boolean;
  /** The server has not read the text. */
  failure?: Failure;
  enter(text: string, bytes?: Uint8Array): void;
  /** Reads the same text again, to replace the design that shows now. */
  retry(): void;
  /**
   * The size under Cells has changed. A text that did not fit may replace `resized`, unless the
   * design has had other edits since.
   */
  refit(resized: Design): void;
  discard(): void;
}

export function useBoardText(design: Design, onChange: (design: Design) => void): BoardText {
  const [source, setSource] = useState<Source | undefined>(() =>
    unread.get() ? { text: unread.get(), replaces: design, restored: true } : undefined,
  );
  const latest = useRef({ source, design, onChange });
  latest.current = { source, design, onChange };
  const waiting = source?.text.trim() && !source.applied ? source : undefined;

  // biome-ignore lint/correctness/useExhaustiveDependencies: what a text means depends on the size
  const load = useCallback(
    async (signal: AbortSignal): Promise<Outcome> => {
      if (!waiting) return {};
      const bytes = waiting.bytes ?? new TextEncoder().encode(waiting.text);
      const outcome = await debounced<Outcome>(signal, ({ games }) =>
        readBoardFile(games, bytes, latest.current.design, signal).then(
          (file) => ({ file }),
          (thrown) =>
            thrown instanceof NotABoard ? { fault: thrown.message } : Promise.reject(thrown),
        ),
      );
      const now = latest.current;
      const isWanted = now.source === waiting && now.design === waiting.replaces;
      if (outcome.file && isWanted && !waiting.restored) {
        unread.set("");
        setSource({ ...waiting, applied: outcome.file });
        now.onChange(outcome.file.design);
      }
      return outcome;
    },
    [waiting, waiting && design.track.cellCount],
  );
  const { value, fresh, failure } = useLoaded(load);
  const outcome = (waiting && fresh && value) || {};
  const reading = Boolean(waiting) && !fresh;

  function change(next?: Pick<Source, "text" | "bytes">, replaces = design): void {
    unread.set(next?.text ?? "");
    setSource(next && { text: next.text, bytes: next.bytes, replaces });
  }
  function shown(): Partial<BoardText> {
    if (!source?.applied) return { ...outcome, text: source?.text };
    const { text, applied: file, replaces: replaced } = source;
    return file.design === design ? { text, file, replaced } : {};
  }
  return {
    ...shown(),
    reading,
    failure,
    enter: (text, bytes) => change({ text, bytes }),
    retry: () => change(source),
    refit(resized) {
      if (waiting?.replaces === design && !outcome.file) change(waiting, resized);
    },
    discard: () => change(),
  };
}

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
  replaces?: Design;
}

interface Outcome {
  file?: BoardFile;
  /** The file has replaced the design. */
  applied?: boolean;
  fault?: string;
}

export interface BoardText extends Outcome {
  /** Unset while the design's own JSON is to show. */
  text?: string;
  reading: boolean;
  /** The server has not read the text. */
  failure?: Failure;
  enter(text: string, bytes?: Uint8Array): void;
  /** Reads the same text again, to replace the design that shows now. */
  retry(): void;
  discard(): void;
}

export function useBoardText(design: Design, onChange: (design: Design) => void): BoardText {
  const [source, setSource] = useState<Source | undefined>(() =>
    unread.get() ? { text: unread.get() } : undefined,
  );
  const latest = useRef({ source, design, onChange });
  latest.current = { source, design, onChange };

  const load = useCallback(
    async (signal: AbortSignal): Promise<Outcome> => {
      if (!source?.text.trim()) return {};
      const bytes = source.bytes ?? new TextEncoder().encode(source.text);
      const outcome = await debounced<Outcome>(signal, ({ games }) =>
        readBoardFile(games, bytes, latest.current.design.track.cellCount, signal).then(
          (file) => ({ file }),
          (thrown) =>
            thrown instanceof NotABoard ? { fault: thrown.message } : Promise.reject(thrown),
        ),
      );
      const now = latest.current;
      if (!outcome.file || now.source !== source || now.design !== source.replaces) return outcome;
      unread.set("");
      now.onChange(outcome.file.design);
      return { ...outcome, applied: true };
    },
    [source],
  );
  const { value, fresh, failure } = useLoaded(load);
  const outcome = (fresh && value) || {};
  const outdated = outcome.applied && outcome.file?.design !== design;

  function change(next?: Source): void {
    unread.set(next?.text ?? "");
    setSource(next && { ...next, replaces: design });
  }
  return {
    ...(!outdated && { ...outcome, text: source?.text }),
    reading: !fresh && Boolean(source?.text.trim()),
    failure,
    enter: (text, bytes) => change({ text, bytes }),
    retry: () => change(source),
    discard: () => change(),
  };
}

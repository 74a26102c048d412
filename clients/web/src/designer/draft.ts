// The design in progress, which outlives a reload and is the same in every tab.
import { useEffect, useRef, useState } from "preact/hooks";
import { CLASSIC_DESIGN, type Design } from "../board/design";
import { boardDraft } from "../storage";
import { printDesign, readDraft } from "./board-file";

const UNDO_DEPTH = 100;

export function loadDraft(): Design | undefined {
  try {
    return readDraft(boardDraft.get());
  } catch {
    return undefined;
  }
}

export interface Draft {
  design: Design;
  change(next: Design): void;
  /** Unset if there is nothing to undo. */
  undo?: () => void;
  /** Sees that some design is stored, and never replaces one. */
  keep(): void;
}

/** `onForeign` is told when another tab's edit has replaced the design here. */
export function useDraft(onForeign: () => void): Draft {
  const [{ design, past }, setHistory] = useState(() => ({
    design: loadDraft() ?? CLASSIC_DESIGN,
    past: [] as Design[],
  }));
  const stored = useRef(boardDraft.get());
  const show = (next: Design, nextPast = [...past.slice(1 - UNDO_DEPTH), design]): void =>
    setHistory({ design: next, past: nextPast });
  const save = (next: Design, nextPast?: Design[]): void => {
    show(next, nextPast);
    stored.current = printDesign(next);
    boardDraft.set(stored.current);
  };
  useEffect(() => {
    const follow = (): void => {
      const newer = boardDraft.get() !== stored.current && loadDraft();
      if (!newer) return;
      stored.current = boardDraft.get();
      show(newer);
      onForeign();
    };
    follow();
    for (const name of ["storage", "pageshow"]) addEventListener(name, follow);
    return () => {
      for (const name of ["storage", "pageshow"]) removeEventListener(name, follow);
    };
  });
  const before = past.at(-1);
  return {
    design,
    change: (next) => save(next),
    undo: before && (() => save(before, past.slice(0, -1))),
    keep: () => loadDraft() || save(design, past),
  };
}

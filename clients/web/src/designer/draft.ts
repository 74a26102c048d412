// The design in progress with its Undo and Redo, which outlive a reload and are the same in every tab.
import { useLayoutEffect, useState } from "preact/hooks";
import { CLASSIC_DESIGN, type Design } from "../board/design";
import { boardDraft, boardEdits, readObject } from "../storage";
import { printDesign, readDraft } from "./board-file";

/** For Undo, and for Redo. The largest design fits, and the browser still has room for seats. */
const MOST_KEPT = { designs: 100, characters: 400_000 };

/** Printed designs, the nearest first. */
interface Edits {
  past: string[];
  future: string[];
}

function designFrom(text: string): Design | undefined {
  try {
    return readDraft(text);
  } catch {
    return undefined;
  }
}

export const loadDraft = (): Design | undefined => designFrom(boardDraft.get());

function loadEdits(): Edits {
  const { past, future } = readObject(boardEdits);
  const texts = (list: unknown): string[] => (Array.isArray(list) ? list.map(String) : []);
  return { past: texts(past), future: texts(future) };
}

function nearest(texts: string[]): string[] {
  let characters = 0;
  return texts.slice(0, MOST_KEPT.designs).filter((text) => {
    characters += text.length;
    return characters <= MOST_KEPT.characters;
  });
}

export interface Draft {
  design: Design;
  change(next: Design): void;
  /** Each is unset if there is nothing to go to. */
  undo?: () => void;
  redo?: () => void;
  /** Sees that some design is stored, and never replaces one. */
  keep(): void;
}

/** `onForeign` is told when another tab's edit has replaced the design here. */
export function useDraft(onForeign: () => void): Draft {
  const load = () => ({ stored: boardDraft.get(), design: loadDraft() ?? CLASSIC_DESIGN });
  const [{ stored, design }, setShown] = useState(load);
  const [{ past, future }, setEdits] = useState(loadEdits);

  function save(next: Design, edits: Edits): void {
    const kept = { past: nearest(edits.past), future: nearest(edits.future) };
    // The design goes first, in case the browser has room for only one of them.
    boardDraft.set(printDesign(next));
    boardEdits.set(JSON.stringify(kept));
    setShown({ stored: boardDraft.get(), design: next });
    setEdits(kept);
  }
  function change(next: Design): void {
    const text = printDesign(design);
    const isSame = printDesign(next) === text;
    save(next, isSame ? { past, future } : { past: [text, ...past], future: [] });
  }
  const goTo = (text: string, edits: Edits): void => save(designFrom(text) ?? design, edits);

  useLayoutEffect(() => {
    const follow = (): void => {
      setEdits(loadEdits());
      if (boardDraft.get() === stored || !loadDraft()) return;
      setShown(load());
      onForeign();
    };
    for (const name of ["storage", "pageshow"]) addEventListener(name, follow);
    return () => {
      for (const name of ["storage", "pageshow"]) removeEventListener(name, follow);
    };
  });

  const [[before, ...earlier], [after, ...later]] = [past, future];
  return {
    design,
    change,
    undo: before
      ? () => goTo(before, { past: earlier, future: [printDesign(design), ...future] })
      : undefined,
    redo: after
      ? () => goTo(after, { past: [printDesign(design), ...past], future: later })
      : undefined,
    keep: () => loadDraft() || change(design),
  };
}

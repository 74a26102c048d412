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

interface Shown {
  design: Design;
  /** The design, printed. */
  text: string;
  /** What the browser had when this tab last looked. */
  stored: string;
}

function shownOf(design: Design): Shown {
  return { design, text: printDesign(design), stored: boardDraft.get() };
}

export interface Draft {
  design: Design;
  /** Returns whether it differs from the last one, and so can be undone. */
  change(next: Design): boolean;
  /** Each is unset if there is nothing to go to. */
  undo?: () => void;
  redo?: () => void;
  /** Sees that some design is stored, and never replaces one. */
  keep(): void;
}

/** `onForeign` is told when another tab's edit has replaced the design here. */
export function useDraft(onForeign: () => void): Draft {
  const [{ design, text, stored }, setShown] = useState(() =>
    shownOf(loadDraft() ?? CLASSIC_DESIGN),
  );
  const [{ past, future }, setEdits] = useState(loadEdits);

  function save(next: Design, printed: string, edits: Edits): void {
    const kept = { past: nearest(edits.past), future: nearest(edits.future) };
    // The design goes first, in case the browser has room for only one of them.
    boardDraft.set(printed);
    boardEdits.set(JSON.stringify(kept));
    setShown({ design: next, text: printed, stored: boardDraft.get() });
    setEdits(kept);
  }
  function change(next: Design): boolean {
    const printed = printDesign(next);
    const differs = printed !== text;
    save(next, printed, differs ? { past: [text, ...past], future: [] } : { past, future });
    return differs;
  }
  function goTo(printed: string, edits: Edits): void {
    const next = designFrom(printed);
    if (next) save(next, printed, edits);
    else save(design, text, edits);
  }

  useLayoutEffect(() => {
    const follow = (): void => {
      setEdits(loadEdits());
      const newer = boardDraft.get() !== stored && loadDraft();
      if (!newer) return;
      setShown(shownOf(newer));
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
    undo: before ? () => goTo(before, { past: earlier, future: [text, ...future] }) : undefined,
    redo: after ? () => goTo(after, { past: [text, ...past], future: later }) : undefined,
    keep: () => loadDraft() || change(design),
  };
}

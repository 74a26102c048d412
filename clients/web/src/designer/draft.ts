// The design in progress, which outlives a reload.
import type { Design } from "../board/design";
import { boardDraft } from "../storage";
import { parseDesign, printDesign } from "./board-file";

export function loadDraft(): Design | undefined {
  try {
    return parseDesign(boardDraft.get());
  } catch {
    return undefined;
  }
}

export function saveDraft(design: Design): void {
  boardDraft.set(printDesign(design));
}

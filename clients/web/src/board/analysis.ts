// What the server works out about a board: how long it plays, and a random one of its size.
import { useCallback } from "preact/hooks";
import { type AnalyzeBoardResponse, ErrorReason } from "snakepit";
import { call } from "../calls";
import { debounced } from "../debounced";
import { failureOf } from "../failure";
import { type Loaded, useLoaded } from "../ui/hooks";
import { type Movement, movementOf } from "./design";
import type { Jumps, Track } from "./track";

interface Subject {
  track: Track;
  rules: Movement;
  capacities?: Jumps;
}

function requestFor({ track, rules, capacities }: Subject) {
  return { cellCount: track.cellCount, rules: movementOf(rules), cellCapacities: capacities };
}

function analysisRequestFor(subject: Subject) {
  const { snakes, ladders } = subject.track;
  return { ...requestFor(subject), snakes, ladders };
}

/** For a piece that stands on `startCell`. */
export function analyse(subject: Subject, startCell = 0): Promise<AnalyzeBoardResponse> {
  return call(({ games }) => games.analyzeBoard({ ...analysisRequestFor(subject), startCell }));
}

/** Asks again only after a change that matters to a lone piece. */
export function useAnalysis(subject: Subject): Loaded<AnalyzeBoardResponse> {
  const request = analysisRequestFor(subject);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the request is compared by value
  const load = useCallback(
    (signal: AbortSignal) =>
      debounced(signal, ({ games }) => games.analyzeBoard(request, { signal })),
    [JSON.stringify(request)],
  );
  return useLoaded(load);
}

/** The server has found that nobody can finish the board, or that it is illegal, as with a loop. */
export function isUnplayable({ value, failure }: Loaded<AnalyzeBoardResponse>): boolean {
  if (failure) return failure.reason === ErrorReason.INVALID_FIELD;
  return value !== undefined && value.minRolls === undefined;
}

/** Other snakes and ladders for the same size and rules. Unset if the server finds no such board. */
export async function drawTrack(subject: Subject, expectedRolls = 0): Promise<Track | undefined> {
  const request = { ...requestFor(subject), randomBoard: { expectedRolls } };
  try {
    const { board } = await call(({ games }) => games.analyzeBoard(request));
    return board && { cellCount: board.cellCount, snakes: board.snakes, ladders: board.ladders };
  } catch (thrown) {
    if (failureOf(thrown).reason === ErrorReason.INVALID_FIELD) return undefined;
    throw thrown;
  }
}

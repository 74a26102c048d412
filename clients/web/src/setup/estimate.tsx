// What the form for a new game says about its length.
import type { VNode } from "preact";
import { type AnalyzeBoardResponse, ErrorReason } from "snakepit";
import type { Failure } from "../failure";
import type { Loaded } from "../ui/hooks";
import { count, span } from "../ui/text";
import { msPerRoll, msWithin, type Plan } from "./length";

const MINUTE_MS = 60_000;

const roughly = (ms: number): string => span(Math.max(1, Math.round(ms / MINUTE_MS)) * MINUTE_MS);

function lengthWords(analysis: AnalyzeBoardResponse, plan: Plan): [string, string] {
  if (analysis.minRolls === undefined)
    return ["Nobody can finish", "Under these rules, no rolls lead to this board's last cell."];
  const within = (share: number): number => msWithin(share, analysis.finishOnRoll, plan);
  const [usual, long] = [within(0.5), within(0.9)];
  if (!Number.isFinite(long))
    return ["It may never end", "This board has a trap, or is very long. Set a time limit."];
  const basis = `${count(plan.seats, "player")} at ${Math.max(1, Math.round(msPerRoll(plan) / 1000))} s a roll`;
  const tail =
    long === plan.choices.timeLimitMs
      ? `It stops after ${span(long)}.`
      : `Most games end within ${roughly(long)}.`;
  return [`About ${roughly(usual)}`, `An estimate, for ${basis}. ${tail}`];
}

function failureWords({ reason, message }: Failure): [string, string] {
  return reason === ErrorReason.INVALID_FIELD
    ? ["This board cannot be played", message]
    : ["No estimate of the length", "The server did not analyse the board."];
}

export function Estimate(props: { analysis: Loaded<AnalyzeBoardResponse>; plan: Plan }): VNode {
  const { value, fresh, failure } = props.analysis;
  const [headline, detail] = value
    ? lengthWords(value, props.plan)
    : failure
      ? failureWords(failure)
      : ["Working out the length…"];
  return (
    <div class="estimate" role="status" aria-busy={!fresh}>
      <strong>{headline}</strong>
      <p class="hint">{detail}</p>
    </div>
  );
}

// How long a design plays, worked out by the server as the design changes.
import type { VNode } from "preact";
import type { AnalyzeBoardResponse } from "snakepit";
import { UNWINNABLE } from "../failure";
import type { Loaded } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { Plot } from "./plot";

function Headline({ analysis }: { analysis: AnalyzeBoardResponse }): VNode {
  const { expectedRolls, minRolls, finishProbability = 0 } = analysis;
  if (minRolls === undefined) return <p class="note problem">{UNWINNABLE}</p>;
  if (expectedRolls === undefined) {
    const percent = Math.min(99.9, finishProbability * 100);
    const share = percent < 0.01 ? "under 0.01" : `only ${percent.toPrecision(3)}`;
    return <p class="note problem">This board has a trap: {share}% of games ever finish.</p>;
  }
  if (!Number.isFinite(expectedRolls)) {
    return (
      <p class="note problem">
        This board can be won, but on average it takes more rolls than can be counted.
      </p>
    );
  }
  return (
    <p class="expected">
      <strong>
        {expectedRolls < 1e9
          ? expectedRolls.toLocaleString("en", {
              minimumFractionDigits: 1,
              maximumFractionDigits: 1,
            })
          : expectedRolls.toExponential(2)}
      </strong>{" "}
      rolls on average, for one player
    </p>
  );
}

export function Analysis({ loaded }: { loaded: Loaded<AnalyzeBoardResponse> }): VNode {
  const analysis = loaded.value;
  const figures = [
    ["Shortest", analysis?.minRolls],
    ["Likeliest", analysis?.mostLikelyRolls],
    ["Half by", analysis?.medianRolls],
    ["95% by", analysis?.p95Rolls],
  ] as const;
  return (
    <div class="analysis" aria-busy={!loaded.fresh}>
      <div role="status">
        {analysis ? (
          <Headline analysis={analysis} />
        ) : (
          !loaded.failure && <p class="hint">Working out the length…</p>
        )}
      </div>
      <Problem of={loaded} />
      {analysis?.minRolls !== undefined && (
        <>
          <Plot analysis={analysis} />
          <dl class="figures">
            {figures.map(([name, rolls]) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{rolls ?? "–"}</dd>
              </div>
            ))}
          </dl>
        </>
      )}
    </div>
  );
}

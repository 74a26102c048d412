// The controls for the rules that move a lone piece, for a new game and for a design.
import type { VNode } from "preact";
import { Overshoot, ThirdSix } from "snakepit";
import { Choice, including, type Options, Toggle } from "../ui/controls";
import { facesWords, type Movement } from "./design";

const DICE: Options<number> = [
  [1, "1 die"],
  [2, "2 dice"],
  [3, "3 dice"],
  [4, "4 dice"],
];
/** Each value lists its faces as digits. */
const ENTRIES: Options<string> = [
  ["", "Any roll"],
  ["6", "6"],
  ["16", "1 or 6"],
];

export function MovementRules(props: {
  rules: Movement;
  onChange: (change: Partial<Movement>) => void;
}): VNode {
  const { rules, onChange } = props;
  const entry = rules.enterOn.toSorted().join("");
  return (
    <>
      <Choice
        label="Dice"
        options={DICE}
        value={rules.dice || 1}
        onChange={(dice) => onChange({ dice })}
      />
      <Choice
        label="To leave the start, roll"
        options={including(ENTRIES, entry, facesWords(rules.enterOn))}
        value={entry}
        onChange={(faces) => onChange({ enterOn: Array.from(faces, Number) })}
      />
      <Choice
        label="Rolling past the finish"
        options={[
          [Overshoot.STAY, "Stay put"],
          [Overshoot.BOUNCE, "Bounce"],
          [Overshoot.WIN, "Win"],
        ]}
        value={rules.overshoot || Overshoot.STAY}
        onChange={(overshoot) => onChange({ overshoot })}
      />
      <Toggle
        label="Snakes and ladders chain"
        value={rules.chainJumps}
        onChange={(chainJumps) => onChange({ chainJumps })}
      />
      <Toggle
        label={rules.dice > 1 ? "A six on every die rolls again" : "A six rolls again"}
        value={rules.rollAgainOnSix}
        onChange={(rollAgainOnSix) => onChange({ rollAgainOnSix })}
      />
      {rules.rollAgainOnSix && (
        <Choice
          label="The third six in a row"
          options={[
            [ThirdSix.UNSPECIFIED, "Counts"],
            [ThirdSix.STAY, "Is lost"],
            [ThirdSix.UNDO, "Undoes all"],
            [ThirdSix.TO_START, "To start"],
          ]}
          value={rules.thirdSix}
          onChange={(thirdSix) => onChange({ thirdSix })}
        />
      )}
    </>
  );
}

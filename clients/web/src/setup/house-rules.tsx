// The single switches of a new game. One that would mean nothing beside the others is not shown.
import type { VNode } from "preact";
import { Bonus, TurnOrder, WhenFull } from "snakepit";
import { MAX_SEATS } from "../board/design";
import { withBonus } from "../board/mix";
import { MovementRules } from "../board/movement-rules";
import { Choice, including, type Options, Toggle } from "../ui/controls";
import { span } from "../ui/text";
import { binder, type Choices } from "./choices";

const ROOM: Options<number> = [
  [1, "One"],
  [2, "Two"],
  [MAX_SEATS, "Any number"],
];
const PLACES: Options<number> = [
  [1, "The win"],
  [2, "Top 2"],
  [3, "Top 3"],
  [MAX_SEATS, "All places"],
];
const ROUND_LIMITS: Options<number> = [
  [0, "No limit"],
  ...[10, 20, 30, 50].map((rounds) => [rounds, String(rounds)] as const),
];
const TIME_LIMITS: Options<number> = [
  [0, "No limit"],
  ...[5, 10, 30].map((minutes) => [minutes * 60_000, `${minutes} min`] as const),
];

interface HouseRulesProps {
  choices: Choices;
  /** Some cells have a capacity of their own. */
  hasCapacities: boolean;
  onChange: (change: Partial<Choices>) => void;
}

export function HouseRules({ choices, hasCapacities, onChange }: HouseRulesProps): VNode {
  const { places, roundLimit, timeLimitMs } = choices;
  const bind = binder(choices, onChange);
  const bindBonus = (bonus: Bonus) => ({
    value: choices.rollAgainOn.includes(bonus),
    onChange: (on: boolean) => onChange(withBonus(choices, bonus, on)),
  });
  const inTurns = choices.turnOrder === TurnOrder.ROTATION;
  const bumps = choices.whenFull === WhenFull.BUMP;
  const room = choices.defaultCapacity || (inTurns && !bumps ? MAX_SEATS : 1);
  const canFill = room < MAX_SEATS || hasCapacities;
  return (
    <>
      <MovementRules rules={choices} onChange={onChange} />
      {choices.dice > 1 && <Toggle label="Doubles roll again" {...bindBonus(Bonus.DOUBLES)} />}
      <Toggle label="A ladder rolls again" {...bindBonus(Bonus.LADDER)} />
      <Choice
        label="Pieces on one cell"
        options={including(ROOM, room, String(room))}
        {...bind("defaultCapacity")}
        value={room}
      />
      {canFill && (
        <Choice
          label="Landing on a full cell"
          options={[
            [WhenFull.STAY, "You stay put"],
            [WhenFull.BUMP, "You bump them"],
          ]}
          {...bind("whenFull")}
        />
      )}
      {canFill && bumps && <Toggle label="A bump rolls again" {...bindBonus(Bonus.BUMP)} />}
      {inTurns && <Toggle label="Draw who goes first" {...bind("drawFirstTurn")} />}
      <Choice
        label="Play for"
        options={including(PLACES, places, `Top ${places}`)}
        {...bind("places")}
      />
      {inTurns && (
        <Choice
          label="Rounds"
          options={including(ROUND_LIMITS, roundLimit, String(roundLimit))}
          {...bind("roundLimit")}
        />
      )}
      <Choice
        label="Time for the game"
        options={including(TIME_LIMITS, timeLimitMs, span(timeLimitMs))}
        hint="At a limit, whoever is furthest wins."
        {...bind("timeLimitMs")}
      />
    </>
  );
}

// The house rules that need another to mean anything. The server refuses a game that has one alone.
import { Bonus, type Rules, ThirdSix, TurnOrder, WhenFull } from "snakepit";

export type Mix = Pick<
  Rules,
  | "turnOrder"
  | "whenFull"
  | "dice"
  | "rollAgainOnSix"
  | "thirdSix"
  | "rollAgainOn"
  | "roundLimit"
  | "drawFirstTurn"
>;

interface Dependency {
  fault: string;
  isUnmet(rules: Mix): boolean;
  without(rules: Mix): Partial<Mix>;
}

export function withBonus({ rollAgainOn }: Mix, bonus: Bonus, on: boolean): Partial<Mix> {
  return { rollAgainOn: [...rollAgainOn.filter((it) => it !== bonus), ...(on ? [bonus] : [])] };
}

const DEPENDENCIES: Dependency[] = [
  {
    fault: "rules.third_six: a turn has one roll; set roll_again_on_six too",
    isUnmet: (rules) => rules.thirdSix !== ThirdSix.UNSPECIFIED && !rules.rollAgainOnSix,
    without: () => ({ thirdSix: ThirdSix.UNSPECIFIED }),
  },
  {
    fault: "rules.roll_again_on: one die cannot show doubles; set dice to 2 or more",
    isUnmet: (rules) => rules.rollAgainOn.includes(Bonus.DOUBLES) && rules.dice < 2,
    without: (rules) => withBonus(rules, Bonus.DOUBLES, false),
  },
  {
    fault: "rules.roll_again_on: nobody is ever bumped; set when_full to BUMP",
    isUnmet: (rules) => rules.rollAgainOn.includes(Bonus.BUMP) && rules.whenFull !== WhenFull.BUMP,
    without: (rules) => withBonus(rules, Bonus.BUMP, false),
  },
  {
    fault: "rules.round_limit: only a game played in turns has rounds; set turn_order to ROTATION",
    isUnmet: (rules) => rules.roundLimit > 0 && rules.turnOrder !== TurnOrder.ROTATION,
    without: () => ({ roundLimit: 0 }),
  },
  {
    fault: "rules.draw_first_turn: the buzzer decides who goes first; set turn_order to ROTATION",
    isUnmet: (rules) => rules.drawFirstTurn && rules.turnOrder !== TurnOrder.ROTATION,
    without: () => ({ drawFirstTurn: false }),
  },
];

export function mixFault(rules: Mix): string | undefined {
  return DEPENDENCIES.find(({ isUnmet }) => isUnmet(rules))?.fault;
}

/** Drops each rule that lacks the one it needs. */
export function validMix<T extends Mix>(rules: T): T {
  const unmet = DEPENDENCIES.find(({ isUnmet }) => isUnmet(rules));
  return unmet ? validMix({ ...rules, ...unmet.without(rules) }) : rules;
}

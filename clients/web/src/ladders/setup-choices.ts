// What the form for a new game offers, and the rules that its choices stand for.
import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import { BuzzerJudge, Overshoot, type Rules, TurnOrder, WhenFull } from "snakepit";
import { DEFAULT_BOT_DELAY_MS, DEFAULT_TIMEOUT_MS, fairBuzzer, type RulesInit } from "./house";

type HouseRule =
  "turnOrder" | "defaultCapacity" | "whenFull" | "overshoot" | "chainJumps" | "rollAgainOnSix";

export interface Choices extends Pick<Rules, HouseRule> {
  judge: BuzzerJudge;
  /** 0 for no timer. */
  timeoutMs: number;
  botDelayMs: number;
}

const judgeOf = (rules: Rules | undefined): BuzzerJudge | undefined =>
  rules?.buzzer && (rules.buzzer.judge || BuzzerJudge.FIRST_TO_ARRIVE);

/** `before` stands for whatever a design's `rules` do not say. */
export function choicesFrom(rules: Rules | undefined, before?: Choices): Choices {
  return {
    turnOrder: rules?.turnOrder || (!rules?.buzzer && before?.turnOrder) || TurnOrder.BUZZER,
    judge: judgeOf(rules) ?? before?.judge ?? BuzzerJudge.FASTEST_REACTION,
    // 0 until chosen: the turn order and bumping then decide, as in the contract.
    defaultCapacity: rules?.defaultCapacity || before?.defaultCapacity || 0,
    whenFull: rules?.whenFull || before?.whenFull || WhenFull.STAY,
    // These two were part of the design's analysis, even where it left them unset.
    overshoot: rules?.overshoot || Overshoot.STAY,
    chainJumps: rules?.chainJumps ?? false,
    rollAgainOnSix: rules?.rollAgainOnSix || before?.rollAgainOnSix || false,
    timeoutMs: rules?.turnTimeout
      ? durationMs(rules.turnTimeout)
      : (before?.timeoutMs ?? DEFAULT_TIMEOUT_MS),
    botDelayMs: rules?.botDelay
      ? durationMs(rules.botDelay)
      : (before?.botDelayMs ?? DEFAULT_BOT_DELAY_MS),
  };
}

/** A design's rules that the form has no control for are kept. */
export function rulesFor(choices: Choices, designed: Rules | undefined): RulesInit {
  const { judge, timeoutMs, botDelayMs, ...house } = choices;
  const { $typeName: _, ...others } = designed ?? {};
  const usual = judge === BuzzerJudge.FIRST_TO_ARRIVE ? undefined : fairBuzzer(judge);
  const buzzer = judge === judgeOf(designed) ? designed?.buzzer : usual;
  return {
    ...others,
    ...house,
    buzzer: house.turnOrder === TurnOrder.BUZZER ? buzzer : undefined,
    turnTimeout: timeoutMs ? durationFromMs(timeoutMs) : undefined,
    botDelay: durationFromMs(botDelayMs),
  };
}

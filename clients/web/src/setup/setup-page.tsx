// A new game of Snakes and Ladders with every choice open.
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { BuzzerJudge, TurnOrder } from "snakepit";
import { drawTrack, isUnplayable, useAnalysis } from "../board/analysis";
import { Board } from "../board/board";
import { type Design, MAX_SEATS } from "../board/design";
import { validMix } from "../board/mix";
import { CLASSIC, pairs, SHORT, type Track } from "../board/track";
import { Failure } from "../failure";
import { DEFAULT_BOT_DELAY_MS, IDLE_MS } from "../ladders/model/house";
import { createGame, DEFAULT_SEATS } from "../ladders/model/seating";
import { NameField } from "../ladders/parts";
import { go, paths } from "../route";
import { Button, Choice, Form, including, type Options, Stepper } from "../ui/controls";
import { useAction, useTitle } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { count, span } from "../ui/text";
import { binder, type Choices, choicesFrom, rulesFor } from "./choices";
import { Estimate } from "./estimate";
import { HouseRules } from "./house-rules";
import { PRESETS, presetOf, withPreset } from "./presets";

const JUDGES: Options<BuzzerJudge> = [
  [BuzzerJudge.FASTEST_REACTION, "Fair"],
  [BuzzerJudge.LOTTERY, "Lottery"],
  [BuzzerJudge.FIRST_TO_ARRIVE, "Plain"],
];
const JUDGE_HINTS: Partial<Record<BuzzerJudge, string>> = {
  [BuzzerJudge.FASTEST_REACTION]: "The quickest reaction wins, however far away. For friends.",
  [BuzzerJudge.LOTTERY]: "Lots are drawn among all who buzz in time. For strangers.",
  [BuzzerJudge.FIRST_TO_ARRIVE]: "The first press to reach the server wins. For one room.",
};
const UNTIMED = `A player who has the game open and never rolls holds everybody up, until you remove them. After ${span(IDLE_MS.shared)} with no roll the game ends.`;
const TIMERS: Options<number> = [
  [10_000, "10 s"],
  [30_000, "30 s"],
  [120_000, "2 min"],
  [0, "None"],
];
const BOT_PACES: Options<number> = [
  [3000, "Sleepy"],
  [DEFAULT_BOT_DELAY_MS, "Awake"],
  [900, "Sharp"],
];

function timerHint({ timeoutMs, timeLimitMs }: Choices, seats: number): string | undefined {
  if (timeoutMs > 0) return undefined;
  if (timeLimitMs > 0)
    return "With a time limit you still have 30 seconds, so that a leader cannot sit on the dice.";
  return seats > 1 ? UNTIMED : undefined;
}

interface Setup {
  board: "classic" | "short" | "random" | "design";
  /** The last random board. */
  drawn?: Track;
  choices: Choices;
  seats: number;
  bots: number;
}

/** It is kept with the page's entry in the history, so Back and a reload find it as it was. */
function useSetup(first: Setup): [Setup, (change: Partial<Setup>) => void] {
  const kept: Partial<Setup> | undefined = history.state?.setup;
  // What an earlier release kept lacks the choices that were added since.
  const [setup, setSetup] = useState<Setup>({
    ...first,
    ...kept,
    choices: { ...first.choices, ...kept?.choices },
  });
  useLayoutEffect(() => history.replaceState({ setup }, ""), [setup]);
  return [setup, (change) => setSetup((before) => ({ ...before, ...change }))];
}

export function SetupPage({ design, useDesign }: { design?: Design; useDesign: boolean }): VNode {
  useTitle("New game");
  const [action, drawing] = [useAction(), useAction()];
  const [designed] = useState(design);
  const [setup, change] = useSetup({
    board: useDesign && designed ? "design" : "classic",
    choices: choicesFrom(useDesign ? designed?.rules : undefined),
    seats: DEFAULT_SEATS,
    bots: 0,
  });
  const { board, choices, seats } = setup;
  const chosen = board === "design" ? designed : undefined;
  const track =
    { classic: CLASSIC, short: SHORT, random: setup.drawn, design: designed?.track }[board] ??
    CLASSIC;
  const capacities = chosen?.capacities;
  const bots = Math.min(setup.bots, seats - 1);
  const open = seats - 1 - bots;
  const { timeoutMs, botDelayMs } = choices;
  const buzzer = choices.turnOrder === TurnOrder.BUZZER;
  const choose = (some: Partial<Choices>): void => change({ choices: { ...choices, ...some } });
  const bind = binder(choices, choose);
  const preset = presetOf(choices);
  const rules = validMix(choices);
  const analysis = useAnalysis({ track, rules, capacities });

  // The board is drawn before the game is created, so that it can be seen and its length told.
  const draw = (): void =>
    drawing.run(async () => {
      const drawn = await drawTrack({ track: CLASSIC, rules });
      if (!drawn) throw new Failure("No random board was found for these rules.");
      change({ drawn });
    });
  const undrawn = board === "random" && !setup.drawn;
  function chooseBoard(next: Setup["board"]): void {
    change({
      board: next,
      choices: next === "design" ? choicesFrom(designed?.rules, choices) : choices,
    });
    if (next === "random" && !setup.drawn) draw();
  }

  const create = async (requestId: string): Promise<void> => {
    const plan = { track, capacities, seats, bots, rules: rulesFor(choices, chosen?.rules) };
    go(paths.game(await createGame(plan, requestId)));
  };

  const preview = !undrawn && (
    <Board track={track} capacities={capacities} chainJumps={rules.chainJumps} />
  );
  return (
    <div class="setup">
      <div class="card">
        <h1>New game</h1>
        <Form class="stack" onSubmit={() => action.run(create)}>
          <NameField />
          <Choice
            label="Kind of game"
            options={PRESETS.map((it) => [it, it.name] as const)}
            hint={preset?.hint ?? "Your own mix of the choices and house rules below."}
            value={preset}
            onChange={(next) => next && choose(withPreset(choices, next))}
          />
          <Choice<Setup["board"]>
            label="Board"
            options={[
              ["classic", "Classic"],
              ["short", "Short"],
              ["random", "Random"],
              ...(designed ? [["design", "Your design"] as const] : []),
            ]}
            value={board}
            onChange={chooseBoard}
          />
          {board === "random" && (
            <>
              <div class="drawn">{preview}</div>
              <Button inactive={drawing.busy} onClick={draw}>
                {undrawn ? "Draw a board" : "Draw another board"}
              </Button>
              <Problem of={drawing} />
            </>
          )}
          <Choice
            label="Who rolls next"
            options={[
              [TurnOrder.BUZZER, "First to buzz"],
              [TurnOrder.ROTATION, "Take turns"],
            ]}
            {...bind("turnOrder")}
          />
          {buzzer && (
            <Choice
              label="Buzzer"
              options={JUDGES}
              hint={JUDGE_HINTS[choices.judge]}
              {...bind("judge")}
            />
          )}
          <div class="row fill">
            <Stepper
              label="Seats"
              min={1}
              max={MAX_SEATS}
              value={seats}
              onChange={(seats) => change({ seats })}
            />
            <Stepper
              label="Bots"
              min={0}
              max={seats - 1}
              value={bots}
              onChange={(bots) => change({ bots })}
            />
          </div>
          <p class="hint">
            {open > 0
              ? `Up to ${count(open, "friend")} can join you.`
              : "No open seat, so it starts at once."}
          </p>
          {/* Always shown: the lobby can add bots, and a row that came with a typed number
              would move the button away in the middle of a click. */}
          <Choice
            label="Any bots are"
            options={including(BOT_PACES, botDelayMs, span(botDelayMs))}
            {...bind("botDelayMs")}
          />
          <Choice
            label="Time to roll"
            options={including(TIMERS, timeoutMs, span(timeoutMs))}
            hint={timerHint(choices, seats)}
            {...bind("timeoutMs")}
          />
          <details class="stack" open={board === "design"}>
            <summary>House rules</summary>
            <HouseRules
              choices={choices}
              hasCapacities={pairs(capacities ?? {}).length > 0}
              onChange={choose}
            />
          </details>
          <Button
            kind="primary"
            inactive={action.busy || undrawn || (analysis.fresh && isUnplayable(analysis))}
          >
            Create the game
          </Button>
        </Form>
        <Problem of={action} />
        {/* Below the button, which an answer must not move in the middle of a click. */}
        {!undrawn && <Estimate analysis={analysis} plan={{ track, choices: rules, seats, bots }} />}
      </div>
      <div class="preview">{preview}</div>
    </div>
  );
}

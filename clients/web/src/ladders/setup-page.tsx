// A new game of Snakes and Ladders with every choice open.
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { BuzzerJudge, TurnOrder, WhenFull } from "snakepit";
import { Board } from "../board/board";
import type { Design } from "../board/design";
import { OvershootChoice } from "../board/overshoot-choice";
import { CLASSIC, pairs, SHORT } from "../board/track";
import { go, paths } from "../route";
import { Button, Choice, Form, type Options, Stepper, Toggle } from "../ui/controls";
import { useAction, useTitle } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { count, span } from "../ui/text";
import { DEFAULT_BOT_DELAY_MS, IDLE_MS } from "./house";
import { NameField } from "./parts";
import { createGame, DEFAULT_SEATS, MAX_SEATS } from "./seating";
import { type Choices, choicesFrom, rulesFor } from "./setup-choices";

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
const UNTIMED = `A player who walks away with the dice holds everybody up, until you remove them. After ${span(IDLE_MS.shared)} with no roll the game ends.`;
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
const ROOM: Options<number> = [
  [1, "One"],
  [2, "Two"],
  [MAX_SEATS, "Any number"],
];

/** A pasted design may hold a value that the form does not offer. */
function including(options: Options<number>, value: number, text: string): Options<number> {
  return options.some(([offered]) => offered === value) ? options : [...options, [value, text]];
}

interface Setup {
  board: "classic" | "short" | "design";
  choices: Choices;
  seats: number;
  bots: number;
}

/** It is kept with the page's entry in the history, so Back and a reload find it as it was. */
function useSetup(first: Setup): [Setup, (change: Partial<Setup>) => void] {
  const [setup, setSetup] = useState<Setup>({ ...first, ...history.state?.setup });
  useLayoutEffect(() => history.replaceState({ setup }, ""), [setup]);
  return [setup, (change) => setSetup((before) => ({ ...before, ...change }))];
}

export function SetupPage({ design, useDesign }: { design?: Design; useDesign: boolean }): VNode {
  useTitle("New game");
  const action = useAction();
  const [designed] = useState(design);
  const [setup, change] = useSetup({
    board: useDesign && designed ? "design" : "classic",
    choices: choicesFrom(useDesign ? designed?.rules : undefined),
    seats: DEFAULT_SEATS,
    bots: 0,
  });
  const { board, choices, seats } = setup;
  const chosen = board === "design" ? designed : undefined;
  const track = chosen?.track ?? (board === "short" ? SHORT : CLASSIC);
  const capacities = chosen?.capacities;
  const bots = Math.min(setup.bots, seats - 1);
  const open = seats - 1 - bots;
  const { timeoutMs, botDelayMs } = choices;
  const buzzer = choices.turnOrder === TurnOrder.BUZZER;
  const bumps = choices.whenFull === WhenFull.BUMP;
  const room = choices.defaultCapacity || (buzzer || bumps ? 1 : MAX_SEATS);
  const bind = <K extends keyof Choices>(key: K) => ({
    value: choices[key],
    onChange: (value: Choices[K]) => change({ choices: { ...choices, [key]: value } }),
  });
  const chooseBoard = (next: Setup["board"]): void =>
    change({
      board: next,
      choices: next === "design" ? choicesFrom(designed?.rules, choices) : choices,
    });

  const create = async (requestId: string): Promise<void> => {
    const plan = { track, capacities, seats, bots, rules: rulesFor(choices, chosen?.rules) };
    go(paths.game(await createGame(plan, requestId)));
  };

  return (
    <div class="setup">
      <div class="card">
        <h1>New game</h1>
        <Form class="stack" onSubmit={() => action.run(create)}>
          <NameField />
          <Choice<Setup["board"]>
            label="Board"
            options={[
              ["classic", "Classic"],
              ["short", "Short"],
              ...(designed ? [["design", "Your design"] as const] : []),
            ]}
            value={board}
            onChange={chooseBoard}
          />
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
            hint={timeoutMs === 0 && seats > 1 ? UNTIMED : undefined}
            {...bind("timeoutMs")}
          />
          <details class="stack" open={board === "design"}>
            <summary>House rules</summary>
            <Choice
              label="Pieces on one cell"
              options={including(ROOM, room, String(room))}
              {...bind("defaultCapacity")}
              value={room}
            />
            {(room < MAX_SEATS || pairs(capacities ?? {}).length > 0) && (
              <Choice
                label="Landing on a full cell"
                options={[
                  [WhenFull.STAY, "You stay put"],
                  [WhenFull.BUMP, "You bump them"],
                ]}
                {...bind("whenFull")}
              />
            )}
            <OvershootChoice {...bind("overshoot")} />
            <Toggle label="A six rolls again" {...bind("rollAgainOnSix")} />
            <Toggle label="Snakes and ladders chain" {...bind("chainJumps")} />
          </details>
          <Button kind="primary" inactive={action.busy}>
            Create the game
          </Button>
        </Form>
        <Problem of={action} />
      </div>
      <div class="preview">
        <Board track={track} capacities={capacities} />
      </div>
    </div>
  );
}

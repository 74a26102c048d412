// A new game of Snakes and Ladders with every choice open.
import { durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Overshoot, type Rules, TurnOrder, WhenFull } from "snakepit";
import { Board } from "../board/board";
import type { Design } from "../board/design";
import { OvershootChoice } from "../board/overshoot-choice";
import { CLASSIC, SHORT } from "../board/track";
import { go, paths } from "../route";
import { Button, Choice, Form, type Options, Stepper, Toggle } from "../ui/controls";
import { useAction, useTitle } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { count, span } from "../ui/text";
import { NameField } from "./parts";
import {
  createGame,
  DEFAULT_BOT_DELAY_MS,
  DEFAULT_SEATS,
  DEFAULT_TIMEOUT_MS,
  MAX_SEATS,
} from "./seating";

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

type HouseRule =
  "turnOrder" | "defaultCapacity" | "whenFull" | "overshoot" | "chainJumps" | "rollAgainOnSix";

interface Choices extends Pick<Rules, HouseRule> {
  /** 0 for no timer. */
  timeoutMs: number;
  botDelayMs: number;
}

function choicesFrom(rules: Rules | undefined): Choices {
  return {
    turnOrder: rules?.turnOrder || TurnOrder.BUZZER,
    // 0 until chosen: the turn order then decides, as in the contract.
    defaultCapacity: rules?.defaultCapacity ?? 0,
    whenFull: rules?.whenFull || WhenFull.STAY,
    overshoot: rules?.overshoot || Overshoot.STAY,
    chainJumps: rules?.chainJumps ?? false,
    rollAgainOnSix: rules?.rollAgainOnSix ?? false,
    timeoutMs: rules?.turnTimeout ? durationMs(rules.turnTimeout) : DEFAULT_TIMEOUT_MS,
    botDelayMs: rules?.botDelay ? durationMs(rules.botDelay) : DEFAULT_BOT_DELAY_MS,
  };
}

export function SetupPage({ design, useDesign }: { design?: Design; useDesign: boolean }): VNode {
  useTitle("New game");
  const action = useAction();
  const [designed] = useState(design);
  const [track, setTrack] = useState(useDesign && designed ? designed.track : CLASSIC);
  const [choices, setChoices] = useState(choicesFrom(useDesign ? designed?.rules : undefined));
  const [seats, setSeats] = useState(DEFAULT_SEATS);
  const [wantedBots, setBots] = useState(0);
  const bots = Math.min(wantedBots, seats - 1);
  const open = seats - 1 - bots;
  const capacities = track === designed?.track ? designed.capacities : undefined;
  const { timeoutMs, botDelayMs, ...rules } = choices;
  const buzzer = rules.turnOrder === TurnOrder.BUZZER;
  const room = rules.defaultCapacity || (buzzer ? 1 : MAX_SEATS);
  const bind = <K extends keyof Choices>(key: K) => ({
    value: choices[key],
    onChange: (value: Choices[K]) => setChoices({ ...choices, [key]: value }),
  });

  const create = async (requestId: string): Promise<void> => {
    const times = {
      turnTimeout: timeoutMs ? durationFromMs(timeoutMs) : undefined,
      botDelay: durationFromMs(botDelayMs),
    };
    go(
      paths.game(
        await createGame(
          { track, capacities, seats, bots, rules: { ...rules, ...times } },
          requestId,
        ),
      ),
    );
  };

  return (
    <div class="setup">
      <div class="card">
        <h1>New game</h1>
        <Form class="stack" onSubmit={() => action.run(create)}>
          <NameField />
          <Choice
            label="Board"
            options={[
              [CLASSIC, "Classic"],
              [SHORT, "Short"],
              ...(designed ? [[designed.track, "Your design"] as const] : []),
            ]}
            value={track}
            onChange={setTrack}
          />
          <Choice
            label="Who rolls next"
            options={[
              [TurnOrder.BUZZER, "First to buzz"],
              [TurnOrder.ROTATION, "Take turns"],
            ]}
            {...bind("turnOrder")}
          />
          <div class="row fill">
            <Stepper label="Seats" min={1} max={MAX_SEATS} value={seats} onChange={setSeats} />
            <Stepper label="Bots" min={0} max={seats - 1} value={bots} onChange={setBots} />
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
            {...bind("timeoutMs")}
          />
          <details class="stack" open={useDesign}>
            <summary>House rules</summary>
            <Choice
              label="Pieces on one cell"
              options={including(ROOM, room, String(room))}
              {...bind("defaultCapacity")}
              value={room}
            />
            {room < MAX_SEATS && (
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

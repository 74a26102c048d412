// A new game of Snake.
import { create } from "@bufbuild/protobuf";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Autopilot, SnakeGameSchema } from "snakepit";
import { readObject, snakeChoices } from "../storage";
import { Button, Choice, Form, Toggle } from "../ui/controls";
import { useAction, useTitle } from "../ui/hooks";
import { Problem } from "../ui/problem";
import { type Choices, choicesFrom, MAZES, PILOTS, SIZES, SPEEDS, settingsFor } from "./choices";
import { Field } from "./field";
import { openSnakeGame } from "./session";

const PILOT_HINTS: Partial<Record<Autopilot, string>> = {
  [Autopilot.SHORTEST_PATH]: "It takes the shortest way to the food, and can trap itself.",
  [Autopilot.FILL_BOARD]:
    "It fills the board and never crashes. It plays without mazes, gold or poison.",
};

export function SnakeSetupPage(): VNode {
  useTitle("Snake");
  const action = useAction();
  const [choices, setChoices] = useState(() => choicesFrom(readObject(snakeChoices)));
  const bind = <K extends keyof Choices>(key: K) => ({
    value: choices[key],
    onChange: (value: Choices[K]) => {
      const next = { ...choices, [key]: value };
      setChoices(next);
      snakeChoices.set(JSON.stringify(next));
    },
  });
  const settings = settingsFor(choices);
  const middle = choices.size / 2;
  const pose = create(SnakeGameSchema, {
    body: [0, 1, 2, 3, 4].map((back) => ({ row: middle, column: middle - back })),
    food: { cell: { row: middle, column: middle + 3 }, kind: "apple" },
  });
  return (
    <div class="setup">
      <div class="card">
        <h1>Snake</h1>
        <Form
          class="stack"
          onSubmit={() => action.run((requestId) => openSnakeGame(settings, requestId))}
        >
          <Choice
            label="Who steers"
            options={PILOTS}
            hint={PILOT_HINTS[choices.pilot]}
            {...bind("pilot")}
          />
          <Choice label="Field" options={SIZES} {...bind("size")} />
          <Choice label="Speed" options={SPEEDS} {...bind("tickMs")} />
          {choices.pilot !== Autopilot.FILL_BOARD && (
            <>
              <Choice label="Maze" options={MAZES} {...bind("maze")} />
              <Toggle label="Golden apples" {...bind("golden")} />
              <Toggle label="Poison" {...bind("poison")} />
            </>
          )}
          <Toggle label="Wrap round the edges" {...bind("wrap")} />
          <Button kind="primary" icon="play" inactive={action.busy}>
            Play Snake
          </Button>
        </Form>
        <Problem of={action} />
      </div>
      <div class="preview">
        <Field settings={settings} scene={pose} />
      </div>
    </div>
  );
}

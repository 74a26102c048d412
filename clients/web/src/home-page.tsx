// The first page: a game in one click, and the ways to everything else.
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { TurnOrder } from "snakepit";
import { Board } from "./board/board";
import { Pieces } from "./board/pieces";
import { SHORT } from "./board/track";
import { NameField } from "./ladders/parts";
import {
  createGame,
  DEFAULT_BOT_DELAY_MS,
  DEFAULT_SEATS,
  DEFAULT_TIMEOUT_MS,
  type Plan,
} from "./ladders/seating";
import { go, paths } from "./route";
import { currentGame } from "./storage";
import { Button, Form } from "./ui/controls";
import { useAction, useTitle } from "./ui/hooks";
import { Icon, type IconName } from "./ui/icon";
import { Problem } from "./ui/problem";

const WITH_FRIENDS: Plan = {
  seats: DEFAULT_SEATS,
  bots: 0,
  rules: {
    turnOrder: TurnOrder.BUZZER,
    turnTimeout: durationFromMs(DEFAULT_TIMEOUT_MS),
    botDelay: durationFromMs(DEFAULT_BOT_DELAY_MS),
  },
};

const WITH_BOTS: Plan = {
  seats: 3,
  bots: 2,
  rules: { turnOrder: TurnOrder.ROTATION, botDelay: durationFromMs(DEFAULT_BOT_DELAY_MS) },
};

const SHOWPIECES = [9, 23, 30].map((cell, seat) => ({
  playerId: seat,
  seat,
  cell,
  piece: "ABC".charAt(seat),
}));

function Door(props: { path: string; icon: IconName; title: string; children: string }): VNode {
  return (
    <a class={`card door ${props.icon}-door`} href={props.path}>
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      <p>{props.children}</p>
    </a>
  );
}

export function HomePage(): VNode {
  useTitle("");
  const action = useAction();
  const start = (plan: Plan): void =>
    action.run(async (requestId) => go(paths.game(await createGame(plan, requestId))));
  const unfinished = currentGame.get();
  return (
    <div class="home">
      <section class="hero">
        <h1>
          Snakes, ladders and <em>one big buzzer</em>
        </h1>
        <p>
          No waiting for your turn: whoever buzzes first gets the dice. Friends join from their
          phones with a link.
        </p>
        <Form class="stack" onSubmit={() => start(WITH_FRIENDS)}>
          <NameField />
          <div class="row fill">
            <Button kind="primary" inactive={action.busy}>
              New game
            </Button>
            <Button inactive={action.busy} onClick={() => start(WITH_BOTS)}>
              Play the bots
            </Button>
          </div>
        </Form>
        <Problem of={action} />
        {unfinished && <a href={paths.game(unfinished)}>Back to your last game</a>}
      </section>
      <div class="showpiece" aria-hidden="true">
        <Board track={SHORT}>
          {(layout) => <Pieces layout={layout} bulk={1} pieces={SHOWPIECES} />}
        </Board>
      </div>
      <div class="doors">
        <Door path={paths.setup} icon="sliders" title="Your own rules">
          Choose the order, seats, bots and house rules.
        </Door>
        <Door path={paths.designer} icon="ladder" title="Design a board">
          Place snakes and ladders, and see how long it plays.
        </Door>
        <Door path={paths.snakeSetup} icon="snake" title="Play Snake">
          The arcade game, with mazes, gold and poison.
        </Door>
      </div>
    </div>
  );
}

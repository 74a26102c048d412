// A player's phone: a name, and then the question, one big button, and why it is shut.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Game, GameStatus, type Player } from "snakepit";
import { Badge } from "../../board/token";
import { Buzzer } from "../../ladders/buzzer";
import { Removal } from "../../ladders/exits";
import { newHuman } from "../../ladders/model/seating";
import { cellWords, nameIn } from "../../ladders/model/words";
import { FixedName } from "../../ladders/parts";
import { GameBoards } from "../../leaderboard/parts";
import { paths } from "../../route";
import { Button, Form, TextField } from "../../ui/controls";
import { useAction, useTitle } from "../../ui/hooks";
import { phoneReach, QrCode } from "../../ui/invite";
import { Problem } from "../../ui/problem";
import { ordinal } from "../../ui/text";
import { userName } from "../../visitor";
import { Call, QuestionText, type QuizProps, Result, TimeLeft } from "../parts";
import { ranked } from "../results";
import { hasTeams } from "../rules";
import { type Stage, stageOf, takesTurns } from "../stage";

/** What a row of the big screen holds, and what leaves a phone room to say why its button is shut. */
const MAX_SHOWN_NAME = 24;

/** A class soon runs out of initials, and the server's own choice has nothing of the name in it. */
function entrantFor(game: Game, typed: string) {
  const entrant = newHuman(game.players, typed);
  const [first = "", ...rest] = entrant.name.match(/[\p{L}\p{N}]/gu) ?? [];
  const pairs = rest.map((letter) => first.toUpperCase() + letter.toLowerCase());
  const free = pairs.find((pair) => game.players.every(({ piece }) => piece !== pair));
  return { ...entrant, piece: entrant.piece || (free ?? "") };
}

function NameForm({ table, view: { game } }: QuizProps): VNode {
  const action = useAction();
  const [typed, setTyped] = useState("");
  const teams = hasTeams(game);
  const entrant = entrantFor(game, typed);
  // One who cannot choose a name must not be shut out by a namesake.
  const isTaken =
    !userName.value &&
    !action.busy &&
    game.players.some((it) => !it.left && it.name.toLowerCase() === entrant.name.toLowerCase());
  return (
    <div class="handset card">
      <h1>Join the quiz</h1>
      <Removal table={table} />
      <Form class="stack" onSubmit={() => action.run(() => table.join(entrant))}>
        {userName.value ? (
          <FixedName />
        ) : (
          <TextField
            label={teams ? "Your team's name" : "Your name"}
            maxLength={MAX_SHOWN_NAME}
            value={typed}
            onChange={setTyped}
          />
        )}
        <Button kind="primary" inactive={action.busy || isTaken || !entrant.name}>
          Join
        </Button>
      </Form>
      <div role="status">
        {isTaken && (
          <p class="note">
            {teams
              ? "That team has joined. To play in it, scan the QR code on its first phone."
              : "Somebody has that name. Add a letter of your surname. If it is you, go back to the browser in which you joined."}
          </p>
        )}
      </div>
      {teams && !isTaken && (
        <p class="hint">Has your team joined already? Scan the QR code on its first phone.</p>
      )}
      <Problem of={action} />
      <a class="hint" href={paths.quiz(game.gameId)}>
        Show the big screen here
      </a>
    </div>
  );
}

function TeamInvite({ table, view }: QuizProps): VNode {
  const { playerId, token } = table.seat.value;
  const link = phoneReach().linkTo(
    `${paths.quiz(table.id, "play")}?seat=${playerId}&token=${token}`,
  );
  return (
    <details class="card" open={view.game.status === GameStatus.WAITING}>
      <summary>Add a team-mate's phone</summary>
      <QrCode label="QR code that shares the team's seat" text={link} />
      <p class="hint">Whoever scans it can buzz for your team.</p>
    </details>
  );
}

/** The stage as it bears on one player, and so why their button is shut. */
function ownStage(game: Game, me: Player, stage: Stage): Stage {
  const say = (headline: string, detail: string): Stage => ({ ...stage, headline, detail });
  if (game.status === GameStatus.WAITING) return say("Wait for the host", "The quiz starts soon.");
  if (me.place > 0) return say(`You finished ${ordinal(me.place)}!`, "Now watch the others.");
  if (stage.holder?.playerId === me.playerId) {
    return stage.step === "rolling"
      ? say("Right!", "Roll the dice.")
      : say(takesTurns(game) ? "Your turn" : "You buzzed first!", "Say your answer aloud.");
  }
  if (stage.step === "rolling") return say(stage.headline, "Wait for their roll.");
  if (game.question?.wrongPlayerIds.includes(me.playerId))
    return { ...say("Not this time", "You can buzz again at the next question."), step: "closed" };
  if (stage.step === "answering" && takesTurns(game)) return say(stage.headline, "Wait your turn.");
  if (stage.step === "answering") return say(stage.headline, "If they are wrong, you can buzz.");
  if (stage.step === "buzzing") return say(stage.headline, "An early tap makes you wait longer.");
  return say(stage.headline, "Wait for the next question.");
}

function Playing({ table, view, me }: QuizProps & { me: Player }): VNode {
  const { game } = view;
  const action = useAction(game.sequence);
  const stage = ownStage(game, me, stageOf(game, view.events));
  const isWaiting = game.status === GameStatus.WAITING;
  const place = ranked(game, view.events).indexOf(me) + 1;
  return (
    <div class="handset stack">
      <div class={`quiz-phone ${isWaiting ? "gathering" : ""}`}>
        <p class="limits">
          <Badge {...me} />
          <strong class="name">{nameIn(game, me.playerId)}</strong>
          {me.position > 0 && (
            <span>
              {ordinal(place)}, on {cellWords(me.position)}
            </span>
          )}
          <TimeLeft game={game} />
        </p>
        {isWaiting ? <h1>You're in</h1> : <QuestionText stage={stage} />}
        <Call stage={stage} />
        {!isWaiting && me.place === 0 && (
          <Buzzer table={table} game={game} playerId={me.playerId} action={action} />
        )}
      </div>
      <Problem of={action} />
      {hasTeams(game) && <TeamInvite table={table} view={view} />}
    </div>
  );
}

export function Phone(props: QuizProps): VNode {
  const { table, view } = props;
  const { me } = table;
  useTitle("Quiz");
  if (view.game.outcome) {
    return (
      <div class="handset card">
        <Result view={view} me={me} />
        {me && !me.left && me.place > 0 && (
          <p class="watching placed">You came {ordinal(me.place)}.</p>
        )}
        <GameBoards kind="wins" names={view.game.leaderboards} />
      </div>
    );
  }
  return me && !me.left ? <Playing {...props} me={me} /> : <NameForm {...props} />;
}

// The leaderboards that the visitor may list, or one by its kind and its name.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ErrorReason, type ListLeaderboardsResponse } from "snakepit";
import { call } from "../calls";
import { BadCredentials } from "../failure";
import { go, paths } from "../route";
import { Button, Choice, Form, TextField } from "../ui/controls";
import { useTitle } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { KeyForm, Problem } from "../ui/problem";
import { isolated } from "../ui/text";
import { isAdmitted, userToken } from "../visitor";
import { KINDS, type Kind, usePages } from "./parts";
import { Standings } from "./standings";

const EVERY_KIND = Object.keys(KINDS) as Kind[];

function listBoards(
  pageToken: string | undefined,
  signal: AbortSignal,
): Promise<ListLeaderboardsResponse> {
  return call(({ leaderboards }) => leaderboards.listLeaderboards({ pageToken }, { signal }), {
    token: userToken.value,
  });
}

function SignInFirst({ retry }: { retry: () => void }): VNode {
  return (
    <>
      <p>Leaderboards rank players who are signed in. To see yours, follow your sign-in link.</p>
      <details class="stack">
        <summary>I run this server</summary>
        <KeyForm retry={retry} />
      </details>
    </>
  );
}

const WORDS = {
  user: {
    some: "The leaderboards that you are on.",
    none: "You are on no leaderboard yet. Whoever runs this server chooses the games that count, and each of those shows its leaderboard.",
  },
  trusted: {
    some: "Every leaderboard of this server.",
    none: "This server has no leaderboard yet. One appears when a game that was created for it ends.",
  },
};

function BoardList(): VNode {
  const loaded = usePages(listBoards);
  const { failure } = loaded;
  if (failure?.reason === ErrorReason.CREDENTIALS_NEEDED && !(failure instanceof BadCredentials))
    return <SignInFirst retry={loaded.retry} />;
  const boards = loaded.pages
    .flatMap((page) => page.leaderboards)
    .flatMap(({ kind, name }) =>
      EVERY_KIND.filter((it) => KINDS[it].kind === kind).map((kind) => ({ kind, name })),
    );
  const words = userToken.value ? WORDS.user : WORDS.trusted;
  return (
    <>
      <p role="status">
        {boards.length > 0 ? words.some : !loaded.fresh ? "Loading…" : !failure && words.none}
      </p>
      {boards.length > 0 && (
        <ul class="games" aria-label="Leaderboards">
          {boards.map(({ kind, name }) => (
            <li key={`${kind} ${name}`}>
              <a href={paths.leaderboard(kind, name)}>
                <Icon name={KINDS[kind].icon} />
                <span>{name}</span> <span class="hint">{KINDS[kind].title}</span>
              </a>
            </li>
          ))}
        </ul>
      )}
      <Problem of={loaded} />
      {loaded.more}
    </>
  );
}

function Finder(shown: { kind: Kind; name: string }): VNode {
  const [kind, setKind] = useState(shown.kind);
  const [typed, setTyped] = useState(shown.name);
  const name = typed.trim().toLowerCase();
  return (
    <details class="card">
      <summary>Find a leaderboard by its name</summary>
      <Form class="stack" onSubmit={() => name && go(paths.leaderboard(kind, name))}>
        <Choice<Kind>
          label="Kind"
          options={EVERY_KIND.map((it) => [it, KINDS[it].title] as const)}
          value={kind}
          onChange={setKind}
        />
        <div class="row bottom">
          <TextField label="Name" maxLength={63} value={typed} onChange={setTyped} />
          <Button inactive={!name}>Show</Button>
        </div>
      </Form>
    </details>
  );
}

/** `address` is the kind and then the name, which may have slashes of its own. */
export function LeaderboardPage({ address }: { address: string[] }): VNode {
  const kind: Kind = address[0] === "snake" ? "snake" : "wins";
  const given = new URLSearchParams(`name=${address.slice(1).join("/")}`).get("name") ?? "";
  // As the server spells it, and so as the list and a game's page do.
  const name = given.toLowerCase();
  const title = name ? `${KINDS[kind].title}: ${isolated(name)}` : "Leaderboards";
  useTitle(title);
  const [, setKeysEntered] = useState(0);
  const redraw = (): void => setKeysEntered((count) => count + 1);
  return (
    <div class="leaderboard">
      <section class="card">
        <h1>{title}</h1>
        {!isAdmitted() ? (
          <SignInFirst retry={redraw} />
        ) : name ? (
          <Standings kind={kind} name={name} />
        ) : (
          <BoardList />
        )}
        {name && <a href={paths.leaderboards}>More leaderboards</a>}
      </section>
      {isAdmitted() && <Finder kind={kind} name={name} />}
    </div>
  );
}

// A leaderboard, by its kind and its name.
import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { type GetLeaderboardResponse, type LeaderboardEntry, LeaderboardKind } from "snakepit";
import { call } from "./calls";
import { go, paths } from "./route";
import { Button, Choice, Form, TextField } from "./ui/controls";
import { useLoaded, useTitle } from "./ui/hooks";
import { Problem } from "./ui/problem";
import { isolated } from "./ui/text";
import { userToken } from "./visitor";

const KINDS = {
  wins: { kind: LeaderboardKind.LADDERS_WINS, title: "Ladders wins", unit: "Wins" },
  snake: { kind: LeaderboardKind.SNAKE_SCORE, title: "Snake scores", unit: "Score" },
};
type Kind = keyof typeof KINDS;

function Row({ entry, kind, own }: { entry: LeaderboardEntry; kind: Kind; own: boolean }): VNode {
  const [score, name] = [entry.score.toLocaleString("en"), isolated(entry.name || "A player")];
  return (
    <tr class={own ? "lit" : undefined}>
      <td>{entry.rank > 0 ? entry.rank.toLocaleString("en") : "–"}</td>
      <th scope="row">
        {name} {own && <span class="tag">you</span>}
      </th>
      <td>{entry.games.toLocaleString("en")}</td>
      <td>
        {kind === "snake" && entry.gameId ? (
          <a href={paths.snakeReplay(entry.gameId)} aria-label={`${score}: replay of ${name}`}>
            {score}
          </a>
        ) : (
          score
        )}
      </td>
    </tr>
  );
}

function Standings({ kind, name }: { kind: Kind; name: string }): VNode {
  const [earlier, setEarlier] = useState<GetLeaderboardResponse[]>([]);
  const loaded = useLoaded(
    useCallback(
      async (signal) => {
        const request = { kind: KINDS[kind].kind, name, pageToken: earlier.at(-1)?.nextPageToken };
        const page = await call(
          ({ leaderboards }) => leaderboards.getLeaderboard(request, { signal }),
          {
            token: userToken.value,
          },
        );
        return [...earlier, page];
      },
      [kind, name, earlier],
    ),
  );
  const pages = loaded.value ?? earlier;
  const own = pages[0]?.userEntry;
  // A user who has moved down between two pages is on both.
  const entries = new Map(pages.flatMap((page) => page.entries).map((it) => [it.userId, it]));
  if (own && !entries.has(own.userId)) entries.set(own.userId, own);
  return (
    <>
      {entries.size > 0 && (
        <table class="standings">
          <thead>
            <tr>
              {["Rank", "Player", "Games", KINDS[kind].unit].map((title) => (
                <th key={title} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {[...entries].map(([userId, entry]) => (
              <Row key={userId} entry={entry} kind={kind} own={userId === own?.userId} />
            ))}
          </tbody>
        </table>
      )}
      <p class="hint" role="status">
        {!loaded.fresh
          ? "Loading…"
          : entries.size > 0
            ? kind === "snake" && "A score opens its replay."
            : !loaded.failure && "No game has counted for this leaderboard yet."}
      </p>
      <Problem of={loaded} />
      {pages.at(-1)?.nextPageToken && !loaded.failure && (
        <Button inactive={!loaded.fresh} onClick={() => setEarlier(pages)}>
          Show more
        </Button>
      )}
    </>
  );
}

/** `address` is the kind and then the name, which may have slashes of its own. */
export function LeaderboardPage({ address }: { address: string[] }): VNode {
  const shownKind: Kind = address[0] === "snake" ? "snake" : "wins";
  const shownName = new URLSearchParams(`name=${address.slice(1).join("/")}`).get("name") ?? "";
  const [kind, setKind] = useState<Kind>(shownKind);
  const [typed, setTyped] = useState(shownName);
  const name = typed.trim().toLowerCase();
  const title = shownName ? `${KINDS[shownKind].title}: ${isolated(shownName)}` : "Leaderboards";
  useTitle(title);
  return (
    <div class="leaderboard">
      <section class="card">
        <h1>{title}</h1>
        {shownName ? (
          <Standings kind={shownKind} name={shownName} />
        ) : (
          <p>Whoever runs this server names its leaderboards, and chooses the games that count.</p>
        )}
      </section>
      <Form class="card" onSubmit={() => name && go(paths.leaderboard(kind, name))}>
        <Choice<Kind>
          label="Kind"
          options={[
            ["wins", KINDS.wins.title],
            ["snake", KINDS.snake.title],
          ]}
          value={kind}
          onChange={setKind}
        />
        <div class="row bottom">
          <TextField label="Name" maxLength={63} value={typed} onChange={setTyped} />
          <Button inactive={!name}>Show</Button>
        </div>
      </Form>
    </div>
  );
}

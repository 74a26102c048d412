// The table of one leaderboard.
import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import type { LeaderboardEntry } from "snakepit";
import { call } from "../calls";
import { paths } from "../route";
import { Problem } from "../ui/problem";
import { isolated } from "../ui/text";
import { userToken } from "../visitor";
import { KINDS, type Kind, UserId, usePages } from "./parts";
import { useReplays } from "./replays";

/** The same for names that differ only in case, width, spaces or characters that do not show. */
const lookOf = (name: string): string =>
  name
    .normalize("NFKC")
    .replace(/[\s\p{Default_Ignorable_Code_Point}]/gu, "")
    .toLowerCase();

interface RowProps {
  entry: LeaderboardEntry;
  own: boolean;
  hasNamesake: boolean;
  hasReplay: boolean;
}

function Row({ entry, own, hasNamesake, hasReplay }: RowProps): VNode {
  const [score, name] = [entry.score.toLocaleString("en"), isolated(entry.name || "No name")];
  const showsId = hasNamesake || !entry.name;
  const who = showsId ? `${name}, ID ${isolated(entry.userId)}` : name;
  return (
    <tr class={own ? "lit" : undefined}>
      <td>{entry.rank > 0 ? entry.rank.toLocaleString("en") : "–"}</td>
      <th scope="row">
        {entry.name ? name : <em>{name}</em>} {own && <span class="tag">you</span>}{" "}
        {showsId && <UserId id={entry.userId} />}
      </th>
      <td>{entry.games.toLocaleString("en")}</td>
      <td>
        {hasReplay ? (
          <a href={paths.snakeReplay(entry.gameId)} aria-label={`${score}: replay of ${who}`}>
            {score}
          </a>
        ) : (
          score
        )}
      </td>
    </tr>
  );
}

function replayWords(opens: (boolean | undefined)[]): string {
  if (!opens.includes(false)) return opens.includes(true) ? "A score opens its replay." : "";
  return opens.includes(true)
    ? "An underlined score opens its replay. The other games are private, or no longer kept."
    : "These games are private, or no longer kept, so they have no replays.";
}

export function Standings({ kind, name }: { kind: Kind; name: string }): VNode {
  const loaded = usePages(
    useCallback(
      (pageToken, signal) => {
        const request = { kind: KINDS[kind].kind, name, pageToken };
        return call(({ leaderboards }) => leaderboards.getLeaderboard(request, { signal }), {
          token: userToken.value,
        });
      },
      [kind, name],
    ),
  );
  const own = loaded.pages[0]?.userEntry;
  // A user who has moved down between two pages is on both.
  const byUser = new Map(loaded.pages.flatMap((page) => page.entries).map((it) => [it.userId, it]));
  if (own && !byUser.has(own.userId)) byUser.set(own.userId, own);
  const entries = [...byUser.values()];
  const looks = entries.map(({ name }) => lookOf(name));
  const shared = new Set(looks.filter((look, index) => looks.indexOf(look) < index));
  const replays = useReplays(kind === "snake" ? entries : []);
  const opens = entries.map(({ gameId }) => replays.get(gameId));
  const isAsking = kind === "snake" && opens.includes(undefined);
  return (
    <>
      {entries.length > 0 && (
        <table class="standings" aria-busy={isAsking}>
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
            {entries.map((entry, index) => (
              <Row
                key={entry.userId}
                entry={entry}
                own={entry.userId === own?.userId}
                hasNamesake={shared.has(looks[index] ?? "")}
                hasReplay={opens[index] === true}
              />
            ))}
          </tbody>
        </table>
      )}
      <p class="hint" role="status">
        {!loaded.fresh || isAsking
          ? "Loading…"
          : entries.length > 0
            ? replayWords(opens)
            : !loaded.failure && "No game has counted for this leaderboard yet."}
      </p>
      <Problem of={loaded} />
      {loaded.more}
    </>
  );
}

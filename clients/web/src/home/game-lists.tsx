// The visitor's own games, on the first page.
import type { VNode } from "preact";
import { serverNow, stalledCalls } from "../calls";
import { useLoaded, useSettling } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Problem } from "../ui/problem";
import { ago } from "../ui/text";
import { type Entry, loadMyGames } from "./my-games";

/** A list that comes sooner than this needs no notice. */
const QUICK_MS = 1000;

function GameList({ title, entries }: { title: string; entries: Entry[] }): VNode | null {
  if (entries.length === 0) return null;
  return (
    <section class="card">
      <h2>{title}</h2>
      <ul class="games" aria-label={title}>
        {entries.map(({ id, kind, path, title, state, createdMs }) => (
          <li key={id}>
            <a href={path}>
              <Icon name={kind === "snake" ? "snake" : "ladder"} />
              <span class="name">{title}</span>
              <span class="hint">
                {state} · {ago(serverNow() - createdMs)}
              </span>
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function GameLists(): VNode {
  const loaded = useLoaded(loadMyGames);
  const { unfinished = [], recent = [], best } = loaded.value ?? {};
  const isQuick = useSettling(QUICK_MS);
  return (
    <div class="mine" aria-busy={!loaded.fresh}>
      {!loaded.fresh && !isQuick && (
        <p class="note" role="status">
          {stalledCalls.value > 0
            ? "The server does not answer. Your games will show here when it does."
            : "Looking for your games…"}
        </p>
      )}
      <GameList title="Unfinished games" entries={unfinished} />
      <GameList title="Recent games" entries={recent} />
      {best && (
        <p class="best">
          Your best Snake score: <strong>{best.score}</strong>{" "}
          {best.path && <a href={best.path}>Watch it again</a>}
        </p>
      )}
      <Problem of={loaded} />
    </div>
  );
}

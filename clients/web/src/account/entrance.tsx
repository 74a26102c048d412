// What stands before every page until it is known who the visitor is, and which seats are theirs.
import { computed, signal } from "@preact/signals";
import type { VNode } from "preact";
import { useCallback } from "preact/hooks";
import { useLoaded, useTitle } from "../ui/hooks";
import { Problem, Reconnecting } from "../ui/problem";
import { followLink, linkToken } from "./link";
import { hasUnsorted, sortSeats } from "./unsorted";

const sorting = signal(hasUnsorted());

export const isEntering = computed(() => sorting.value || linkToken.value !== "");

async function enter(token: string, signal: AbortSignal): Promise<void> {
  // Before the link, or its user would get the seats of whoever was here.
  if (sorting.value) await sortSeats();
  sorting.value = false;
  if (token) await followLink(token, signal);
}

export function Entrance({ token }: { token: string }): VNode {
  useTitle("");
  const entering = useLoaded(useCallback((signal) => enter(token, signal), [token]));
  const title = token ? "Signing you in" : "Finding your games";
  return (
    <main>
      <Reconnecting />
      {entering.failure ? (
        <section class="card dead-end">
          <h1>{title}</h1>
          <Problem of={entering} />
        </section>
      ) : (
        <p class="loading" role="status">
          {title}…
        </p>
      )}
    </main>
  );
}

// The page's addresses. They live in the URL's fragment, since the server serves one page.
import { signal } from "@preact/signals";
import { receiveLink } from "./account/link";
import { refused } from "./visitor";

export const paths = {
  home: "#/",
  setup: "#/new",
  setupDesign: "#/new/design",
  designer: "#/design",
  snakeSetup: "#/snake",
  leaderboards: "#/leaderboard",
  leaderboard: (kind: string, name: string): string =>
    `#/leaderboard/${kind}/${encodeURIComponent(name)}`,
  game: (id: string): string => `#/game/${id}`,
  snake: (id: string): string => `#/snake/${id}`,
  snakeReplay: (id: string): string => `#/snake/${id}/replay`,
};

/** A user token leaves the address at once, or it would go along with a copied link. */
function arrive(): string {
  const [path = "", query] = location.hash.split("?");
  const token = new URLSearchParams(query).get("user");
  if (refused.value === "link") refused.value = undefined;
  if (token !== null) {
    receiveLink(token);
    history.replaceState(null, "", path);
  }
  return path;
}

export const fragment = signal(arrive());

addEventListener("hashchange", () => {
  fragment.value = arrive();
});

export function go(path: string): void {
  location.hash = path;
}

// The page's addresses. They live in the URL's fragment, since the server serves one page.
import { signal } from "@preact/signals";

export const paths = {
  home: "#/",
  setup: "#/new",
  setupDesign: "#/new/design",
  designer: "#/design",
  snakeSetup: "#/snake",
  game: (id: string): string => `#/game/${id}`,
  snake: (id: string): string => `#/snake/${id}`,
};

export const fragment = signal(location.hash);

addEventListener("hashchange", () => {
  fragment.value = location.hash;
});

export function go(path: string): void {
  location.hash = path;
}

// A sentence about players, in which a long name is cut short and what is said of it never is.
import type { VNode } from "preact";
import type { Game } from "snakepit";
import { isolated } from "../ui/text";

/** A name this short leaves room, and might also be found inside one of the sentence's own words. */
const SHORT_NAME = 6;

function marked(text: string, names: readonly string[]): VNode | null {
  const name = names.find((it) => text.includes(it));
  if (!name) return text ? <span>{text}</span> : null;
  const at = text.indexOf(name);
  return (
    <>
      {marked(text.slice(0, at), names)}
      <span class="name">{name}</span>
      {marked(text.slice(at + name.length), names)}
    </>
  );
}

export function Named({ game, text }: { game: Game; text: string }): VNode | null {
  const names = game.players
    .map(({ name }) => isolated(name))
    .filter((name) => name.length > SHORT_NAME)
    .sort((a, b) => b.length - a.length);
  return marked(text, names);
}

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
      <span class="name" dir="auto">
        {name}
      </span>
      {marked(text.slice(at + name.length), names)}
    </>
  );
}

interface NamedProps {
  game: Game;
  text: string;
  /** A name of no more characters than this is never cut. */
  room?: number;
}

export function Named({ game, text, room = SHORT_NAME }: NamedProps): VNode | null {
  const names = game.players
    .filter(({ name }) => name.length > room)
    .map(({ name }) => isolated(name))
    .sort((a, b) => b.length - a.length);
  return marked(text, names);
}

// The ways to steer: keys, swipes and a pad of arrows.
import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { Direction } from "snakepit";
import { Icon } from "../ui/icon";

const SWIPE_PX = 22;

const WAYS = [
  { direction: Direction.UP, name: "up", letter: "w" },
  { direction: Direction.LEFT, name: "left", letter: "a" },
  { direction: Direction.DOWN, name: "down", letter: "s" },
  { direction: Direction.RIGHT, name: "right", letter: "d" },
] as const;

type Steer = (direction: Direction) => void;

export function directionOfKey(key: string): Direction | undefined {
  return WAYS.find(({ name, letter }) => key === `arrow${name}` || key === letter)?.direction;
}

/** One finger can draw several turns without lifting. With no `steer`, the page scrolls as usual. */
export function SwipeArea({
  steer,
  children,
}: {
  steer?: Steer;
  children: ComponentChildren;
}): VNode {
  const from = useRef<{ x: number; y: number } | undefined>(undefined);
  const move = ({ clientX: x, clientY: y, buttons }: PointerEvent): void => {
    if (!from.current || buttons === 0) return;
    const dx = x - from.current.x;
    const dy = y - from.current.y;
    if (Math.hypot(dx, dy) < SWIPE_PX) return;
    from.current = { x, y };
    if (Math.abs(dx) > Math.abs(dy)) steer?.(dx > 0 ? Direction.RIGHT : Direction.LEFT);
    else steer?.(dy > 0 ? Direction.DOWN : Direction.UP);
  };
  return (
    <div
      class={`arena ${steer ? "swipes" : ""}`}
      onPointerDown={({ clientX: x, clientY: y }) => {
        from.current = { x, y };
      }}
      onPointerMove={move}
      onPointerLeave={() => {
        from.current = undefined;
      }}
    >
      {children}
    </div>
  );
}

export function Pad({ steer }: { steer: Steer }): VNode {
  return (
    <div class="pad">
      {WAYS.map(({ direction, name }) => (
        <button
          key={name}
          type="button"
          class={`button ${name}`}
          aria-label={`Turn ${name}`}
          onPointerDown={() => steer(direction)}
          onClick={(event) => event.detail === 0 && steer(direction)}
        >
          <Icon name={name} />
        </button>
      ))}
    </div>
  );
}

// Line icons on a 24-unit grid. They are decoration: the control around one carries the name.
import type { VNode } from "preact";

const PATHS = {
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
  left: "M15 5l-7 7 7 7",
  right: "M9 5l7 7-7 7",
  up: "M5 15l7-7 7 7",
  down: "M5 9l7 7 7-7",
  close: "M7 7l10 10M17 7L7 17",
  check: "M5 13l5 5 9-11",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  redo: "M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  link: "M10 14l4-4M9 8l2-2a4.2 4.2 0 0 1 7 7l-2 2M15 16l-2 2a4.2 4.2 0 0 1-7-7l2-2",
  lock: "M6 11h12v9H6zM9 11V8a3 3 0 0 1 6 0v3",
  trophy: "M8 4h8v6a4 4 0 0 1-8 0zM8 6H4c0 3 1 5 4 5M16 6h4c0 3-1 5-4 5M12 14v6M8 20h8",
  sliders: "M4 7h16M4 17h16M9 4v6M15 14v6",
  sound: "M4 9v6h4l5 4V5L8 9zM17 8a6 6 0 0 1 0 8",
  muted: "M4 9v6h4l5 4V5L8 9zM17 9l5 6M22 9l-5 6",
  ladder: "M8 3v18M16 3v18M8 7h8M8 12h8M8 17h8",
  snake: "M18 5h-8a3.5 3.5 0 0 0 0 7h4a3.5 3.5 0 0 1 0 7H6",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

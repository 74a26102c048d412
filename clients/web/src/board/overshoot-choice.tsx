// The choice of what a roll past the last cell does, for a new game and for a design.
import type { VNode } from "preact";
import { Overshoot } from "snakepit";
import { Choice } from "../ui/controls";

export function OvershootChoice(props: {
  value: Overshoot;
  onChange: (value: Overshoot) => void;
}): VNode {
  return (
    <Choice
      label="Rolling past the finish"
      options={[
        [Overshoot.STAY, "Stay put"],
        [Overshoot.BOUNCE, "Bounce"],
        [Overshoot.WIN, "Win"],
      ]}
      value={props.value || Overshoot.STAY}
      onChange={props.onChange}
    />
  );
}

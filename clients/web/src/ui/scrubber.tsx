// The controls of a replay: a slider, single steps, and play.
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "./controls";

interface ScrubberProps {
  /** What one step is called. */
  unit: string;
  at: number;
  last: number;
  /** How long playing stays on the present step. */
  stepMs: number;
  autoplay?: boolean;
  onSeek: (at: number) => void;
}

export function Scrubber({
  unit,
  at,
  last,
  stepMs,
  autoplay = false,
  onSeek,
}: ScrubberProps): VNode {
  const [playing, setPlaying] = useState(autoplay);
  useEffect(() => {
    if (!playing) return;
    if (at >= last) return setPlaying(false);
    const timer = setTimeout(() => onSeek(at + 1), stepMs);
    return () => clearTimeout(timer);
  }, [playing, at, last, stepMs, onSeek]);

  const seek = (to: number): void => {
    setPlaying(false);
    onSeek(to);
  };
  const toggle = (): void => {
    if (!playing && at >= last) onSeek(0);
    setPlaying(!playing);
  };
  const place = `${unit} ${at} of ${last}`;
  return (
    <div class="scrubber">
      <input
        type="range"
        aria-label="Replay"
        aria-valuetext={place}
        min={0}
        max={last}
        value={at}
        onInput={(event) => seek(event.currentTarget.valueAsNumber)}
      />
      <div class="row">
        <Button icon="left" label="Step back" inactive={at <= 0} onClick={() => seek(at - 1)} />
        <Button
          icon={playing ? "pause" : "play"}
          label={playing ? "Pause the replay" : "Play the replay"}
          onClick={toggle}
        />
        <Button
          icon="right"
          label="Step forward"
          inactive={at >= last}
          onClick={() => seek(at + 1)}
        />
        <span class="hint">{place}</span>
      </div>
    </div>
  );
}

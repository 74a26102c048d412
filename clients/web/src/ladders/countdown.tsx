// The time that is left until a deadline of the server's.
import { type Duration, durationMs, type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { serverNow } from "../calls";
import { span } from "../ui/text";

function clock(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  if (seconds <= 120) return `${seconds} s`;
  return seconds <= 3600
    ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`
    : span(ms);
}

interface CountdownProps {
  until?: Timestamp;
  of?: Duration;
  /** Told to screen readers, which keep silent about a timer, as the last minute begins. */
  lastMinute?: string;
}

export function Countdown({ until, of, lastMinute }: CountdownProps): VNode | null {
  const [, tick] = useState(0);
  const deadline = until && timestampMs(until);
  useEffect(() => {
    if (deadline === undefined) return;
    const timer = setInterval(() => tick(Date.now()), 200);
    return () => clearInterval(timer);
  }, [deadline]);
  if (deadline === undefined || !of) return null;
  const whole = durationMs(of);
  const left = Math.min(whole, Math.max(0, deadline - serverNow()));
  return (
    <span
      key={deadline}
      class={`countdown ${left < 5000 ? "urgent" : ""}`}
      role="timer"
      style={{ "--left": left / whole }}
    >
      {clock(left)}
      {lastMinute && (
        <span class="unseen" role="status">
          {left < 60_000 && lastMinute}
        </span>
      )}
    </span>
  );
}

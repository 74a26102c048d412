// The time that is left until a deadline of the server's.
import { type Duration, durationMs, type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { serverNow } from "../calls";
import { span } from "../ui/text";

export function Countdown({ until, of }: { until?: Timestamp; of?: Duration }): VNode | null {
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
      {left < 120_000 ? `${Math.ceil(left / 1000)} s` : span(left)}
    </span>
  );
}

// One quiz, on the kind of screen that the address names.
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Deposal } from "../../ladders/exits";
import { Table } from "../../ladders/model/table";
import { paths } from "../../route";
import { useRunning } from "../../ui/hooks";
import { Reconnecting, Unopened } from "../../ui/problem";
import { Redirect } from "../../ui/redirect";
import { Phone } from "./phone";
import { Remote } from "./remote";
import { BigScreen } from "./screen";

/** Nobody touches a screen while the class thinks. Over plain HTTP a browser has no such lock. */
function useWakeLock(): void {
  useEffect(() => {
    let lock: Promise<WakeLockSentinel | undefined> | undefined;
    const request = (): void => {
      if (!document.hidden) lock = navigator.wakeLock?.request().catch(() => undefined);
    };
    request();
    addEventListener("visibilitychange", request);
    return () => {
      removeEventListener("visibilitychange", request);
      void lock?.then((it) => it?.release());
    };
  }, []);
}

export function QuizPage({ id, screen }: { id: string; screen?: string }): VNode {
  const table = useRunning(() => new Table(id, screen !== "play"));
  useWakeLock();
  const view = table.view.value;
  if (!view || table.subscription.failure.value)
    return <Unopened subscription={table.subscription} />;
  if (!view.game.rules?.quiz) return <Redirect to={paths.game(id)} />;
  const Screen = screen === "play" ? Phone : screen === "host" ? Remote : BigScreen;
  return (
    <>
      <Reconnecting subscription={table.subscription} />
      <Deposal table={table} />
      <Screen table={table} view={view} />
    </>
  );
}

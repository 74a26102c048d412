// Hooks that several pages share.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { newRequestId } from "snakepit";
import { type Failure, failureOf } from "../failure";

export interface Action {
  busy: boolean;
  failure: Failure | undefined;
  /** Does nothing while an earlier task is in flight, so a double click counts once. */
  run(task: (requestId: string) => Promise<unknown>): void;
  /** Repeats the failed task under the same request id. */
  retry(): void;
}

/** Once `progress` has changed, a task that got no answer has counted, or no longer matters. */
export function useAction(progress?: unknown): Action {
  const [state, setState] = useState<{ busy: boolean; failure?: Failure }>({ busy: false });
  const flight = useRef({
    busy: false,
    progress,
    task: (): Promise<unknown> => Promise.resolve(),
  }).current;
  async function start(task: () => Promise<unknown>): Promise<void> {
    if (flight.busy) return;
    Object.assign(flight, { busy: true, task, progress });
    setState({ busy: true });
    const failure = await task().then(() => undefined, failureOf);
    flight.busy = false;
    setState({ busy: false, failure });
  }
  return {
    busy: state.busy,
    failure: state.failure?.unanswered && flight.progress !== progress ? undefined : state.failure,
    run(task) {
      const requestId = newRequestId();
      void start(() => task(requestId));
    },
    retry: () => void start(flight.task),
  };
}

/** Something said about `subjects`, such as a refusal, which goes once any of them has changed. */
export function useRemark(...subjects: unknown[]): [string | undefined, (text?: string) => void] {
  const [remark, setRemark] = useState<{ subjects: unknown[]; text?: string }>();
  const isCurrent = remark?.subjects.every((subject, place) => subject === subjects[place]);
  if (remark && !isCurrent) setRemark(undefined);
  return [isCurrent ? remark?.text : undefined, (text) => setRemark({ subjects, text })];
}

/** One object for the component's life, started with it and stopped with it. */
export function useRunning<T extends { start(): void; stop(): void }>(make: () => T): T {
  const [thing] = useState(make);
  useLayoutEffect(() => {
    thing.start();
    return () => thing.stop();
  }, [thing]);
  return thing;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = title ? `${title} · Snakepit` : "Snakepit";
  }, [title]);
}

let tabbing = false;
addEventListener("pointerdown", () => {
  tabbing = false;
});
addEventListener("keydown", (event) => {
  tabbing ||= event.key === "Tab";
});

/**
 * An open dialog, and a field that can be edited, keep all their keys. A button keeps the space bar if the keyboard
 * led to it, but not if a click happened to leave the focus there.
 */
function belongsToFocus({ target, key }: KeyboardEvent): boolean {
  if (document.querySelector("dialog[open]")) return true;
  if (!(target instanceof Element)) return false;
  if (target.matches("input:not([readonly]), textarea, select")) return true;
  return key === " " && tabbing && target.matches("button:not(.buzzer), summary");
}

/**
 * A keyboard of another script has the Latin letters where the US layout has them. Latin layouts
 * have letters in those places, or one of three signs.
 */
function nameOf({ key, code }: KeyboardEvent): string {
  const place = /^[a-z,.;]$/i.test(key) ? undefined : code.match(/^Key(.)$/)?.[1];
  return (place ?? key).toLowerCase();
}

/** Game keys, wherever the focus is. A key that is held down counts once. */
export function useKeys(actionFor: (key: string) => (() => void) | undefined): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (event.ctrlKey || event.metaKey || event.altKey || belongsToFocus(event)) return;
      const action = actionFor(nameOf(event));
      if (!action) return;
      event.preventDefault();
      if (!event.repeat) action();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [actionFor]);
}

export interface Loaded<T> {
  /** The latest result. It stays while the next one loads. */
  value: T | undefined;
  fresh: boolean;
  failure: Failure | undefined;
  retry(): void;
}

/** Runs `load` whenever it changes, and aborts the run before, which closes its connection. */
export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T>): Loaded<T> {
  const [tries, setTries] = useState(0);
  const run = useMemo(() => ({ load, tries }), [load, tries]);
  const [done, setDone] = useState<{ run?: object; value?: T; failure?: Failure }>({});
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    run.load(signal).then(
      (value) => signal.aborted || setDone({ run, value }),
      (thrown) => signal.aborted || setDone({ run, failure: failureOf(thrown) }),
    );
    return () => controller.abort();
  }, [run]);
  const fresh = done.run === run;
  return {
    value: done.value,
    fresh,
    failure: fresh ? done.failure : undefined,
    retry: () => setTries(tries + 1),
  };
}

/** True for a moment, and again whenever `layout` changes: a new button may be under a busy thumb. */
export function useSettling(ms: number, layout?: unknown): boolean {
  const [settled, setSettled] = useState<{ layout: unknown }>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled({ layout }), ms);
    return () => clearTimeout(timer);
  }, [ms, layout]);
  return !settled || settled.layout !== layout;
}

/** After a game's end. */
export const SETTLE_MS = 1000;

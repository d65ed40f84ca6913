// Nobody can tell which run crashed a process. So runs that keep crashing take turns, and a crash counts against
// the one whose turn it is, not against those that wait.
import { onAbort } from "../agent/index.ts";

/** After one crash, all of a process's runs carry on together: most crashes are no run's fault. */
export const suspectAfter = 2;

/** Settles when the last in line has had its turn. */
let line: Promise<unknown> = Promise.resolve();

export interface Probation {
  /** Settles when those ahead have ended their turns, or on an abort. */
  started: Promise<void>;
  /** Ends the turn, or gives up the place in line. */
  end(): void;
}

export function joinProbation(signal: AbortSignal): Probation {
  const ahead = line;
  let end!: () => void;
  const ended = new Promise<void>((resolve) => (end = resolve));
  line = ahead.then(() => ended);
  const started = new Promise<void>((resolve) => {
    onAbort(signal, resolve);
    void ahead.then(() => resolve());
  });
  return { started, end };
}

// On the signal, not in a WeakMap, whose entries slow each collection while thousands of runs are waiting.
const listenersKey = Symbol("agentflow.listeners");
type Watched = AbortSignal & { [listenersKey]?: Set<() => void> };

/**
 * Calls `listener` when `signal` aborts, or at once if it has, and gives the function that cancels this.
 * A signal gets one real listener however many runs share it, since Node warns past ten and scans them all.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  if (signal.aborted) listener();
  const listeners = (signal as Watched)[listenersKey] ?? watch(signal);
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function watch(signal: Watched): Set<() => void> {
  signal.addEventListener("abort", notify);
  return (signal[listenersKey] = new Set());
}

function notify({ target }: Event): void {
  for (const listener of (target as Watched)[listenersKey]!) listener();
}

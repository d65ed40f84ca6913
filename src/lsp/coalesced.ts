/** A trigger for `work`, which runs soon after, never twice at once, and once for any number of triggers meanwhile. */
export function coalesced(work: () => Promise<void>, onError: (error: Error) => void): () => void {
  let isDue = false;
  let running = Promise.resolve();
  function run(): Promise<void> {
    isDue = false;
    return work().catch(onError);
  }
  return () => {
    if (isDue) return;
    isDue = true;
    setImmediate(() => (running = running.then(run)));
  };
}

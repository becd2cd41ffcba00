/** Merges a burst of requests for the same work into at most two runs. */

/**
 * Returns a function that starts `work`, unless it is running. Any calls during a run cause one
 * more run, `delayMs` after that one ends.
 */
export function coalesce(work: () => Promise<void>, delayMs: number): () => void {
  let requestCount = 0;
  let running = false;
  async function run(): Promise<void> {
    running = true;
    // The value of `requestCount` when the last run began, or -1 before the first run.
    let servedCount = -1;
    while (servedCount !== requestCount) {
      servedCount = requestCount;
      await work();
      if (servedCount !== requestCount)
        await new Promise((resolve) => setTimeout(resolve, delayMs));
    }
    running = false;
  }
  return () => {
    requestCount += 1;
    if (!running) void run();
  };
}

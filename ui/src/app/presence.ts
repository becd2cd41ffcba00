/** Reports the user's input to the broker, which uses it to decide whether the user is away. */

import type { Api } from "../api/client";

const INPUT_EVENTS = ["keydown", "pointerdown", "pointermove", "wheel"];
/** The shortest time between two reports. */
const MIN_REPORT_INTERVAL_MS = 1000;

/**
 * Reports each use of this page. Some notifications go to a phone only once the user is away, and
 * these reports hold them back. Returns a function that stops the reports.
 */
export function reportInput(api: Api): () => void {
  const stop = new AbortController();
  let lastReport = -Infinity;
  const report = (event: Event) => {
    // `isTrusted` is false for an event that a script made up.
    if (!event.isTrusted || event.timeStamp - lastReport < MIN_REPORT_INTERVAL_MS) return;
    lastReport = event.timeStamp;
    // A failure is ignored: the next input sends a new report, and the page already tells the user
    // when it has lost its connection to the broker.
    api.reportInput().catch(() => undefined);
  };
  for (const name of INPUT_EVENTS) {
    window.addEventListener(name, report, { capture: true, passive: true, signal: stop.signal });
  }
  return () => {
    stop.abort();
  };
}

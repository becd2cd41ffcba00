/** Detects a broker that has stopped answering while its connection stays open. */

import type { PathFor } from "./operations";

const HEALTH_PATH: PathFor<"get"> = "/health";
const CHECK_INTERVAL_MS = 10_000;
const REPLY_TIMEOUT_MS = 5000;

/**
 * Calls `onLoss` if the broker stops answering, until `signal` is aborted.
 *
 * The event stream cannot show this. It is silent while nothing happens, and just as silent when
 * the broker has frozen or a tunnel has died.
 */
export function watchHeartbeat(onLoss: () => void, signal: AbortSignal): void {
  async function check(): Promise<void> {
    const reply = await fetch(HEALTH_PATH, {
      cache: "no-store",
      signal: AbortSignal.timeout(REPLY_TIMEOUT_MS),
    }).catch(() => null);
    if (!reply?.ok) onLoss();
  }

  const timer = window.setInterval(() => void check(), CHECK_INTERVAL_MS);
  signal.addEventListener("abort", () => window.clearInterval(timer));
}

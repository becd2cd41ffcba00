/** Provides the current time as reactive state, so that ages on the screen stay current. */

const TICK_INTERVAL_MS = 20_000;

let now = $state(Date.now());
let timer: number | undefined;

function tick(): void {
  now = Date.now();
  window.clearTimeout(timer);
  if (!document.hidden) timer = window.setTimeout(tick, TICK_INTERVAL_MS);
}

document.addEventListener("visibilitychange", tick);
tick();

/** The time in milliseconds since the epoch. It advances only while the page is visible. */
export const clock = {
  get now(): number {
    return now;
  },
};

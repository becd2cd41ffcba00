import type { OutOfReach, Summary } from "../api/types";
import { wallClock } from "../text/text";

/** A doubt is a reason why more may be waiting than the list shows. */
export interface Doubt {
  title: string;
  text: string;
  /** Whether a link could be tried again. */
  canRetry: boolean;
}

/** Returns the doubt about a list, or null if the broker hears every agent. */
export function doubtOf({ outOfReach, reportsElsewhere }: Summary, now: number): Doubt | null {
  if (reportsElsewhere) {
    return {
      title: "This machine’s agents report elsewhere",
      text: "They may be waiting. Look at the desktop that it is connected to.",
      canRetry: false,
    };
  }
  if (outOfReach.length === 0) return null;
  const canRetry = outOfReach.some(({ isForwarded }) => !isForwarded);
  const advice = canRetry ? "" : " Log in again with ssh.";
  return {
    title: describeReach(outOfReach),
    text: explainReach(outOfReach, now) + advice,
    canRetry,
  };
}

/** Names the machines that are out of reach, as the tray does: `devbox is out of reach`. */
function describeReach(machines: OutOfReach[]): string {
  const names = machines.map(({ name }) => name);
  const who = names.length > 2 ? `${names.length} machines` : names.join(" and ");
  return `${who} ${names.length === 1 ? "is" : "are"} out of reach`;
}

/** Says since when they have all been, and what that means. */
function explainReach(machines: OutOfReach[], now: number): string {
  const latest = machines
    .map(({ since }) => since)
    .toSorted((a, b) => Date.parse(b) - Date.parse(a))[0];
  const since = latest ? `Since ${wallClock(latest, now)}. ` : "";
  return `${since}Agents may be waiting.`;
}

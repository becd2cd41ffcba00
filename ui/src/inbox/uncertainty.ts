/** Writes the warning that more agents may be waiting than the list shows. */

import type { OutOfReachMachine, Summary } from "../api/types";
import { formatTime } from "../text/text";

/** A reason why the list may be incomplete. */
export interface Uncertainty {
  title: string;
  text: string;
  /** Whether a link could be tried again. */
  canRetry: boolean;
}

/** Returns why the list may be incomplete, or null if every agent can reach this broker. */
export function findUncertainty(
  { outOfReach, reportsElsewhere }: Summary,
  now: number,
): Uncertainty | null {
  if (reportsElsewhere) {
    return {
      title: "This machine’s agents report elsewhere",
      text: "They may be waiting. Look at the desktop that it is connected to.",
      canRetry: false,
    };
  }
  if (outOfReach.length === 0) return null;
  // A forwarded machine is reached through the user's own ssh login, which only they can renew.
  const canRetry = outOfReach.some(({ isForwarded }) => !isForwarded);
  const advice = canRetry ? "" : " Log in again with ssh.";
  return {
    title: describeReach(outOfReach),
    text: explainReach(outOfReach, now) + advice,
    canRetry,
  };
}

/** Names the machines that are out of reach, as the tray does: `devbox is out of reach`. */
function describeReach(machines: OutOfReachMachine[]): string {
  const names = machines.map(({ name }) => name);
  const who = names.length > 2 ? `${names.length} machines` : names.join(" and ");
  return `${who} ${names.length === 1 ? "is" : "are"} out of reach`;
}

/** Says since when all of the machines have been out of reach, and what that means. */
function explainReach(machines: OutOfReachMachine[], now: number): string {
  const latest = machines
    .map(({ since }) => since)
    .toSorted((a, b) => Date.parse(b) - Date.parse(a))[0];
  const since = latest ? `Since ${formatTime(latest, now)}. ` : "";
  return `${since}Agents may be waiting.`;
}

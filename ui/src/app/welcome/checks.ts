/** Picks the broker's health checks that the setup shows. */

import type { Check, Verdict } from "../../api/types";

/** How a part of the setup stands: as a check found it, or neither well nor badly. */
export type Tone = Verdict | "plain";

/** Returns the check with this name, if the checks have been read and it is among them. */
export function findCheck(checks: Check[] | null, name: string): Check | undefined {
  return checks?.find((check) => check.name === name);
}

/** Returns what a check found, followed by its remedy. */
export function describeCheck({ detail, remedy }: Check): string {
  return `${detail}. ${remedy ?? ""}`;
}

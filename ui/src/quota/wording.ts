/**
 * Describes an account's status and its quota windows, for the popover and the Quota page. A window
 * is a quota period, such as five hours, and a reading is one measurement of how much of it
 * remains.
 */

import type { PaceBand, QuotaWindow, AccountStatus } from "../api/types";
import { formatTime } from "../text/text";

/** The label for each status of an account. An account with a reading needs none. */
export const STATUS_LABELS: Record<AccountStatus, string | null> = {
  known: null,
  unknown: "No reading yet",
  notInstalled: "Not installed",
  signedOut: "Signed out",
  expired: "Sign-in expired",
  noLimits: "No plan limits",
  blocked: "Blocked",
};

const PACE_LABELS: Record<PaceBand, string> = {
  farBehind: "Far under pace",
  behind: "Under pace",
  slightlyBehind: "Slightly under pace",
  onPace: "On pace",
  slightlyAhead: "Slightly over pace",
  ahead: "Over pace",
  farAhead: "Far over pace",
};

/** Formats the time that remains until `time`, such as `40m`, `2h 5m` or `3d 4h`. */
export function formatTimeUntil(time: string, now: number): string {
  const minutes = Math.max(1, Math.round((Date.parse(time) - now) / 60_000));
  const days = Math.floor(minutes / (24 * 60));
  const hours = Math.floor(minutes / 60) % 24;
  if (days > 0) return `${days}d ${hours}h`;
  return hours > 0 ? `${hours}h ${minutes % 60}m` : `${minutes}m`;
}

/** Says when a quota window resets. The text is empty if that is unknown. */
export function describeReset({ leftPercent, resetsAt }: QuotaWindow, now: number): string {
  if (leftPercent === null) return "Renewed, no new reading yet";
  return resetsAt
    ? `Resets in ${formatTimeUntil(resetsAt, now)} · ${formatTime(resetsAt, now)}`
    : "";
}

/** Says how use compares with an even pace, or how old the reading is if it is stale. */
export function describePace({ pace, stale, readAt }: QuotaWindow, now: number): string {
  if (stale) return `As of ${formatTime(readAt, now)}`;
  if (!pace) return "";
  return (
    PACE_LABELS[pace.band] +
    (pace.emptyAt ? ` · empty in ${formatTimeUntil(pace.emptyAt, now)}` : "")
  );
}

/**
 * Connects a page to the tray app, if the page runs in one of its windows. In a browser these calls
 * do nothing. No other module imports Tauri.
 */

import { invoke } from "@tauri-apps/api/core";

declare global {
  /** Set by the tray app before the page's own scripts run. */
  var agentnotifyShell: Injected | undefined;
}

interface Injected {
  token: string;
  drafts?: string | null;
  /** The notification that the popover was last opened for. It is absent until the first opening. */
  shownFor?: string | null;
}

const injected = globalThis.agentnotifyShell;

/** What the page can learn from the tray app, and ask of it. */
export const trayApp = {
  /** The window's API token, or null in a browser. */
  token: injected?.token ?? null,
  /** Whether the page runs in a window of the tray app. */
  isShowingPage: injected !== undefined,
  /** What this window's last webview passed to `keepDrafts`, if anything. */
  keptDrafts: injected?.drafts ?? null,

  /** Has the tray app keep the window's unsent replies, for the time when this webview is gone. */
  async keepDrafts(drafts: string): Promise<void> {
    if (injected) await invoke("keep_drafts", { drafts }).catch(console.error);
  },

  /** Opens the main window on a page. */
  openMainWindow(page: "start" | "quota" | "settings"): void {
    if (injected) void invoke("open_main_window", { page });
  },

  /** Hides the popover. In the main window it does nothing. */
  hidePopover(): void {
    const isPopover = location.pathname.endsWith("popover.html");
    if (injected && isPopover) void invoke("hide_popover");
  },

  /**
   * Calls `listener` whenever the popover opens, with the notification that it was opened for, if
   * any, and at once if it has opened already. Returns a function that stops listening.
   */
  onPopoverShown(listener: (notificationId: string | undefined) => void): () => void {
    const shown = (event: Event): void =>
      listener((event as CustomEvent<string | null>).detail ?? undefined);
    window.addEventListener("agentnotify:shown", shown);
    if (injected?.shownFor !== undefined) listener(injected.shownFor ?? undefined);
    return () => window.removeEventListener("agentnotify:shown", shown);
  },
};

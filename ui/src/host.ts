/**
 * Connects a page to the tray app, if the page runs in one of its windows. In a browser these calls
 * do nothing. No other module imports Tauri. "Host" and "shell" here both mean the tray app.
 */

import { invoke } from "@tauri-apps/api/core";

declare global {
  /** Set by the tray app before the page's own scripts run. */
  var agentnotifyShell: { token: string } | undefined;
}

const shell = globalThis.agentnotifyShell;

/** What the page can learn from the tray app, and ask of it. */
export const host = {
  /** The window's API token, or null in a browser. */
  token: shell?.token ?? null,
  /** Whether the page runs in a window of the tray app. */
  isShell: shell !== undefined,

  /** Opens the main window on a page. */
  openMainWindow(page: "start" | "quota" | "settings"): void {
    if (shell) void invoke("open_main_window", { page });
  },

  /** Hides the popover. In the main window it does nothing. */
  hide(): void {
    if (shell && location.pathname.endsWith("popover.html")) void invoke("hide_popover");
  },

  /**
   * Calls `listener` whenever the popover opens, with the notification that it was opened for, if
   * any. Returns a function that stops listening.
   */
  onShown(listener: (id: string | undefined) => void): () => void {
    const shown = (event: Event): void =>
      listener((event as CustomEvent<string | null>).detail ?? undefined);
    window.addEventListener("agentnotify:shown", shown);
    return () => window.removeEventListener("agentnotify:shown", shown);
  },
};

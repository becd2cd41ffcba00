/** Lists the main window's pages. A new page needs a component and an entry here. */

import type { Component } from "svelte";
import type { IconName } from "../controls/icons";
import AgentsPage from "./agents/AgentsPage.svelte";
import ChannelsPage from "./channels/ChannelsPage.svelte";
import DiagnosticsPage from "./DiagnosticsPage.svelte";
import HistoryPage from "./history/HistoryPage.svelte";
import InboxPage from "./InboxPage.svelte";
import MachinesPage from "./machines/MachinesPage.svelte";
import QuotaPage from "./quota/QuotaPage.svelte";
import SettingsPage from "./settings/SettingsPage.svelte";
import UsagePage from "./usage/UsagePage.svelte";

/** A page, and its link in the navigation. */
export interface PageEntry {
  /** The part of the address after `#/`. */
  path: string;
  title: string;
  icon: IconName;
  view: Component;
}

/** The pages, in the order of the navigation. */
export const PAGES: PageEntry[] = [
  { path: "inbox", title: "Inbox", icon: "inbox", view: InboxPage },
  { path: "history", title: "History", icon: "clock", view: HistoryPage },
  { path: "agents", title: "Agents", icon: "terminal", view: AgentsPage },
  { path: "machines", title: "Machines", icon: "server", view: MachinesPage },
  { path: "channels", title: "Channels", icon: "send", view: ChannelsPage },
  { path: "quota", title: "Quota", icon: "gauge", view: QuotaPage },
  { path: "usage", title: "Usage", icon: "chart", view: UsagePage },
  { path: "settings", title: "Settings", icon: "sliders", view: SettingsPage },
  { path: "diagnostics", title: "Diagnostics", icon: "pulse", view: DiagnosticsPage },
];

//! What the tray says about quota, apart from any toolkit.

use agentnotify_model::Timestamp;
use agentnotify_model::quota::{Provider, Quota, QuotaAccount, QuotaLevel};
use agentnotify_model::text::one_line;
use jiff::tz::TimeZone;

use super::menu::{MenuAction, MenuEntry, fit_label};
use crate::main_window::Page;

/// An icon of its own for an account that the person picked.
#[derive(Debug, Clone, PartialEq)]
pub struct Badge {
    pub provider: Provider,
    /// Of the five-hour window, or on a plan without one, of its shortest.
    pub left_percent: Option<u8>,
    pub level: QuotaLevel,
    pub is_stale: bool,
    pub tooltip: String,
    pub menu: Vec<MenuEntry>,
}

pub fn entries(quota: &Quota, now: Timestamp, zone: &TimeZone) -> Vec<MenuEntry> {
    let accounts = quota.visible_accounts().flat_map(|account| account_entries(account, now, zone));
    let mut entries = Vec::from_iter(accounts);
    if !entries.is_empty() {
        entries.insert(0, MenuEntry::Separator);
    }
    entries
}

/// A line for each account that is in use.
pub fn tooltip(quota: &Quota) -> String {
    let in_use = quota.visible_accounts().filter(|it| !it.windows.is_empty() || it.email.is_some());
    in_use.map(|account| format!("\n{}", account_summary(account))).collect()
}

pub fn badges(quota: &Quota, now: Timestamp, zone: &TimeZone) -> Vec<Badge> {
    let badge = |account: &QuotaAccount| {
        let window = account.main_window();
        Badge {
            provider: account.provider,
            left_percent: window.and_then(|window| window.left_percent),
            level: window.map_or(QuotaLevel::Ample, |window| window.level),
            is_stale: window.is_none_or(|window| window.stale),
            tooltip: account_summary(account),
            menu: account_entries(account, now, zone),
        }
    };
    quota.visible_accounts().filter(|account| account.in_tray).map(badge).collect()
}

fn account_summary(account: &QuotaAccount) -> String {
    one_line(&format!("{}: {}", account.name, account.short_summary()))
}

/// The figures are items, since a menu greys out what cannot be chosen.
fn account_entries(account: &QuotaAccount, now: Timestamp, zone: &TimeZone) -> Vec<MenuEntry> {
    let caveat = account.standing.describe().or(account.email.as_deref());
    let heading = caveat.map_or(account.name.clone(), |it| format!("{} · {it}", account.name));
    let windows = account.windows.iter().map(|window| {
        MenuEntry::Item(one_line(&window.describe(now, zone)), MenuAction::MainWindow(Page::Quota))
    });
    [MenuEntry::Text(fit_label(&heading))].into_iter().chain(windows).collect()
}

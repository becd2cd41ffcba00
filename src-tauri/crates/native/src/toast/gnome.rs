//! Fits toasts to GNOME Shell, which calls them banners and departs from the specification.
//!
//! GNOME ignores a toast's timeout. It never shows a toast of low urgency, hides one of normal
//! urgency after 4 s, and keeps a critical one, even during Do Not Disturb.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agentnotify_model::Priority;
use agentnotify_model::text::escape_markup;
use futures_util::StreamExt;
use tokio::sync::mpsc::UnboundedSender;
use zbus::{Connection, Message, MessageStream};

use super::{ServiceSignal, Toast};
use crate::linux::gnome::hides_banners;

/// The name that GNOME Shell gives in `GetServerInformation`.
pub const SERVER_NAME: &str = "gnome-shell";
const SETTING_TIMEOUT: Duration = Duration::from_secs(2);
/// Matches dconf's announcement that settings have changed.
const SETTING_CHANGES: &str = "type='signal',interface='ca.desrt.dconf.Writer',member='Notify'";
const DO_NOT_DISTURB_KEY: &str = "/org/gnome/desktop/notifications/show-banners";
const LOCK_CHANGES: &str = "type='signal',sender='org.gnome.Shell',\
                            interface='org.gnome.ScreenSaver',member='ActiveChanged'";

/// A watcher of GNOME's Do Not Disturb, which chooses each toast's priority to suit it.
pub struct Banners {
    is_do_not_disturb: Arc<AtomicBool>,
}

impl Banners {
    /// Starts following Do Not Disturb and the lock screen. It asks for the sticky toasts to be
    /// shown anew when Do Not Disturb changes, and after an unlock, since locking removes the
    /// banner.
    pub async fn watch(
        bus: &Connection,
        signals: UnboundedSender<ServiceSignal>,
    ) -> zbus::Result<Self> {
        let mut setting_changes = MessageStream::for_match_rule(SETTING_CHANGES, bus, None).await?;
        let mut lock_changes = MessageStream::for_match_rule(LOCK_CHANGES, bus, None).await?;
        let is_do_not_disturb = Arc::new(AtomicBool::new(read_do_not_disturb().await));
        let known = Arc::clone(&is_do_not_disturb);
        tokio::spawn(async move {
            loop {
                let should_reshow = tokio::select! {
                    Some(Ok(change)) = setting_changes.next() => {
                        if !may_change_do_not_disturb(&change) {
                            continue;
                        }
                        let is_on = read_do_not_disturb().await;
                        known.swap(is_on, Ordering::Relaxed) != is_on
                    }
                    Some(Ok(change)) = lock_changes.next() => {
                        change.body().deserialize::<bool>().is_ok_and(|is_locked| !is_locked)
                    }
                    () = signals.closed() => return,
                };
                if should_reshow {
                    let _ = signals.send(ServiceSignal::Reshow);
                }
            }
        });
        Ok(Self { is_do_not_disturb })
    }

    /// Returns the priority with which GNOME shows the toast for as long as it should.
    pub fn priority(&self, toast: &Toast) -> Priority {
        // During Do Not Disturb a sticky toast only goes into GNOME's list, like any other app's.
        let should_stay = toast.is_sticky() && !self.is_do_not_disturb.load(Ordering::Relaxed);
        if should_stay || toast.priority == Priority::Critical {
            Priority::Critical
        } else {
            Priority::Normal
        }
    }
}

/// Returns whether dconf's announcement names the setting, or a folder that holds it.
fn may_change_do_not_disturb(change: &Message) -> bool {
    let arguments = change.body().deserialize::<(String, Vec<String>, String)>();
    arguments.is_ok_and(|(path, ..)| DO_NOT_DISTURB_KEY.starts_with(&path))
}

async fn read_do_not_disturb() -> bool {
    tokio::task::spawn_blocking(|| hides_banners(SETTING_TIMEOUT)).await.unwrap_or(false)
}

/// Returns the toast's body as markup, with the origin in italics on a line of its own.
pub fn format_body(toast: &Toast) -> String {
    let mut lines: Vec<String> = toast.body.lines().map(escape_markup).collect();
    if !toast.origin.is_empty() {
        lines.push(format!("<i>{}</i>", escape_markup(&toast.origin)));
    }
    // GNOME turns each line feed into a space, so that the next line would read as more arguments
    // of a command. It leaves a carriage return alone, and that breaks the line too.
    lines.join("\r")
}

#[cfg(test)]
mod tests {
    use agentnotify_model::Priority::{Critical, High, Low, Normal};

    use super::*;

    #[test]
    fn only_a_sticky_toast_is_raised_to_critical_and_not_during_do_not_disturb() {
        let timed = Some(Duration::from_secs(5));
        for (priority, duration, is_do_not_disturb, expected) in [
            (High, None, false, Critical),
            (Low, None, false, Critical),
            (High, None, true, Normal),
            (Critical, None, true, Critical),
            (High, timed, false, Normal),
            (Low, timed, false, Normal),
        ] {
            let banners = Banners { is_do_not_disturb: Arc::new(is_do_not_disturb.into()) };
            let toast = Toast { priority, duration, ..Toast::default() };
            assert_eq!(banners.priority(&toast), expected, "{toast:?}");
        }
    }

    #[test]
    fn a_toast_that_its_caller_times_is_not_critical() {
        let banners = Banners { is_do_not_disturb: Arc::default() };
        let summary = Toast { is_timed_by_caller: true, ..Toast::default() };
        assert_eq!(banners.priority(&summary), Normal);
    }

    #[test]
    fn lines_stay_apart_and_text_stays_text() {
        let toast = Toast { body: "a <i>\nb".into(), origin: "c & d".into(), ..Toast::default() };
        assert_eq!(format_body(&toast), "a &lt;i&gt;\rb\r<i>c &amp; d</i>");
    }
}

//! Holds the driver's rules for a service that queues its toasts, as GNOME's does.
//!
//! Such a service shows one toast at a time, always in the same place. It keeps only three of an
//! app's toasts, and for a fourth it drops the oldest, even if that is *sticky*: meant to stay
//! until the user deals with it.

use super::{Driver, Event, Toast, ToastService};

pub(super) const MAX_KEPT: usize = 3;

impl<S: ToastService> Driver<S> {
    /// Returns whether a sticky toast must stay pending, because other sticky ones fill the
    /// service.
    pub(super) fn must_wait_for_room(&self, key: &str, toast: &Toast) -> bool {
        let others = self.shown.iter().filter(|shown| shown.is_sticky && shown.key != key);
        self.service.queues_toasts() && toast.is_sticky() && others.count() >= MAX_KEPT
    }

    /// Makes room for a new toast in a full service, by closing the oldest one that is not sticky.
    /// If all are sticky, it reports the new toast, `key`, as closed and returns false.
    pub(super) async fn make_room(&mut self, key: &str) -> bool {
        if !self.service.queues_toasts() || self.shown.len() < MAX_KEPT {
            return true;
        }
        let Some(oldest) = self.take_shown(|shown| !shown.is_sticky) else {
            self.emit(Event::Closed { key: key.to_owned() });
            return false;
        };
        self.close(&oldest.id).await;
        self.emit(Event::Closed { key: oldest.key });
        true
    }

    /// Makes the service show its next toast after a withdrawal, by sending a sticky one again.
    /// GNOME otherwise looks at its queue only when something else happens.
    pub(super) async fn advance_queue(&mut self) {
        if !self.service.queues_toasts() {
            return;
        }
        // Any toast will do, and the newest is the least likely to be on the screen.
        let newest = self.shown.iter_mut().rfind(|shown| {
            shown.is_sticky && self.pending.iter().all(|(key, _)| *key != shown.key)
        });
        if let Some(shown) = newest
            && let Ok(id) = self.service.show(&shown.key, &shown.toast, Some(&shown.id)).await
        {
            shown.id = id;
        }
    }

    /// Closes the toast with this id, and shows it anew before any other.
    pub(super) async fn reshow(&mut self, id: &str) {
        let Some(shown) = self.take_shown(|shown| shown.id == id) else { return };
        self.close(id).await;
        if self.pending.iter().all(|(key, _)| *key != shown.key) {
            self.pending.push_front((shown.key, Some(shown.toast)));
        }
    }

    /// Shows all sticky toasts anew, in their order.
    #[cfg(any(target_os = "linux", test))]
    pub(super) async fn reshow_sticky(&mut self) {
        while let Some(last) = self.shown.iter().rfind(|shown| shown.is_sticky) {
            let id = last.id.clone();
            self.reshow(&id).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

    use super::super::stray_clicks::STRAY_CLICK_TIME;
    use super::*;
    use crate::DesktopError;
    use crate::toast::shown_ids::ShownIdsFile;
    use crate::toast::{Command, ServiceSignal};

    /// A queueing service. A toast's id is its key and a serial number.
    #[derive(Default)]
    struct Queue {
        ids: Vec<String>,
        serial: u32,
        updated_ids: Vec<String>,
    }

    impl ToastService for Queue {
        async fn describe(&mut self) -> Result<String, DesktopError> {
            Ok(String::new())
        }

        async fn instance_id(&mut self) -> String {
            String::new()
        }

        async fn show(
            &mut self,
            key: &str,
            _: &Toast,
            replaces: Option<&str>,
        ) -> Result<String, DesktopError> {
            if let Some(id) = replaces {
                self.updated_ids.push(id.to_owned());
                return Ok(id.to_owned());
            }
            self.serial += 1;
            self.ids.push(format!("{key}{}", self.serial));
            Ok(format!("{key}{}", self.serial))
        }

        async fn close(&mut self, id: &str) {
            self.ids.retain(|other| other != id);
        }

        fn queues_toasts(&self) -> bool {
            true
        }
    }

    fn driver(folder: &tempfile::TempDir) -> (Driver<Queue>, UnboundedReceiver<Event>) {
        let (event_sender, events) = unbounded_channel();
        let ids_file = ShownIdsFile::new(folder.path().join("toasts"));
        let mut driver = Driver::new(Queue::default(), ids_file, event_sender);
        driver.is_available = true;
        (driver, events)
    }

    /// Shows a toast for each letter, sticky for a capital, and returns the ids that are then kept.
    async fn show(driver: &mut Driver<Queue>, keys: &str) -> String {
        for key in keys.chars() {
            let duration = key.is_lowercase().then_some(Duration::from_secs(5));
            driver.enqueue(Command::Show(key.into(), Toast { duration, ..Toast::default() }));
        }
        while let Some((index, _)) = driver.next_due() {
            driver.apply_pending(index).await;
        }
        driver.service.ids.join(" ")
    }

    #[tokio::test]
    async fn no_sticky_toast_is_pushed_out_or_lost() {
        let folder = tempfile::tempdir().unwrap();
        let (mut driver, _events) = driver(&folder);
        assert_eq!(show(&mut driver, "Abcd").await, "A1 c3 d4");
        assert_eq!(show(&mut driver, "EFGh").await, "A1 E5 F6");
        driver.handle_signal(ServiceSignal::Reshow).await;
        assert_eq!(show(&mut driver, "").await, "A7 E8 F9");
        driver.enqueue(Command::Withdraw("E".into()));
        assert_eq!(show(&mut driver, "").await, "A7 F9 G10");
        assert_eq!(driver.service.updated_ids, ["F9"]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_double_click_does_not_answer_the_next_toast() {
        let folder = tempfile::tempdir().unwrap();
        let (mut driver, mut events) = driver(&folder);
        let click = async |driver: &mut Driver<Queue>, id: &str| {
            let action = "allow".to_owned();
            driver.handle_signal(ServiceSignal::Activated { id: id.into(), action }).await;
            driver.service.close(id).await;
            driver.handle_signal(ServiceSignal::Closed { id: id.into() }).await;
        };
        let mut clicked = || {
            let mut keys = String::new();
            while let Ok(event) = events.try_recv() {
                if let Event::Activated { key, .. } = event {
                    keys += &key;
                }
            }
            keys
        };
        assert_eq!(show(&mut driver, "AB").await, "A1 B2");
        click(&mut driver, "A1").await;
        click(&mut driver, "B2").await;
        assert_eq!(clicked(), "A");
        assert_eq!(show(&mut driver, "").await, "B3");
        tokio::time::advance(STRAY_CLICK_TIME).await;
        click(&mut driver, "B3").await;
        assert_eq!(clicked(), "B");
    }
}

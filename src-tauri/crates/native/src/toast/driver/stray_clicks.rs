//! Recognises a *stray* click: one that was meant for a toast that has just left the screen.
//!
//! The next toast takes that one's place, with its buttons under the pointer. A click on it could
//! allow a command that the user has not read.

use std::time::Duration;

use tokio::time::Instant;

use super::{Driver, Toast, ToastService};

/// How long after a toast has left a click may still be meant for it, and not for the next one.
pub(super) const STRAY_CLICK_TIME: Duration = Duration::from_millis(700);

impl<S: ToastService> Driver<S> {
    /// Records that a toast has left the screen just now.
    pub(super) fn note_departure(&mut self) {
        self.last_departure = Some(Instant::now());
    }

    /// Returns whether to ignore a click on a toast that is still shown. That holds only for an
    /// answer, except on a queueing service, where every toast appears in the same place.
    pub(super) fn is_stray_click(&self, toast: &Toast, action: &str) -> bool {
        let is_answer =
            toast.buttons.iter().any(|button| button.is_answer && button.action == action);
        let is_early = self.last_departure.is_some_and(|time| time.elapsed() < STRAY_CLICK_TIME);
        is_early && (is_answer || self.service.queues_toasts())
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc::unbounded_channel;
    use tokio::time::advance;

    use super::super::tests::Recorder;
    use super::*;
    use crate::toast::shown_ids::ShownIdsFile;
    use crate::toast::windows_clicks::Click;
    use crate::toast::{Button, Command, Event, ServiceSignal};

    /// Something that happens to the toast with the given key.
    #[derive(Debug, Clone, Copy)]
    enum Step {
        Click(&'static str, &'static str),
        ClickOnWindows(&'static str, &'static str),
        Close(&'static str),
        Withdraw(&'static str),
        Update(&'static str),
        Wait,
    }

    /// Shows the questions "a" and "b", and takes the steps. Returns how many clicks on "b"
    /// counted, and how often "b" was shown anew.
    async fn play(steps: &[Step]) -> (usize, usize) {
        let folder = tempfile::tempdir().unwrap();
        let ids_file = ShownIdsFile::new(folder.path().join("toasts"));
        let (event_sender, mut events) = unbounded_channel();
        let mut driver = Driver::new(Recorder::default(), ids_file, event_sender);
        let button = |action: &str| Button {
            action: action.into(),
            label: action.into(),
            is_answer: action == "allow",
        };
        let toast = Toast { buttons: vec![button("allow"), button("open")], ..Toast::default() };
        for step in [Step::Update("a"), Step::Update("b")].iter().chain(steps) {
            match *step {
                Step::Click(key, action) => {
                    let (id, action) = (key.to_uppercase(), action.to_owned());
                    driver.handle_signal(ServiceSignal::Activated { id: id.clone(), action }).await;
                    driver.handle_signal(ServiceSignal::Closed { id }).await;
                }
                Step::ClickOnWindows(key, action) => {
                    let event = Event::Activated { key: key.into(), action: action.into() };
                    let click = Click { key: key.into(), event };
                    driver.handle_signal(ServiceSignal::Clicked(click)).await;
                }
                Step::Close(key) => {
                    driver.handle_signal(ServiceSignal::Closed { id: key.to_uppercase() }).await;
                }
                Step::Withdraw(key) => driver.enqueue(Command::Withdraw(key.into())),
                Step::Update(key) => driver.enqueue(Command::Show(key.into(), toast.clone())),
                Step::Wait => advance(STRAY_CLICK_TIME).await,
            }
            driver.apply_pending(0).await;
        }
        let clicks = std::iter::from_fn(|| events.try_recv().ok())
            .filter(|event| matches!(event, Event::Activated { key, .. } if key == "b"));
        let calls = driver.service.0.lock().unwrap();
        (clicks.count(), calls.iter().filter(|call| call.starts_with("show b")).count() - 1)
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_just_after_another_toast_left_is_ignored_and_its_toast_returns() {
        for click in [Step::Click, Step::ClickOnWindows] {
            let allow = click("b", "allow");
            assert_eq!(play(&[allow]).await, (1, 0));
            assert_eq!(play(&[Step::Update("a"), Step::Update("b"), allow]).await, (1, 0));
            for leave in [click("a", "allow"), Step::Close("a"), Step::Withdraw("a")] {
                assert_eq!(play(&[leave, allow]).await, (0, 1), "{leave:?}");
                assert_eq!(play(&[leave, allow, allow]).await, (0, 2), "{leave:?}");
                assert_eq!(play(&[leave, allow, Step::Wait, allow]).await, (1, 1), "{leave:?}");
                assert_eq!(play(&[leave, Step::Wait, allow]).await, (1, 0), "{leave:?}");
                assert_eq!(play(&[leave, click("b", "open")]).await, (1, 0), "{leave:?}");
            }
        }
    }
}

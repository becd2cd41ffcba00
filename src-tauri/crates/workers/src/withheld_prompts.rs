//! Decides how long a hook may keep an agent's own permission prompt from showing.
//!
//! Some agents show no prompt while their hook waits for an answer from AgentNotify. The hook is
//! released when the user may be looking at the terminal, when no surface is left to answer
//! through, or when the user has been at the desk for `withholdPromptSeconds`. Releasing the hook
//! ends it, so that the prompt appears. A surface is a place to answer, such as the popover, a page
//! or a phone.
//!
//! Any error releases the hook, since the agent's own prompt is always safe to fall back on.

use std::collections::HashMap;
use std::time::Duration;

use agentnotify_broker::{Broker, Result};
use agentnotify_model::api::Change;
use agentnotify_model::location::{Focus, Presence};
use agentnotify_model::question::{QuestionFilter, QuestionStatus};
use agentnotify_model::{Question, QuestionId, Timestamp};
use tokio_util::task::AbortOnDropHandle;

use crate::desktop::{Desktop, FOCUS_RECHECK_TIMEOUT};
use crate::retry::retry_until_saved;
use crate::{supervisor, wait};

const POLL_INTERVAL: Duration = Duration::from_millis(750);
/// How soon the pending questions are read again after a failed read.
const RETRY_DELAY: Duration = Duration::from_secs(1);
/// By how much the time at the desk is divided on a desktop that lists no windows, where the user
/// may be staring at the terminal unnoticed.
const BLIND_DESKTOP_DIVISOR: u32 = 4;
const ERROR_REASON: &str = "AgentNotify met an error";

/// Watches each question whose hook withholds its agent's prompt.
pub async fn run(broker: Broker, desktop: Desktop) {
    let mut feed = broker.subscribe();
    let mut watched: HashMap<QuestionId, AbortOnDropHandle<()>> = HashMap::new();
    let start_watcher = |question: &Question| {
        let watching = watch_question(broker.clone(), desktop.clone(), question.clone());
        (question.id, AbortOnDropHandle::new(tokio::spawn(watching)))
    };
    // Set at the start, and whenever changes were missed. It stays set until a listing succeeds.
    let mut must_list = true;
    loop {
        if must_list {
            let status = Some(QuestionStatus::Pending);
            let pending = QuestionFilter { status, limit: usize::MAX, ..QuestionFilter::default() };
            match broker.questions(pending).await {
                Ok(questions) => {
                    watched = questions
                        .iter()
                        .filter(|question| question.withholds_prompt)
                        .map(start_watcher)
                        .collect();
                    must_list = false;
                }
                Err(_) => release_unwatched(&broker, |id| watched.contains_key(id)).await,
            }
        }
        let retry_delay = if must_list { Some(RETRY_DELAY) } else { None };
        let change = tokio::select! {
            event = feed.next() => event.change,
            () = wait::for_duration(retry_delay) => continue,
        };
        match change {
            Change::Question { interaction: question } => {
                if !question.is_pending() {
                    // Dropping the handle aborts the question's watcher.
                    watched.remove(&question.id);
                } else if question.withholds_prompt && !watched.contains_key(&question.id) {
                    let (id, watcher) = start_watcher(&question);
                    watched.insert(id, watcher);
                }
            }
            Change::Reset => must_list = true,
            _ => {}
        }
    }
}

/// Releases the hooks that withhold a prompt and have no watcher. It is the fallback for when the
/// pending questions cannot be listed.
async fn release_unwatched(broker: &Broker, is_watched: impl Fn(&QuestionId) -> bool) {
    for id in broker.held_questions() {
        if !is_watched(&id)
            && let Ok(question) = broker.question(id).await
            && question.is_pending()
            && question.withholds_prompt
        {
            tracing::warn!("released a hook, since the pending questions could not be read");
            broker.wake_waiters_as_expired(&question);
        }
    }
}

/// Releases a question's hook once it has withheld the prompt for long enough.
async fn watch_question(broker: Broker, desktop: Desktop, question: Question) {
    let waiting = wait_for_release_reason(&broker, &desktop, &question);
    let reason = match supervisor::run_once(&broker, "watching a withheld prompt", waiting).await {
        Some(Ok(reason)) => reason,
        Some(Err(error)) => {
            tracing::warn!("could not watch a withheld prompt: {error}");
            ERROR_REASON
        }
        // The watcher panicked.
        None => ERROR_REASON,
    };
    let release = || async {
        let outcome = broker.release_to_terminal(question.id, reason).await;
        // Even if the release could not be saved, the hook must stop waiting.
        if outcome.is_err() {
            broker.wake_waiters_as_expired(&question);
        }
        outcome
    };
    if let Err(error) = retry_until_saved(release).await {
        tracing::warn!("could not release a hook: {error}");
    }
}

/// Waits until the hook should end, and returns why.
async fn wait_for_release_reason(
    broker: &Broker,
    desktop: &Desktop,
    question: &Question,
) -> Result<&'static str> {
    let location = broker.card(question.notification_id).await?.notification.location.clone();
    let mut hold = PromptHold::new(question.created_at, broker.now());
    hold.is_desktop_blind = desktop.has_screen();
    // The release time that the question's card counts down to. It is saved only when it changes.
    let mut announced = question.releases_at;
    loop {
        let focus = match &location {
            Some(location) => desktop.check_focus(location, FOCUS_RECHECK_TIMEOUT).await,
            None => Focus::Elsewhere,
        };
        let presence = desktop.presence().await;
        let is_answerable = broker.can_answer_notification(question.notification_id).await?;
        if hold.is_desktop_blind && matches!(focus, Focus::Attached | Focus::Unknown(_)) {
            hold.is_desktop_blind = !desktop.can_list_windows().await;
        }
        hold.at_desk_timeout = broker.config().withhold_prompt_timeout();
        if let Some(reason) = hold.observe(&focus, presence, is_answerable, broker.now()) {
            return Ok(reason);
        }
        if hold.releases_at != announced {
            announced = hold.releases_at;
            broker.set_release_time(question.id, announced).await?;
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// The timers that decide when one withheld prompt is released.
struct PromptHold {
    /// When the user was last seen to be away or, if never, when the question was asked.
    last_away: Timestamp,
    /// When a surface that could answer the question was last present.
    last_answerable: Timestamp,
    /// How long the prompt is withheld while the user is at the desk.
    at_desk_timeout: Duration,
    /// Whether the desktop has yet to tell anything about where the keyboard is. One check that
    /// fails among others therefore shortens nothing.
    is_desktop_blind: bool,
    /// When the prompt is released if the user stays at the desk. `None` while they are away.
    releases_at: Option<Timestamp>,
}

impl PromptHold {
    /// How long to wait for a surface to return. A surface is gone for a moment when its page
    /// reloads, or when the broker restarts.
    const RECONNECT_TIMEOUT: Duration = Duration::from_secs(3);

    fn new(asked_at: Timestamp, now: Timestamp) -> Self {
        Self {
            last_away: asked_at,
            last_answerable: now,
            at_desk_timeout: Duration::ZERO,
            is_desktop_blind: false,
            releases_at: None,
        }
    }

    /// Updates the timers with a new observation. Returns why the hook should be released now, or
    /// `None` to keep waiting.
    fn observe(
        &mut self,
        focus: &Focus,
        presence: Presence,
        is_answerable: bool,
        now: Timestamp,
    ) -> Option<&'static str> {
        // The clock may have been set back.
        self.last_away = self.last_away.min(now);
        self.last_answerable = self.last_answerable.min(now);
        // On a server, someone whose tmux shows the very pane is probably in front of it.
        let is_watching_on_server =
            presence == Presence::Headless && matches!(focus, Focus::Possibly | Focus::Attached);
        let is_away = presence.is_away() && !is_watching_on_server;
        if is_away {
            self.last_away = now;
        }
        self.is_desktop_blind &= matches!(focus, Focus::Attached | Focus::Unknown(_));
        let divisor = if self.is_desktop_blind { BLIND_DESKTOP_DIVISOR } else { 1 };
        let timeout = self.at_desk_timeout / divisor;
        self.releases_at = if is_away { None } else { Some(self.last_away + timeout) };
        if is_answerable {
            self.last_answerable = now;
        }
        if *focus == Focus::Looking {
            Some("you were looking at it")
        } else if *focus == Focus::Possibly && !presence.is_away() {
            Some("you were using its terminal's program")
        } else if now.since(self.last_answerable) >= Self::RECONNECT_TIMEOUT {
            Some("nothing was left to answer through")
        } else if self.releases_at.is_some_and(|time| time <= now) {
            Some("you were at the desk, and did not answer in time")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use Presence::*;
    use agentnotify_broker::{Origin, SystemClock};
    use agentnotify_model::question::QuestionDraft;
    use agentnotify_platform::DataDir;

    use super::*;
    use crate::links::Links;

    #[tokio::test]
    async fn a_hook_is_released_though_the_store_fails() {
        let folder = tempfile::tempdir().unwrap();
        let broker =
            Broker::open(&DataDir::from_root(folder.path()), Arc::new(SystemClock)).unwrap();
        let may_use_desktop = false;
        let desktop = Desktop::new(&broker, &Links::default(), may_use_desktop).await;
        let (question, _) =
            broker.ask(QuestionDraft::default(), None, Origin::default()).await.unwrap();
        // `true` registers the waiter as the question's holder, as a hook is.
        let mut hook = broker.register_waiter(question.id, true);
        // With the broker closed, every read and write of the store fails.
        broker.close().await;

        let settled = tokio::select! {
            biased;
            settled = hook.wait_until_settled() => settled,
            () = watch_question(broker.clone(), desktop, question) => None,
        };
        assert_eq!(settled.map(|question| question.status), Some(QuestionStatus::Expired));
    }

    /// Returns the second at which the prompt is released, if that happens within an hour.
    fn release_second(
        focus: Focus,
        presence: fn(u64) -> Presence,
        answerable_until: u64,
    ) -> Option<u64> {
        let start = Timestamp::from_micros(0);
        let mut hold = PromptHold {
            at_desk_timeout: Duration::from_secs(20),
            ..PromptHold::new(start, start)
        };
        (0..3600).find(|second| {
            let now = start + Duration::from_secs(*second);
            hold.observe(&focus, presence(*second), *second <= answerable_until, now).is_some()
        })
    }

    #[test]
    fn only_time_at_the_desk_is_counted_down() {
        let at = |second| Timestamp::from_micros(0) + Duration::from_secs(second);
        let mut hold = PromptHold::new(at(0), at(0));
        let is_answerable = true;
        assert_eq!(hold.observe(&Focus::Away, Locked, is_answerable, at(5)), None);
        assert_eq!(hold.releases_at, None);
        hold.at_desk_timeout = Duration::from_secs(90);
        assert_eq!(hold.observe(&Focus::Elsewhere, AtDesk, is_answerable, at(6)), None);
        // The 90 seconds count from second 5, when the user was last seen to be away.
        assert_eq!(hold.releases_at, Some(at(95)));
    }

    #[test]
    fn a_desktop_that_lists_no_windows_shortens_the_wait_until_it_tells_something() {
        let at = |second| Timestamp::from_micros(0) + Duration::from_secs(second);
        let mut hold = PromptHold {
            at_desk_timeout: Duration::from_secs(20),
            is_desktop_blind: true,
            ..PromptHold::new(at(0), at(0))
        };
        let unknown = Focus::Unknown(String::new());
        let is_answerable = true;
        for (focus, release) in
            [(&unknown, 5), (&Focus::Attached, 5), (&Focus::Elsewhere, 20), (&unknown, 20)]
        {
            assert_eq!(hold.observe(focus, AtDesk, is_answerable, at(1)), None);
            assert_eq!(hold.releases_at, Some(at(release)), "{focus:?}");
        }
    }

    #[test]
    fn the_release_time_depends_on_focus_and_presence() {
        const ALWAYS_ANSWERABLE: u64 = u64::MAX;
        assert_eq!(release_second(Focus::Looking, |_| AtDesk, ALWAYS_ANSWERABLE), Some(0));
        assert_eq!(release_second(Focus::Elsewhere, |_| AtDesk, ALWAYS_ANSWERABLE), Some(20));
        assert_eq!(release_second(Focus::Elsewhere, |_| Unknown, ALWAYS_ANSWERABLE), Some(20));
        assert_eq!(release_second(Focus::Away, |_| Locked, ALWAYS_ANSWERABLE), None);
        assert_eq!(release_second(Focus::Elsewhere, |_| Headless, ALWAYS_ANSWERABLE), None);
        assert_eq!(release_second(Focus::Attached, |_| Headless, ALWAYS_ANSWERABLE), Some(20));
        assert_eq!(release_second(Focus::Attached, |_| AtDesk, ALWAYS_ANSWERABLE), Some(20));
        assert_eq!(release_second(Focus::Possibly, |_| AtDesk, ALWAYS_ANSWERABLE), Some(0));
        assert_eq!(release_second(Focus::Possibly, |_| Locked, ALWAYS_ANSWERABLE), None);
        assert_eq!(
            release_second(
                Focus::Elsewhere,
                |second| if second <= 600 { Idle } else { AtDesk },
                ALWAYS_ANSWERABLE
            ),
            Some(620)
        );
        // The last surface leaves at second 100, and then has `RECONNECT_TIMEOUT` to return.
        assert_eq!(release_second(Focus::Elsewhere, |_| Headless, 100), Some(103));
    }
}

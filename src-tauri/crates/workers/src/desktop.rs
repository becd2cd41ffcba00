//! Whether the person is at the desk, and which terminal they look at. Everything here is asked
//! for; nothing polls.

mod jump;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use agentnotify_broker::Broker;
use agentnotify_model::Timestamp;
use agentnotify_model::api::Check;
use agentnotify_model::location::{FarPane, Focus, Presence, TerminalLocation};
use agentnotify_native::presence::PresenceSensor;
use agentnotify_native::windowing;
use agentnotify_platform::tool::{DeadlineRunner, ToolError, ToolRunner};
use agentnotify_platform::windowing::WindowManager;
use agentnotify_terminal::RemoteShell;

use crate::links::Links;

/// An alert waits no longer than this for news of where the person looks.
pub const FOCUS_CHECK_TIMEOUT: Duration = Duration::from_millis(50);
/// Nothing waits for a later one, and a moment's load must not pass for looking away.
pub const FOCUS_RECHECK_TIMEOUT: Duration = Duration::from_millis(400);
/// So that the outcome is known within a second.
const JUMP_TIMEOUT: Duration = Duration::from_millis(850);

#[derive(Clone)]
pub struct Desktop {
    broker: Broker,
    links: Links,
    window_manager: Arc<dyn WindowManager>,
    /// `None` without a desktop.
    sensor: Option<Arc<PresenceSensor>>,
    /// When the person last used a signed-in page or the terminal inbox.
    last_input: Arc<Mutex<Option<Timestamp>>>,
}

impl Desktop {
    pub async fn new(broker: &Broker, links: &Links, may_use_desktop: bool) -> Self {
        let sensor = Arc::new(PresenceSensor::default());
        let has_screen = may_use_desktop
            && sensor.sense(broker.config().away_timeout()).await != Presence::Headless;
        Self {
            broker: broker.clone(),
            links: links.clone(),
            window_manager: windowing::current_manager().into(),
            sensor: has_screen.then_some(sensor),
            last_input: Arc::default(),
        }
    }

    /// Some desktops count idle time only from when they are told how much of it matters.
    pub async fn follow_settings(self) {
        let mut away_after = self.broker.settings().watch(|config| config.away_timeout());
        loop {
            away_after.next().await;
            self.presence().await;
        }
    }

    pub fn has_screen(&self) -> bool {
        self.sensor.is_some()
    }

    pub async fn presence(&self) -> Presence {
        match &self.sensor {
            Some(sensor) => sensor.sense(self.broker.config().away_timeout()).await,
            None => Presence::Headless,
        }
    }

    /// Notes that the person has just used a signed-in page or the terminal inbox.
    pub fn record_input(&self) {
        *self.last_input.lock().unwrap_or_else(PoisonError::into_inner) = Some(self.broker.now());
    }

    /// Returns the [`presence`](Self::presence), counting recent input in a page or the terminal
    /// inbox as being at the desk. A lock still counts at once.
    pub async fn presence_with_ui_input(&self) -> Presence {
        let (sensed, now) = (self.presence().await, self.broker.now());
        let last_input = *self.last_input.lock().unwrap_or_else(PoisonError::into_inner);
        let is_recent = |time| time <= now && now.since(time) < self.broker.config().away_timeout();
        if sensed != Presence::Locked && last_input.is_some_and(is_recent) {
            Presence::AtDesk
        } else {
            sensed
        }
    }

    /// A terminal keeps the keyboard when the person gets up, so their presence counts too.
    pub async fn check_focus(&self, seat: &Arc<TerminalLocation>, time: Duration) -> Focus {
        let seat = Arc::clone(seat);
        let glance = async {
            let beyond = match self.remote_route(&seat, false).await {
                Ok(beyond) => beyond,
                Err(obstacle) => return Some(Focus::Unknown(obstacle.to_string())),
            };
            let look = self.with_tools(time, move |manager, tools| match beyond {
                Some((bridge, panes)) => bridge.check_focus(&panes, manager, tools),
                None => agentnotify_terminal::check_focus(&seat, manager, tools),
            });
            look.await
        };
        match tokio::time::timeout(time, glance).await {
            Ok(Some(Focus::Looking)) if self.has_screen() && self.presence().await.is_away() => {
                Focus::Away
            }
            Ok(Some(gaze)) => gaze,
            _ => Focus::Unknown(format!("the check took over {} ms", time.as_millis())),
        }
    }

    pub async fn checks(&self) -> [Check; 2] {
        let windows =
            self.with_tools(JUMP_TIMEOUT, |manager, tools| manager.windows(&[], tools)).await;
        let jump = match windows {
            Some(Ok(_)) => Check::ok(
                "jump",
                format!("windows are raised through {}", self.window_manager.name()),
            ),
            Some(Err(reason)) if self.has_screen() => Check::warning(
                "jump",
                format!("panes can be selected, but no window raised: {reason}"),
                "In tmux, set focus-events on, so that a pane you look at still stays quiet.",
            ),
            _ => Check::ok("jump", "panes can be selected; there are no windows to raise"),
        };
        let presence = match self.presence_with_ui_input().await {
            unknown @ Presence::Unknown => Check::warning(
                "presence",
                unknown.describe(),
                "This desktop reports neither idle time nor its lock. Alerts are not affected.",
            ),
            known => Check::ok("presence", known.describe()),
        };
        [jump, presence]
    }

    /// For a seat on another machine: the way there, and the panes that show it.
    async fn remote_route(
        &self,
        seat: &TerminalLocation,
        selects: bool,
    ) -> Result<Option<(RemoteShell, Vec<FarPane>)>, ToolError> {
        let Some(remote) = seat.remote() else { return Ok(None) };
        let machine = remote.host().to_owned();
        let Some(name) = remote.link() else {
            let bridge =
                RemoteShell { program: "ssh".to_owned(), target: Some(machine.clone()), machine };
            return Ok(Some((bridge, vec![FarPane::from_location(seat)])));
        };
        let (link, panes) = self.links.find_panes(name, seat, selects).await?;
        Ok(Some((
            RemoteShell { machine, program: link.program().to_owned(), target: link.target },
            panes,
        )))
    }

    async fn with_tools<T: Send + 'static>(
        &self,
        time: Duration,
        work: impl FnOnce(&dyn WindowManager, &dyn ToolRunner) -> T + Send + 'static,
    ) -> Option<T> {
        let (manager, tools) =
            (Arc::clone(&self.window_manager), DeadlineRunner::with_timeout(time));
        tokio::task::spawn_blocking(move || work(&*manager, &tools)).await.ok()
    }
}

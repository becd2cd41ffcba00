//! Answers whether the user is at the desk and which terminal they are looking at, and jumps to
//! terminals, which means bringing them to the front. Everything is queried on demand; nothing
//! polls.

mod gnome;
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

/// The longest that an alert waits for a focus check.
pub const FOCUS_CHECK_TIMEOUT: Duration = Duration::from_millis(50);
/// The time limit for a repeated focus check. No alert waits for it, and a moment of load must not
/// be mistaken for looking away.
pub const FOCUS_RECHECK_TIMEOUT: Duration = Duration::from_millis(400);
/// The time limit for a jump, so that its outcome is known within a second.
const JUMP_TIMEOUT: Duration = Duration::from_millis(850);

/// The broker's access to the user's desktop: presence, windows and terminals. Clones share their
/// state.
#[derive(Clone)]
pub struct Desktop {
    broker: Broker,
    links: Links,
    window_manager: Arc<dyn WindowManager>,
    /// The presence sensor, or `None` without a desktop.
    sensor: Option<Arc<PresenceSensor>>,
    /// When the user last used a signed-in page or the terminal inbox (`inbox tui`).
    last_input: Arc<Mutex<Option<Timestamp>>>,
}

impl Desktop {
    /// Detects the desktop. Without `may_use_desktop`, the broker counts as headless.
    pub async fn new(broker: &Broker, links: &Links, may_use_desktop: bool) -> Self {
        let sensor = Arc::new(PresenceSensor::default());
        let has_screen = may_use_desktop
            && sensor.sense(broker.config().away_timeout()).await != Presence::Headless;
        Self {
            broker: broker.clone(),
            links: links.clone(),
            window_manager: windowing::current_manager().into(),
            sensor: if has_screen { Some(sensor) } else { None },
            last_input: Arc::default(),
        }
    }

    /// Senses the presence again whenever `awayAfterSeconds` changes, and never returns. Some
    /// desktops count idle time only from when they are given the timeout.
    pub async fn follow_settings(self) {
        let mut away_after = self.broker.settings().watch(|config| config.away_timeout());
        loop {
            away_after.next().await;
            self.presence().await;
        }
    }

    /// Returns whether this broker runs on a desktop that it may use.
    pub fn has_screen(&self) -> bool {
        self.sensor.is_some()
    }

    /// Returns the user's presence as the system reports it.
    pub async fn presence(&self) -> Presence {
        match &self.sensor {
            Some(sensor) => sensor.sense(self.broker.config().away_timeout()).await,
            None => Presence::Headless,
        }
    }

    /// Notes that the user has just used a signed-in page or the terminal inbox.
    pub fn record_input(&self) {
        *self.last_input.lock().unwrap_or_else(PoisonError::into_inner) = Some(self.broker.now());
    }

    /// Returns the [`presence`](Self::presence), counting recent input in a page or the terminal
    /// inbox as being at the desk. A lock still counts at once.
    pub async fn presence_with_ui_input(&self) -> Presence {
        let sensed = self.presence().await;
        let now = self.broker.now();
        let last_input = *self.last_input.lock().unwrap_or_else(PoisonError::into_inner);
        let is_recent = |time| time <= now && now.since(time) < self.broker.config().away_timeout();
        if sensed != Presence::Locked && last_input.is_some_and(is_recent) {
            Presence::AtDesk
        } else {
            sensed
        }
    }

    /// Returns whether the user is looking at a terminal, here or on another machine, or `Unknown`
    /// after `timeout`. A terminal keeps the keyboard when the user leaves, so presence counts too.
    pub async fn check_focus(&self, location: &Arc<TerminalLocation>, timeout: Duration) -> Focus {
        let location = Arc::clone(location);
        let check = async {
            let should_select = false;
            let remote = match self.remote_route(&location, should_select).await {
                Ok(remote) => remote,
                Err(error) => return Some(Focus::Unknown(error.to_string())),
            };
            let local_check = self.with_tools(timeout, move |manager, tools| match remote {
                Some((remote_shell, panes)) => remote_shell.check_focus(&panes, manager, tools),
                None => agentnotify_terminal::check_focus(&location, manager, tools),
            });
            local_check.await
        };
        match tokio::time::timeout(timeout, check).await {
            Ok(Some(Focus::Looking)) if self.has_screen() && self.presence().await.is_away() => {
                Focus::Away
            }
            Ok(Some(focus)) => focus,
            _ => Focus::Unknown(format!("the check took over {} ms", timeout.as_millis())),
        }
    }

    /// Returns whether the desktop tells which windows there are, and so which has the keyboard.
    pub async fn can_list_windows(&self) -> bool {
        let can_list = |manager: &dyn WindowManager, tools: &dyn ToolRunner| {
            manager.windows(&[], tools).is_ok()
        };
        self.with_tools(FOCUS_RECHECK_TIMEOUT, can_list).await == Some(true)
    }

    /// Returns the `jump` and `presence` checks for `doctor`.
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
        let extension_problem =
            if self.has_screen() { gnome::extension_problem().await } else { None };
        [extension_problem.unwrap_or(jump), presence]
    }

    /// Returns the command that reaches a remote location's machine and the panes that show it
    /// there, or `None` for a local location. With `should_select`, the `agentnotify` on a linked
    /// machine selects the pane.
    async fn remote_route(
        &self,
        location: &TerminalLocation,
        should_select: bool,
    ) -> Result<Option<(RemoteShell, Vec<FarPane>)>, ToolError> {
        let Some(remote) = location.remote() else { return Ok(None) };
        let machine = remote.host().to_owned();
        let Some(link_name) = remote.link() else {
            let remote_shell =
                RemoteShell { program: "ssh".to_owned(), target: Some(machine.clone()), machine };
            return Ok(Some((remote_shell, vec![FarPane::from_location(location)])));
        };
        let (link, panes) = self.links.find_panes(link_name, location, should_select).await?;
        Ok(Some((
            RemoteShell { machine, program: link.program().to_owned(), target: link.target },
            panes,
        )))
    }

    /// Runs `work` on a blocking thread, with a runner whose commands end within `timeout`. Returns
    /// `None` if the work panics.
    async fn with_tools<T: Send + 'static>(
        &self,
        timeout: Duration,
        work: impl FnOnce(&dyn WindowManager, &dyn ToolRunner) -> T + Send + 'static,
    ) -> Option<T> {
        let manager = Arc::clone(&self.window_manager);
        let tools = DeadlineRunner::with_timeout(timeout);
        tokio::task::spawn_blocking(move || work(&*manager, &tools)).await.ok()
    }
}

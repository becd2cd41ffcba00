//! Defines the state that all request handlers share: the broker, its services and the credentials.

use std::sync::Arc;
use std::time::Instant;

use agentnotify_broker::{Broker, Vault};
use agentnotify_model::api::Check;
use agentnotify_model::config::Token;
use agentnotify_workers::alerts::PopoverOpener;
use agentnotify_workers::bypass::Bypass;
use agentnotify_workers::channels::Channels;
use agentnotify_workers::desktop::Desktop;
use agentnotify_workers::following::FollowService;
use agentnotify_workers::links::Links;
use agentnotify_workers::quota::QuotaTracker;
use agentnotify_workers::usage::UsageTracker;
use tokio_util::sync::CancellationToken;

use crate::rate_limit::{AgentRateLimit, RemoteRateLimit};
use crate::sessions::BrowserSessions;

/// A cheap handle to the shared state, which handlers get through axum's `State`.
pub type App = Arc<AppState>;

/// The services that handlers call, for one run of the broker.
pub struct AppState {
    /// The store of notifications, questions and agents, with its change feed.
    pub broker: Broker,
    /// Brings agents' terminals to the front, and knows whether the user is present.
    pub desktop: Desktop,
    /// The running connections to linked machines.
    pub links: Links,
    /// Detects whether this machine's agents report to another broker instead of this one.
    pub bypass: Bypass,
    /// A latch, which is cancelled when the user's list has caught up with what this machine's
    /// agents did while no broker ran.
    pub caught_up: CancellationToken,
    /// Creates subscriptions, and polls event providers, such as GitHub, for what is followed.
    pub following: FollowService,
    /// The encrypted secrets of channels and of accounts at event providers.
    pub vault: Arc<Vault>,
    /// Sends notifications to outside services.
    pub channels: Channels,
    /// Keeps the readings of each account's quota fresh.
    pub quota: QuotaTracker,
    /// Counts tokens in the coding agents' logs.
    pub usage: UsageTracker,
    /// The credentials and rate limits that requests are checked against.
    pub access: AccessControl,
    /// When this run began, for the uptime in `/v1/health`.
    pub started_at: Instant,
    /// The port from which windows and browsers load the UI: the configured port, or any free one
    /// if that was taken at the start.
    pub browser_port: u16,
    /// Opens the tray app's popover. `None` in the daemon, which has no window.
    pub popover_opener: Option<PopoverOpener>,
    /// Cancelled when the tray app asks the daemon to stop, so that the tray app can run the
    /// broker.
    pub handover: CancellationToken,
    /// Cancelled when the broker begins to stop. Requests that wait must end then.
    pub stopping: CancellationToken,
}

impl AppState {
    /// Collects the checks of every part of the broker, as `agentnotify doctor` shows them.
    pub async fn health_checks(&self) -> Vec<Check> {
        let channels = self.channels.health_checks().await.unwrap_or_else(|error| {
            vec![Check::failed("channel", error.to_string(), "Look at agentnotify logs.")]
        });
        let links = self.broker.link_checks().await;
        let streams = self.broker.stream_checks().await;
        let quota = self.quota.view().doctor_checks();
        let desktop = self.desktop.checks().await.into();
        let mut quiet = Vec::from_iter(self.broker.settings().pause_check());
        quiet.extend(self.broker.mute_checks().await);
        let mut reported = self.broker.checks().all();
        crate::toast_check::add_permission(&mut reported, self.popover_opener.is_some()).await;
        crate::toast_check::add_do_not_disturb(&mut reported).await;
        [reported, quiet, links, desktop, channels, quota, streams].concat()
    }
}

/// The credentials that the API accepts, and the counters of its rate limits.
pub struct AccessControl {
    /// The agents' token from `AGENTNOTIFY_TOKEN`, which replaces the one in `config.json`.
    pub agent_token_from_env: Option<Token>,
    /// The user's own credential, which the CLI reads from the data folder.
    pub operator_key: Token,
    /// A token that is made for this run, and given only to the tray app's own windows.
    pub window_token: Token,
    /// The browsers that are signed in.
    pub sessions: BrowserSessions,
    /// Counts the POST requests that carry the agents' token.
    pub agent_rate_limit: AgentRateLimit,
    /// Counts the POST requests of each remote sender.
    pub remote_rate_limit: RemoteRateLimit,
}

//! `agentnotify status`: prints one line on what is waiting, as text or for a status bar.

use std::time::Duration;

use agentnotify_client::ClientError;
use agentnotify_model::api::Summary;
use agentnotify_model::quota::{QuotaAccount, QuotaLevel, StatusResponse};
use agentnotify_model::text::{escape_markup, one_line};
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Value, json};

use crate::connection::{Connection, ConnectionArgs};
use crate::error::Result;
use crate::output;
use crate::own_agents::OwnAgents;
use crate::remote_broker::RemoteBroker;

/// How long a status bar waits for the broker, which is less than its usual interval.
const BAR_TIMEOUT: Duration = Duration::from_secs(3);

const EXAMPLES: &str = "\
Examples:
  agentnotify status
  tmux set -g status-right '#(agentnotify status --format tmux)'";

/// The arguments of `agentnotify status`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The output format; tmux and waybar succeed even when AgentNotify is not running
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Tmux,
    Waybar,
}

/// Prints the status in the chosen format.
pub fn run(args: Args) -> Result {
    let format = if args.json { Format::Json } else { args.format };
    if let Some(own_agents) = OwnAgents::open(&args.connection_args)? {
        return print_own_status(&own_agents, format);
    }
    let connection = Connection::open(args.connection_args)?;
    // A bar shows nothing if its command fails or hangs, which would look as if nothing waited.
    let for_bar = || match connection.client.with_timeout(BAR_TIMEOUT).status() {
        Ok(status) => StatusBar::from_status(status),
        Err(error) => StatusBar::from_error(&error, connection.remote_broker()),
    };
    match format {
        Format::Text => output::line(format_status(&connection.client.status()?)),
        Format::Json => output::json(&connection.client.status()?),
        Format::Tmux => output::line(for_bar().to_tmux()),
        Format::Waybar => output::json_line(&for_bar().to_waybar()),
    }
}

/// Prints the status of a linked machine, which covers only that machine's own agents.
fn print_own_status(own_agents: &OwnAgents, format: Format) -> Result {
    let summary = own_agents.overview()?.summary;
    let remote = own_agents.remote();
    let mut bar =
        StatusBar::from_status(StatusResponse { summary: summary.clone(), quota: Vec::new() });
    bar.tooltip += " on this machine";
    if remote.is_out_of_reach() {
        bar.tooltip += &format!(" · {}", remote.label());
        bar.caveat = Some(remote.label().to_owned());
        if bar.state == BarState::Idle {
            bar.state = BarState::Unknown;
        }
    }
    match format {
        Format::Text => output::line(&bar.tooltip),
        Format::Json => output::json(&Summary { reports_elsewhere: true, ..summary }),
        Format::Tmux => output::line(bar.to_tmux()),
        Format::Waybar => output::json_line(&bar.to_waybar()),
    }
}

fn format_status(StatusResponse { summary, quota }: &StatusResponse) -> String {
    let mut line = summary.describe(agentnotify_platform::now(), &TimeZone::system());
    line.extend(
        quota.iter().map(|account| format!(" · {} {}", account.name, account.short_summary())),
    );
    one_line(&line)
}

/// What a status bar shows.
struct StatusBar {
    state: BarState,
    waiting: u64,
    /// The waits that are left out of `waiting`, such as `1 snoozed`.
    silenced: Option<String>,
    /// Why more may be waiting than are counted, such as a machine that is out of reach.
    caveat: Option<String>,
    tooltip: String,
    quota: Vec<QuotaAccount>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum BarState {
    Idle,
    Waiting,
    Silenced,
    Paused,
    Stopped,
    Unknown,
}

impl StatusBar {
    fn from_status(status: StatusResponse) -> Self {
        let summary = &status.summary;
        let caveat = summary.describe_incomplete_count();
        let state = if summary.pause.is_some() {
            BarState::Paused
        } else if summary.waiting > 0 {
            BarState::Waiting
        } else if caveat.is_some() {
            BarState::Unknown
        } else if summary.silenced() > 0 {
            BarState::Silenced
        } else {
            BarState::Idle
        };
        let tooltip = format_status(&status);
        let silenced = summary.describe_silenced();
        Self { state, waiting: summary.waiting, silenced, caveat, tooltip, quota: status.quota }
    }

    fn from_error(error: &ClientError, remote: Option<RemoteBroker>) -> Self {
        let (state, caveat, tooltip) = match (error, remote) {
            (_, Some(remote)) => (BarState::Unknown, remote.label(), remote.advice().to_owned()),
            (ClientError::Unreachable { .. }, None) => {
                (BarState::Stopped, "AgentNotify stopped", "AgentNotify is not running".to_owned())
            }
            _ => (BarState::Unknown, "AgentNotify is not answering", one_line(&error.to_string())),
        };
        let caveat = Some(caveat.to_owned());
        Self { state, waiting: 0, silenced: None, caveat, tooltip, quota: Vec::new() }
    }

    fn to_tmux(&self) -> String {
        let count = match (self.state, self.waiting) {
            (BarState::Paused, 0) => Some("#[dim]AgentNotify paused#[default]".to_owned()),
            (BarState::Paused, count) => Some(format!("#[dim]● {count} waiting, paused#[default]")),
            (_, 0) => None,
            (_, count) => Some(format!("#[fg=black,bg=yellow] ● {count} waiting #[default]")),
        };
        let mut parts = Vec::from_iter(count);
        parts.extend(self.silenced.as_ref().map(|silenced| format!("#[dim]{silenced}#[default]")));
        if let Some(caveat) = &self.caveat {
            // Reverse video is used because no one colour can be read on every status line.
            parts.push(format!("#[reverse] ? {caveat} #[default]"));
        }
        parts.extend(self.quota.iter().filter_map(account_for_tmux));
        parts.join(" ")
    }

    /// Returns the JSON for a Waybar module. Waybar hides a module whose text is empty, so the text
    /// is empty only when it is certain that nothing waits.
    fn to_waybar(&self) -> Value {
        let mut text = match self.waiting {
            0 => self.silenced.clone().unwrap_or_default(),
            count => count.to_string(),
        };
        let mut class = json!(self.state);
        if self.caveat.is_some() {
            text.push('?');
            if matches!(self.state, BarState::Waiting | BarState::Paused) {
                class = json!([self.state, BarState::Unknown]);
            }
        }
        let tooltip = escape_markup(&self.tooltip);
        json!({"text": text, "alt": self.state, "class": class, "tooltip": tooltip})
    }
}

/// Formats how much is left in the account-wide quota window (a period with its own limit, such as
/// a week) that has the least left.
///
/// A `#` in the name is doubled, because a single one starts a tmux directive.
fn account_for_tmux(account: &QuotaAccount) -> Option<String> {
    let account_wide = account.windows.iter().filter(|window| window.scope.is_none());
    let (left, level) =
        account_wide.filter_map(|window| Some((window.left_percent?, window.level))).min()?;
    let style = match level {
        QuotaLevel::Ample => "dim",
        QuotaLevel::Low => "fg=yellow",
        QuotaLevel::Critical => "fg=red",
    };
    Some(format!("#[{style}]{} {left}%#[default]", one_line(&account.name).replace('#', "##")))
}

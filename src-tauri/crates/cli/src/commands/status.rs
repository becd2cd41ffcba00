use std::time::Duration;

use agentnotify_client::{ClientError, Request};
use agentnotify_model::quota::{Level, QuotaAccount, StatusLine};
use agentnotify_model::text::{escape_markup, one_line};
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::{Value, json};

use crate::connection::{Address, Connection};
use crate::elsewhere::Elsewhere;
use crate::failure::Result;
use crate::output;

/// How long a status bar waits for the broker, which is less than its usual interval.
const BAR_TIMEOUT: Duration = Duration::from_secs(3);

const EXAMPLES: &str = "\
Examples:
  agentnotify status
  tmux set -g status-right '#(agentnotify status --format tmux)'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// tmux and waybar also succeed while AgentNotify is not running
    #[arg(long, value_enum, ignore_case = true, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    address: Address,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Tmux,
    Waybar,
}

pub fn run(args: Args) -> Result {
    let format = if args.json { Format::Json } else { args.format };
    let connection = Connection::open(args.address)?;
    let request = Request::get("/v1/status");
    // A bar shows nothing for a command that fails or hangs, and that would look calm.
    let for_bar = || match connection.client.with_timeout(BAR_TIMEOUT).fetch(&request) {
        Ok(status) => Bar::of(status),
        Err(error) => Bar::without_a_broker(&error, connection.elsewhere()),
    };
    match format {
        Format::Text => output::line(describe(&connection.client.fetch(&request)?)),
        Format::Json => output::json(&connection.client.fetch::<StatusLine>(&request)?),
        Format::Tmux => output::line(for_bar().for_tmux()),
        Format::Waybar => output::json_line(&for_bar().for_waybar()),
    }
}

fn describe(StatusLine { summary, quota }: &StatusLine) -> String {
    let mut line = summary.describe(agentnotify_platform::now(), &TimeZone::system());
    line.extend(quota.iter().map(|account| format!(" · {} {}", account.name, account.brief())));
    one_line(&line)
}

/// What a status bar shows.
struct Bar {
    state: State,
    waiting: u64,
    /// Why more may be waiting than are counted.
    doubt: Option<String>,
    tooltip: String,
    quota: Vec<QuotaAccount>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Idle,
    Waiting,
    Paused,
    Stopped,
    Unknown,
}

impl Bar {
    fn of(status: StatusLine) -> Self {
        let summary = &status.summary;
        let doubt = summary.describe_doubt();
        let state = match summary.waiting {
            _ if summary.pause.is_some() => State::Paused,
            0 if doubt.is_some() => State::Unknown,
            0 => State::Idle,
            _ => State::Waiting,
        };
        let tooltip = describe(&status);
        Self { state, waiting: summary.waiting, doubt, tooltip, quota: status.quota }
    }

    fn without_a_broker(error: &ClientError, elsewhere: Option<Elsewhere>) -> Self {
        let (state, doubt, tooltip) = match (error, elsewhere) {
            (_, Some(it)) => (State::Unknown, it.label(), it.advice().to_owned()),
            (ClientError::Unreachable { .. }, None) => {
                (State::Stopped, "AgentNotify stopped", "AgentNotify is not running".to_owned())
            }
            _ => (State::Unknown, "AgentNotify is not answering", one_line(&error.to_string())),
        };
        Self { state, waiting: 0, doubt: Some(doubt.to_owned()), tooltip, quota: Vec::new() }
    }

    fn for_tmux(&self) -> String {
        let count = match (self.state, self.waiting) {
            (State::Paused, 0) => Some("#[dim]AgentNotify paused#[default]".to_owned()),
            (State::Paused, count) => Some(format!("#[dim]● {count} waiting, paused#[default]")),
            (_, 0) => None,
            (_, count) => Some(format!("#[fg=black,bg=yellow] ● {count} waiting #[default]")),
        };
        // In reverse, since no one colour can be read on every status line.
        let doubt = self.doubt.as_ref().map(|doubt| format!("#[reverse] ? {doubt} #[default]"));
        let accounts = self.quota.iter().filter_map(account_for_tmux);
        Vec::from_iter(count.into_iter().chain(doubt).chain(accounts)).join(" ")
    }

    /// Waybar hides a module whose text is empty, so only a true calm has none.
    fn for_waybar(&self) -> Value {
        let mut text = if self.waiting == 0 { String::new() } else { self.waiting.to_string() };
        let mut class = json!(self.state);
        if self.doubt.is_some() {
            text.push('?');
            if matches!(self.state, State::Waiting | State::Paused) {
                class = json!([self.state, State::Unknown]);
            }
        }
        let tooltip = escape_markup(&self.tooltip);
        json!({"text": text, "alt": self.state, "class": class, "tooltip": tooltip})
    }
}

/// The window that will stop the account first. To tmux, a single `#` starts a directive.
fn account_for_tmux(account: &QuotaAccount) -> Option<String> {
    let binding = account.windows.iter().filter(|window| window.scope.is_none());
    let (left, level) = binding.filter_map(|it| Some((it.left_percent?, it.level))).min()?;
    let style = match level {
        Level::Ample => "dim",
        Level::Low => "fg=yellow",
        Level::Critical => "fg=red",
    };
    Some(format!("#[{style}]{} {left}%#[default]", one_line(&account.name).replace('#', "##")))
}

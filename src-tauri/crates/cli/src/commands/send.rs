use std::io::Read;

use agentnotify_model::config::MAX_METADATA_BYTES;
use agentnotify_model::text::{decode, decode_prefix, shorten};
use agentnotify_model::{
    Config, Draft, Notification, NotificationType, Priority, Record, Scope, Source, Submission,
    ValidationError, limits,
};
use agentnotify_platform::random;
use http::StatusCode;
use serde_json::{Value, json};

use crate::connection::{Connection, ConnectionArgs};
use crate::error::{CliError, ExitKind, Result};
use crate::flags::{AlwaysJson, TextParser};
use crate::{caller, output};

/// More is never read: a message keeps only its start.
const MAX_STDIN_BYTES: u64 = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  agentnotify send \"Build finished\"
  agentnotify send --type input_required --key schema --title \"Need a decision\" --message \"A or B?\"
  make test 2>&1 | tail -n 20 | agentnotify send --type error --title \"Tests failed\" --message -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The title; alone, it is the message too
    #[arg(id = "TITLE", allow_hyphen_values = true, value_parser = TextParser)]
    first: Option<String>,
    /// The message
    #[arg(id = "MESSAGE", allow_hyphen_values = true, value_parser = TextParser)]
    second: Option<String>,
    /// The title, shortened to 200 characters
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The message, shortened to 4000 characters; - reads standard input
    #[arg(long, alias = "msg", value_name = "TEXT")]
    message: Option<String>,
    /// info, success, warning, error, completed, input_required, permission_required, blocked, or your own
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<NotificationType>,
    /// low, normal, high or critical
    #[arg(long)]
    priority: Option<Priority>,
    /// Overwrite the active notification that has this key
    #[arg(long)]
    key: Option<String>,
    /// Who is sending [default: AGENTNOTIFY_AGENT, then cli]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Which of that agent's sessions
    #[arg(long, value_name = "ID")]
    agent_instance: Option<String>,
    /// What it is working on
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Where it is working [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Its process id
    #[arg(long)]
    pid: Option<String>,
    /// A JSON object to keep with the notification
    #[arg(long, value_name = "JSON", value_parser = parse_json)]
    metadata: Option<Value>,
    /// Fail instead of queueing when AgentNotify is not running
    #[arg(long)]
    no_queue: bool,
    /// Leave this terminal out: no Jump, and a toast even while you look at it
    #[arg(long)]
    no_terminal: bool,
    #[command(flatten)]
    _json: AlwaysJson,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

pub fn run(args: Args) -> Result {
    let body = args.body()?;
    let manner = SendOptions { can_queue: !args.no_queue, include_location: !args.no_terminal };
    output::json(&deliver(&Connection::open_as_sender(args.connection_args)?, body, manner)?)
}

#[derive(Clone, Copy)]
pub struct SendOptions {
    pub can_queue: bool,
    pub include_location: bool,
}

impl SendOptions {
    pub const DEFAULT: Self = Self { can_queue: true, include_location: true };
}

/// Returns the notification as it was stored, or as it was queued.
pub fn deliver(connection: &Connection, body: Value, manner: SendOptions) -> Result<Value> {
    let draft = Draft::from_json(&body, MAX_METADATA_BYTES)?;
    let mut sent = json!(draft);
    let (identity, seat) =
        if manner.include_location { caller::identity_and_location() } else { (None, None) };
    (sent["caller"], sent["seat"]) = (json!(identity), json!(seat));
    let id = random::notification_id();
    let submission = Submission::Notify { draft: Box::new(draft.clone()), is_done: false };
    let record =
        Record { caller: identity, ..caller::new_record(id.into(), Scope::Api, submission, seat) };
    // Where no broker tells what it made.
    let foreseen = |config: &Config, source| {
        let priority = config.default_priority(&draft.kind.clone().unwrap_or_default());
        json!(Notification {
            source,
            ..Notification::new(id, draft.clone().masked(), priority, record.time)
        })
    };
    let connection = connection.for_submission(manner.can_queue);
    let client = &connection.client;
    let delivered = connection.flush_queue().and_then(|()| match client.accepts_only_records() {
        true => client.submit(&record).map(|()| foreseen(&Config::default(), Source::Remote)),
        false => client.send_notification(id, &sent),
    });
    match delivered {
        Ok(notification) => Ok(notification),
        Err(error) if manner.can_queue && client.should_queue(&error) => {
            // Checked as the broker will check it, since a refusal then would reach nobody.
            let config = connection.config();
            Draft::from_json(&body, config.max_metadata_bytes)?;
            connection.enqueue(&record, error)?;
            let mut queued = foreseen(&config, Source::Fallback);
            queued["canJump"] = json!(record.location.is_some());
            queued["queued"] = json!(true);
            Ok(queued)
        }
        Err(error)
            if matches!(error.status(), Some(StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)) =>
        {
            Err(CliError::from(error).with_exit(ExitKind::Unauthorized))
        }
        Err(error) => Err(error.into()),
    }
}

impl Args {
    fn body(&self) -> Result<Value> {
        let mut positionals = [&self.first, &self.second].into_iter().flatten().cloned();
        let title = self.title.clone().or_else(|| positionals.next());
        let message = match self.message.as_deref() {
            Some("-") => Some(read_stdin()?),
            Some(message) => Some(message.to_owned()),
            None => positionals.next().or_else(|| self.first.clone()),
        };
        if let Some(extra) = positionals.next() {
            let extra = shorten(&extra, 40).into_owned();
            return Err(ValidationError::new(format!(
                "{extra:?} is neither the title nor the message; quote text that has spaces"
            ))
            .into());
        }
        Ok(json!({
            "title": title.map(|title| shorten_with_warning("title", &title, limits::TITLE)),
            "message": message.map(|message| shorten_with_warning("message", &message, limits::MESSAGE)),
            "type": self.kind,
            "priority": self.priority,
            "agent": caller::agent_name(self.agent.clone()),
            "agentInstance": self.agent_instance,
            "project": self.project,
            "key": self.key,
            "cwd": self.cwd.clone().or_else(caller::current_folder),
            "pid": self.pid.as_ref().and_then(|pid| pid.trim().parse::<i64>().ok()).filter(|pid| *pid >= 0),
            "metadata": self.metadata,
        }))
    }
}

fn shorten_with_warning(name: &str, text: &str, max_chars: usize) -> String {
    let fitted = shorten(text.trim(), max_chars);
    if fitted != text.trim() {
        output::warning(format_args!("the {name} was shortened to {max_chars} characters"));
    }
    fitted.into_owned()
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(MAX_STDIN_BYTES).read_to_end(&mut bytes);
    read.map_err(|error| ValidationError::new(format!("could not read standard input: {error}")))?;
    let is_cut = bytes.len() as u64 == MAX_STDIN_BYTES;
    let decoded = if is_cut { decode_prefix(&bytes) } else { decode(&bytes) };
    let text = decoded.map_err(|error| ValidationError::new(format!("standard input: {error}")))?;
    Ok(text.replace("\r\n", "\n"))
}

fn parse_json(text: &str) -> serde_json::Result<Value> {
    agentnotify_model::json::from_slice(text.as_bytes())
}

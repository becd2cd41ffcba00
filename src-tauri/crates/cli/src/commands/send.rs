//! `agentnotify send`: sends a notification, or queues it if the broker cannot be reached.
//!
//! `run`, `test` and the MCP server send through [`deliver`] too.

use std::io::Read;

use agentnotify_client::{NewNotification, SentEntry};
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

/// The most that is read from standard input. A message keeps only its start anyway.
const MAX_STDIN_BYTES: u64 = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  agentnotify send \"Build finished\"
  agentnotify send --type input_required --key schema --title \"Need a decision\" \
  --message \"A or B?\"
  make test 2>&1 | tail -n 20 | agentnotify send --type error --title \"Tests failed\" --message -";

/// The arguments of `agentnotify send`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The title; it is also the message if you give none
    #[arg(id = "TITLE", allow_hyphen_values = true, value_parser = TextParser)]
    first_positional: Option<String>,
    /// The message
    #[arg(id = "MESSAGE", allow_hyphen_values = true, value_parser = TextParser)]
    second_positional: Option<String>,
    /// The title, shortened to 200 characters
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The message, shortened to 4000 characters; - reads standard input
    #[arg(long, alias = "msg", value_name = "TEXT")]
    message: Option<String>,
    /// The type: info, success, warning, error, completed, input_required, permission_required,
    /// blocked, or your own
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<NotificationType>,
    /// The priority: low, normal, high or critical
    #[arg(long)]
    priority: Option<Priority>,
    /// Overwrite the active notification that has this key
    #[arg(long)]
    key: Option<String>,
    /// The name of the agent that sends [default: AGENTNOTIFY_AGENT, then cli]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// An id that tells this session from the agent's other sessions
    #[arg(long, value_name = "ID")]
    agent_instance: Option<String>,
    /// The project that the notification is about
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The agent's working folder [default: the current folder]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// The agent's process id
    #[arg(long)]
    pid: Option<String>,
    /// A JSON object to keep with the notification
    #[arg(long, value_name = "JSON", value_parser = parse_json)]
    metadata: Option<Value>,
    /// Fail instead of queueing when AgentNotify is not running
    #[arg(long)]
    no_queue: bool,
    /// Do not record this terminal: there is no Jump, and the toast shows even while you look here
    #[arg(long)]
    no_terminal: bool,
    #[command(flatten)]
    _json: AlwaysJson,
    #[command(flatten)]
    connection_args: ConnectionArgs,
}

/// Sends the notification, and prints it as JSON.
pub fn run(args: Args) -> Result {
    let body = args.body()?;
    let options = SendOptions { can_queue: !args.no_queue, include_location: !args.no_terminal };
    output::json(&deliver(&Connection::open_as_sender(args.connection_args)?, body, options)?)
}

/// The choices for how [`deliver`] sends a notification.
#[derive(Clone, Copy)]
pub struct SendOptions {
    /// Whether to use the offline queue if the broker cannot be reached.
    pub can_queue: bool,
    /// Whether to attach the caller's identity and terminal, so that the user can jump from the
    /// notification to that terminal.
    pub include_location: bool,
}

impl SendOptions {
    /// The options of a plain `send`.
    pub const DEFAULT: Self = Self { can_queue: true, include_location: true };
}

/// Validates and sends a notification. Returns its JSON as stored, or as queued.
pub fn deliver(connection: &Connection, body: Value, options: SendOptions) -> Result<Value> {
    // This uses the highest limit that can be configured. The broker applies the actual one.
    let draft = Draft::from_json(&body, MAX_METADATA_BYTES)?;
    let (identity, location) =
        if options.include_location { caller::identity_and_location() } else { (None, None) };

    let id = random::notification_id();
    let submission = Submission::Notify { draft: Box::new(draft.clone()), is_done: false };
    let record = Record {
        caller: identity,
        ..caller::new_record(id.into(), Scope::Api, submission, location)
    };
    // Neither the offline queue nor a broker's inbox port (for other machines' notifications)
    // returns the stored notification, so the CLI predicts it.
    let predict_notification = |config: &Config, source| {
        let priority = config.default_priority(&draft.kind.clone().unwrap_or_default());
        json!(Notification {
            source,
            ..Notification::new(id, draft.clone().masked(), priority, record.time)
        })
    };
    let connection = connection.for_submission(options.can_queue);
    let client = &connection.client;
    let delivered = connection.flush_queue().and_then(|()| {
        if client.accepts_only_records() {
            client.submit(&record)?;
            return Ok(predict_notification(&Config::default(), Source::Remote));
        }
        let request = NewNotification {
            draft: &draft,
            caller: record.caller.as_ref(),
            location: record.location.as_ref(),
        };
        client.send_notification(id, &request)
    });
    match delivered {
        Ok(notification) => {
            // A notification that overwrote another by its key has the other's id.
            if let (Some(entry), Some(id)) =
                (SentEntry::for_record(&record), notification["id"].as_str())
            {
                connection.remember_sent(&SentEntry { id: id.to_owned(), ..entry });
            }
            Ok(notification)
        }
        Err(error) if options.can_queue && client.should_queue(&error) => {
            // Validate as the broker will, because nobody would see a later refusal.
            let config = connection.config();
            Draft::from_json(&body, config.max_metadata_bytes)?;
            connection.enqueue(&record, error)?;
            let mut queued = predict_notification(&config, Source::Fallback);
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
    /// Returns the notification's JSON. Positional arguments fill in the title and then the
    /// message.
    fn body(&self) -> Result<Value> {
        let mut positionals =
            [&self.first_positional, &self.second_positional].into_iter().flatten().cloned();
        let title = self.title.clone().or_else(|| positionals.next());
        let message = match self.message.as_deref() {
            Some("-") => Some(read_stdin()?),
            Some(message) => Some(message.to_owned()),
            // A lone positional argument is both the title and the message.
            None => positionals.next().or_else(|| self.first_positional.clone()),
        };
        if let Some(extra) = positionals.next() {
            let extra = shorten(&extra, 40).into_owned();
            return Err(ValidationError::new(format!(
                "{extra:?} is neither the title nor the message; quote text that has spaces"
            ))
            .into());
        }
        let title = title.map(|title| shorten_with_warning("title", &title, limits::TITLE));
        let message =
            message.map(|message| shorten_with_warning("message", &message, limits::MESSAGE));
        // An invalid pid is dropped, and the notification is still sent.
        let pid = self.pid.as_ref().and_then(|pid| pid.trim().parse::<i64>().ok());
        Ok(json!({
            "title": title,
            "message": message,
            "type": self.kind,
            "priority": self.priority,
            "agent": caller::agent_name(self.agent.clone()),
            "agentInstance": self.agent_instance,
            "project": self.project,
            "key": self.key,
            "cwd": self.cwd.clone().or_else(caller::current_folder),
            "pid": pid.filter(|pid| *pid >= 0),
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
    // The limit may have cut the last character in half, which `decode_prefix` tolerates.
    let is_cut = bytes.len() as u64 == MAX_STDIN_BYTES;
    let decoded = if is_cut { decode_prefix(&bytes) } else { decode(&bytes) };
    let text = decoded.map_err(|error| ValidationError::new(format!("standard input: {error}")))?;
    Ok(text.replace("\r\n", "\n"))
}

fn parse_json(text: &str) -> serde_json::Result<Value> {
    agentnotify_model::json::from_slice(text.as_bytes())
}

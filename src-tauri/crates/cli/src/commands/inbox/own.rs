//! An agent's own inbox.

use std::time::{Duration, Instant};

use agentnotify_client::{Client, ClientError};
use agentnotify_model::agent::AgentId;
use agentnotify_model::inbox::{AckRequest, MessageRequest, ReadRequest, ReadResponse};
use serde_json::json;

use crate::connection::ConnectionArgs;
use crate::error::{CliError, Result};
use crate::flags::{AddresseeArgs, AlwaysJson, IdempotencyKeyArgs, LimitArgs};
use crate::json_command::JsonCommand;
use crate::{caller, output};

const MAX_WAIT: Duration = Duration::from_secs(240);
/// How long a broker or a link may take to come back.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print this agent's unacked entries, oldest first
    Read {
        #[command(flatten)]
        options: ReadArgs,
        #[command(flatten)]
        limit: LimitArgs,
    },
    /// Mark this agent's entries as dealt with
    Ack {
        #[command(flatten)]
        selection: AckArgs,
        #[command(flatten)]
        inbox: InboxArgs,
    },
    /// Print this agent's entries as they arrive, a line of JSON at a time
    Watch {
        #[command(flatten)]
        options: ReadArgs,
        /// Also print a line whenever this long has passed without one
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(10..))]
        heartbeat_ms: Option<u64>,
    },
    /// Put a message in an agent's inbox
    Send {
        /// Whose
        #[arg(long, alias = "agent-id", value_name = "ID")]
        agent: AgentId,
        /// Up to 16,000 characters
        #[arg(long, value_name = "TEXT")]
        message: String,
        /// Whom it is from [default: this session's agent]
        #[arg(long)]
        sender: Option<String>,
        #[command(flatten)]
        key: IdempotencyKeyArgs,
        #[command(flatten)]
        _json: AlwaysJson,
    },
}

#[derive(clap::Args)]
pub struct InboxArgs {
    #[command(flatten)]
    addressee: AddresseeArgs,
    #[command(flatten)]
    _json: AlwaysJson,
}

#[derive(clap::Args)]
pub struct ReadArgs {
    /// Only those after this one
    #[arg(long, value_name = "ID")]
    after_entry: Option<String>,
    /// Also those that were acked in the last day
    #[arg(long)]
    include_acked: bool,
    /// With their payloads
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    inbox: InboxArgs,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct AckArgs {
    /// This one and all before it
    #[arg(long, alias = "through-entry-id", value_name = "ID")]
    through: Option<String>,
    /// Only this one
    #[arg(long, value_name = "ID")]
    entry: Option<String>,
    /// All, even those that have arrived since you read
    #[arg(long)]
    all: bool,
}

pub fn run(command: Command, connection_args: ConnectionArgs) -> Result {
    let json_command = JsonCommand::new(connection_args);
    match command {
        Command::Read { options, limit } => {
            let request = ReadRequest { limit: limit.limit, ..options.into_request() };
            json_command.print_response(|client| client.read_inbox_json(&request))
        }
        Command::Ack { selection: AckArgs { through, entry, all }, inbox } => {
            let addressee = inbox.addressee.into_addressee();
            let request = AckRequest { addressee, through, entry, all };
            json_command.print_response(|client| client.ack_inbox(&request))
        }
        Command::Watch { options, heartbeat_ms } => {
            watch(&json_command, options.into_request(), heartbeat_ms.map(Duration::from_millis))
        }
        Command::Send { agent, message, sender, key, .. } => {
            let message =
                MessageRequest { message, sender, caller: Some(caller::identity_to_register()) };
            json_command
                .print_idempotent(key, |client, key| client.send_message(&agent, &message, key))
        }
    }
}

/// Each read starts after the last entry that was printed, so a restart leaves no gap or repeat.
fn watch(
    json_command: &JsonCommand,
    mut reading: ReadRequest,
    heartbeat: Option<Duration>,
) -> Result {
    output::exit_when_stdout_closes();

    let client = json_command.client()?.with_timeout(MAX_WAIT + Client::DEFAULT_TIMEOUT);
    let mut batch = client.read_inbox(&reading).map_err(CliError::from_id_request)?;
    let agent_id = batch.chosen.agent_id.clone();
    if batch.chosen.auto_registered || !batch.chosen.warnings.is_empty() {
        output::json_line_or_exit(batch.chosen.merged_with(&json!({"event": "watch_notice"})))?;
    }
    reading.addressee.agent_id.clone_from(&agent_id);
    let mut printed_at = Instant::now();
    loop {
        if let Some(last) = batch.entries.last() {
            (reading.after_entry, reading.after_sequence) = (None, Some(last.sequence));
            output::json_line_or_exit(
                json!({"event": "items", "agentId": agent_id, "notice": batch.notice, "entries": batch.entries}),
            )?;
            printed_at = Instant::now();
        } else if heartbeat.is_some_and(|interval| printed_at.elapsed() >= interval) {
            output::json_line_or_exit(
                json!({"event": "heartbeat", "agentId": agent_id, "time": agentnotify_platform::now()}),
            )?;
            printed_at = Instant::now();
        }
        let until_heartbeat =
            heartbeat.map(|interval| interval.saturating_sub(printed_at.elapsed()));
        reading.wait_ms = until_heartbeat.unwrap_or(MAX_WAIT).min(MAX_WAIT).as_millis() as u64 + 1;
        batch = read_with_retries(&client, &reading).map_err(CliError::from_id_request)?;
    }
}

fn read_with_retries(
    client: &Client,
    reading: &ReadRequest,
) -> std::result::Result<ReadResponse, ClientError> {
    let mut lost_at = None;
    loop {
        let is_passing = |error: &ClientError| {
            client.should_queue(error)
                || error.status() == Some(http::StatusCode::TOO_MANY_REQUESTS)
        };
        match client.read_inbox(reading) {
            Err(error)
                if is_passing(&error)
                    && lost_at.get_or_insert_with(Instant::now).elapsed() < RECONNECT_TIMEOUT => {}
            reply => return reply,
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

impl ReadArgs {
    fn into_request(self) -> ReadRequest {
        let Self { after_entry, include_acked, full, inbox } = self;
        ReadRequest {
            addressee: inbox.addressee.into_addressee(),
            after_entry,
            include_acked,
            full,
            ..ReadRequest::default()
        }
    }
}

//! Streams of events.

use agentnotify_model::follow::{EventDraft, Object, StreamDraft};
use agentnotify_model::{MINUTE, Timestamp};

use crate::error::Result;
use crate::flags::{self, LimitArgs};
use crate::json_command::JsonCommand;

const EXAMPLES: &str = "\
`follow` adds the sources that it needs.

Examples:
  agentnotify host add local_event local
  agentnotify source add local events deploys
  agentnotify source event src_7kq2m9xw4hpa --native-id 41 --event deploy.done";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    json_command: JsonCommand,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add one, or print the one with this host, kind and key
    Add {
        /// Its id or its key
        host: String,
        kind: String,
        key: String,
        /// Its settings
        #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
        config_json: Option<Object>,
    },
    /// List them
    List(LimitArgs),
    /// Print one
    Show { id: String },
    /// Print its settings' and its events' fields
    Schema { id: String },
    /// Change its settings
    Update {
        id: String,
        /// The changes; a null removes a setting
        #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
        config_json: Object,
    },
    /// Poll it now, and wait for that
    Poll { id: String },
    /// Pause it; it keeps its place
    Pause { id: String },
    /// Resume it
    Resume { id: String },
    /// Remove it and its events
    Remove {
        id: String,
        /// Also if it has subscriptions
        #[arg(long)]
        with_subscriptions: bool,
    },
    /// Append an event to a local one
    Event(EventArgs),
}

#[derive(clap::Args)]
struct EventArgs {
    id: String,
    /// With the variant, it makes a repeat harmless
    #[arg(long)]
    native_id: String,
    /// Such as deploy.done
    #[arg(long, value_name = "VARIANT")]
    event: String,
    /// [default: now]
    #[arg(long, value_name = "RFC3339")]
    occurred_at: Option<Timestamp>,
    /// What filters usually look at; `subject` goes into the summary
    #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
    metadata_json: Option<Object>,
    /// What `inbox read --full` shows
    #[arg(long, value_name = "JSON", value_parser = flags::parse_object)]
    payload_json: Option<Object>,
    /// The tracked resource that ends with it
    #[arg(long, value_name = "REF")]
    finishes: Option<String>,
}

pub fn run(Args { command, json_command }: Args) -> Result {
    match command {
        Command::Add { host, kind, key, config_json } => {
            let config = config_json.unwrap_or_default();
            let draft = StreamDraft { host, stream_kind: kind, stream_key: key, config };
            json_command.print_response(|client| client.add_source(&draft))
        }
        // The operator sees more of a private source than an agent does.
        Command::List(LimitArgs { limit }) => {
            json_command.print_preferring_operator(|client| client.list_sources(limit))
        }
        Command::Show { id } => json_command.print_preferring_operator(|client| client.source(&id)),
        Command::Schema { id } => json_command.print_response(|client| client.source_schema(&id)),
        Command::Update { id, config_json } => {
            json_command.print_response(|client| client.update_source(&id, &config_json))
        }
        Command::Poll { id } => {
            json_command.print_with_timeout(MINUTE * 2, |client| client.poll_source(&id))
        }
        Command::Pause { id } => json_command.print_response(|client| client.pause_source(&id)),
        Command::Resume { id } => json_command.print_response(|client| client.resume_source(&id)),
        Command::Remove { id, with_subscriptions } => {
            json_command.print_response(|client| client.remove_source(&id, with_subscriptions))
        }
        Command::Event(args) => {
            let event = EventDraft {
                native_id: args.native_id,
                event_variant: args.event,
                occurred_at: args.occurred_at,
                metadata: args.metadata_json.unwrap_or_default(),
                payload: args.payload_json.unwrap_or_default().into(),
                finishes: args.finishes,
            };
            json_command.print_response(|client| client.append_event(&args.id, &event))
        }
    }
}
